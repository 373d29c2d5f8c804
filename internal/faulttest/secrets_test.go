package faulttest

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

func TestNoSecretIsKeptOrShown(t *testing.T) {
	t.Parallel()
	const clientSecret, issuedToken, headerValue = "client-secret-51f0", "issued-token-9c2e", "header-value-77aa"
	c := open(t, laketest.RESTAndS3)
	c.PutRows("fine/1", "denied/1", "unwritable/1", "fine/unreadable")
	c.catalog.Inject(proxy.AnyCall.On("/oauth/tokens"), proxy.Always, proxy.Token(issuedToken, 3600))
	// These servers are careless enough to quote credentials in their errors.
	indiscreet := proxy.Refusal(http.StatusForbidden, strings.Join([]string{"saw", clientSecret, issuedToken, headerValue, laketest.SecretKey}, " "))
	c.catalog.Inject(proxy.Loads.On("/denied"), proxy.Always, indiscreet)
	c.catalog.Inject(proxy.Commits.On("/unwritable"), proxy.Always, indiscreet)
	c.storage.Inject(proxy.FooterReads.On("unreadable"), proxy.Always, proxy.Refusal(http.StatusForbidden, laketest.SecretKey))

	c.Settings = []string{`cache_dir = "cache"`, `auth = { oauth2 = { credential = "client:` + clientSecret + `" } }`, `headers = { X-Api-Key = "` + headerValue + `" }`}
	c.Settings = append(c.Settings, `progress_file = "progress.log"`)
	const outputs = laketest.ErrorsFile + "\n" + `report_file = "plan.html"`
	w := c.Workdir(outputs)
	w.With("TF_LOG=TRACE", "TF_LOG_PATH="+w.Path("trace.log"))
	apply := w.Apply().Failed()
	check.Contains(t, apply.String(), "saw (redacted)")
	// A failed create stores nothing. So this one takes no file, and a refresh then leaves its scan in the state.
	w.Configure(c.Config(outputs, `as_of = "2000-01-01T00:00:00Z"`))
	w.Apply().OK()
	// A plan with new arguments keeps its scan in a file.
	w.Configure(c.Config(outputs, laketest.AsOf, `mode = "mirror"`))
	w.Run("plan").OK()
	refresh := w.Apply("-refresh-only").OK()

	places := map[string]string{"the output": apply.Stdout + apply.Stderr + refresh.Stdout + refresh.Stderr}
	check.NoError(t, filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || entry.Name() == "main.tf" {
			return err
		}
		content, err := os.ReadFile(path)
		place, _, _ := strings.Cut(path[len(w.Dir)+1:], "/")
		places[place] += string(content)
		return err
	}))
	places["the saved scan"] = laketest.SavedScans(t, places[terraform.StateFile])["lake"]
	for place, part := range map[string]string{
		"the saved scan": "saw (redacted)", terraform.StateFile: "saw (redacted)", "errors.jsonl": "saw (redacted)", "trace.log": "progress:", "cache": "fine/1",
		"plan.html": "saw (redacted)", ".terraform": "saw (redacted)", "progress.log": "planning:",
	} {
		check.Contains(t, places[place], part)
	}
	check.NoSecret(t, places, clientSecret, issuedToken, headerValue, laketest.SecretKey)
}

func TestNamesFromALakeStayPlainText(t *testing.T) {
	t.Parallel()
	const hostile, plain = "x\nError:forged\x1b[2J\u202e${path.root}%{if}", `x\nError:forged\x1b[2J\u202e${path.root}%{if}`
	s := laketest.SQLiteAndDisk.Open(t)
	s.Put(files{"columns/1": laketest.Parquet("id long, "+strings.Replace(hostile, "\n", "", 1)+" long", laketest.Row{1, 2})})
	s.Put(files{"paths/" + hostile: laketest.Raw("no data file")})
	s.PutRows("paths/1", hostile+"/1", "folders/"+hostile+"=1/1", "clash/1", "clash/2")
	s.Put(files{"clash/" + hostile: laketest.Parquet("id string", laketest.Row{"1"})})

	w := s.Workdir(laketest.AsOf, laketest.ErrorsFile)
	apply := w.Apply().OK()
	shown := apply.Warnings()
	check.Contains(t, shown, s.Lake.Location("paths/"+plain), s.Lake.Location("clash/"+plain), s.Lake.Location(plain+"/1"))
	state := w.State(laketest.Address)
	for _, entry := range state.Tables {
		shown += entry.Report
	}
	check.Contains(t, state.Tables[s.Table("columns")].Report, strings.Replace(plain, `\n`, "", 1))
	check.Contains(t, state.Tables[s.Table("folders")].Report, "partitioned by "+plain)
	shown += state.RefusedTables[s.Table("clash")]
	if strings.Contains(shown, "\nError:forged") || strings.ContainsFunc(shown, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("a name took effect:\n%q", shown)
	}
	// errors_file is for programs, and has the very path.
	check.Equal(t, "the code of the odd path", s.Codes(w.Errors())["paths/"+hostile], "unknown_format")
	w.Converged()
}

func TestAFolderCannotSteerATable(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndS3.Open(t)
	c := newClient(t, s)
	var want []string
	for _, folder := range []string{"%2E%2E%2Fescape", "other#x", "other.orders", "other?x", "two words", "unit\x1fseparator"} {
		s.PutRows(folder + "/1")
		want = append(want, folder+"/1 bad_table_name")
	}
	s.PutRows("good/1")
	d := c.plan()
	check.Equal(t, "the error rows", c.codes(d), want)
	check.Equal(t, "the failures", c.apply(d), nil)
	check.Equal(t, "the tables", s.Catalog.Tables(t, s.Namespace), []string{s.Table("good")})
	writes := c.storage.Calls(proxy.Calls(http.MethodPut, "/"))
	check.Equal(t, "that the table was written", len(writes) > 0, true)
	for _, write := range writes {
		check.Contains(t, "s3:/"+write.URL.Path, s.Catalog.Warehouse+"/"+s.Namespace+".db/good/metadata/")
	}
}
