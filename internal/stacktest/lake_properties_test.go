package stacktest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// signForS3 signs a request with the keys that the S3 server knows.
func signForS3(request *http.Request, payloadHash string) error {
	keys := aws.Credentials{AccessKeyID: laketest.AccessKey, SecretAccessKey: laketest.SecretKey}
	asItIs := func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true }
	return v4.NewSigner().SignHTTP(context.Background(), keys, request, payloadHash, "s3", laketest.Region, time.Now(), asItIs)
}

// account is an endpoint that has one bucket of the S3 server, in one region, for the calls that it admits.
func account(t *testing.T, bucket, region string, admits proxy.Match) *laketest.Proxy {
	refusal := func(status int, code string) proxy.Fault {
		return func(x *proxy.Exchange) {
			x.Reply(proxy.Answer{Status: status, Header: http.Header{"X-Amz-Bucket-Region": {region}}, Body: []byte("<Error><Code>" + code + "</Code></Error>")})
		}
	}
	return laketest.StartProxy(t, laketest.S3(t).Endpoint).Always(func(x *proxy.Exchange) {
		switch {
		case !strings.HasPrefix(x.URL.Path+"/", "/"+bucket+"/"):
			refusal(http.StatusNotFound, "NoSuchBucket")(x)
		case !strings.Contains(x.Header.Get("Authorization"), "/"+region+"/s3/"):
			refusal(http.StatusMovedPermanently, "PermanentRedirect")(x)
		case !admits(x.Call):
			refusal(http.StatusForbidden, "AccessDenied")(x)
		default:
			payload := sha256.Sum256(x.Body)
			x.Header = x.Header.Clone()
			x.Header.Del("X-Amz-Security-Token")
			again := &http.Request{Method: x.Method, URL: x.URL, Host: x.Host, Header: x.Header, ContentLength: int64(len(x.Body))}
			if err := signForS3(again, hex.EncodeToString(payload[:])); err != nil {
				t.Error(err)
			}
			proxy.Pass(x)
		}
	})
}

func signedBy(key string) proxy.Match {
	return func(c proxy.Call) bool { return strings.Contains(c.Header.Get("Authorization"), "Credential="+key) }
}

var issuedSecret = regexp.MustCompile(`<(?:SecretAccessKey|SessionToken)>([^<]+)`)

// trustingSTS is moto's, for a role whose trust policy wants a caller and an external id. It also returns the secrets that it has issued.
func trustingSTS(t *testing.T, caller, externalID string) (endpoint string, issued func() []string) {
	var (
		mu      sync.Mutex
		secrets []string
	)
	front := laketest.StartProxy(t, laketest.Moto(t)).Always(func(x *proxy.Exchange) {
		if !signedBy(caller+"/")(x.Call) || x.Form("ExternalId") != externalID {
			said := "<ErrorResponse><Error><Code>AccessDenied</Code><Message>not authorized with " + x.Form("ExternalId") + "</Message></Error></ErrorResponse>"
			x.Reply(proxy.Answer{Status: http.StatusForbidden, Body: []byte(said)})
			return
		}
		answer := x.Forward()
		mu.Lock()
		defer mu.Unlock()
		for _, secret := range issuedSecret.FindAllSubmatch(answer.Body, -1) {
			secrets = append(secrets, string(secret[1]))
		}
		x.Reply(answer)
	})
	return front.URL, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return secrets
	}
}

// keepsNoSecret searches every file of a working folder but its configuration.
func keepsNoSecret(t *testing.T, w *laketest.Workdir, secrets ...string) {
	places := map[string]string{}
	check.NoError(t, filepath.WalkDir(w.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && entry.Name() != "main.tf" {
			place, _, _ := strings.Cut(path[len(w.Dir)+1:], "/")
			places[place] += laketest.ReadFile(t, path)
		}
		return err
	}))
	check.Equal(t, "that there is a cache", places["cache"] != "", true)
	for place, content := range places {
		if content != "" {
			check.NoSecret(t, map[string]string{place: content}, secrets...)
		}
	}
}

// Each endpoint denies that the other's bucket exists, so a file that is looked for on the wrong one would seem to be gone.
func TestTheLakeHasItsOwnEndpointRegionAndRole(t *testing.T) {
	const externalID, role = "external-id-7c1d", "arn:aws:iam::123456789012:role/lake-reader"
	s := siteWith(t, laketest.SQLiteAndS3, oneOrder())
	sts, issued := trustingSTS(t, "caller", externalID)
	// The keys of a session start like this.
	lake := account(t, laketest.LakeBucket, "eu-north-1", signedBy("ASIA"))
	s.Via.Properties["s3.endpoint"] = account(t, laketest.WarehouseBucket, "ap-south-1", signedBy(laketest.AccessKey+"/")).URL
	w := s.Workdir().With("AWS_ENDPOINT_URL_STS=" + sts).Logged()
	use := func(id string) {
		s.Settings = []string{`cache_dir = "cache"`, fmt.Sprintf(`lake_properties = {
			"s3.endpoint" = %q, "s3.access-key-id" = "caller", "s3.secret-access-key" = %q
			"client.assume-role.arn" = %q, "client.assume-role.external-id" = %q
		}`, lake.URL, goodSecret, role, id)}
		w.Configure(s.Config(`mode = "mirror"`, laketest.ErrorsFile, laketest.AsOf) + s.Expand(`
			data "iceberg_registration_audit" "lake" {
			  path_pattern = "$LAKE/{table}/**"
			  table        = "$NS.{table}"
			  depends_on   = [iceberg_file_registration.lake]
			}
			output "findings" { value = join(" ", ["found:"], data.iceberg_registration_audit.lake.findings[*].code) }`)[0])
	}

	use(wrongSecret)
	refused := w.Plan().Failed()
	check.Contains(t, refused.Errors(), s.Lake.URL, role+" cannot be assumed", "403 AccessDenied", "not authorized with (redacted)")
	w.KeepsSecrets(refused, wrongSecret, goodSecret)

	use(externalID)
	check.Equal(t, "the warnings", w.Apply().OK().Complaints(), "")
	s.HoldsAll("orders")

	// An engine writes the rows again, into a file in the warehouse. The audit sees that edit, and misses no file.
	s.Catalog.Python(t, "table = catalog.load_table(args[0])\ntable.overwrite(table.scan().to_arrow())", nil, s.Table("orders"))
	s.Put(files{"orders/b.parquet": order(2)})
	w.KeepsSecrets(w.Apply().OK(), append(issued(), goodSecret, externalID, laketest.SecretKey)...)
	keepsNoSecret(t, w, append(issued(), goodSecret, externalID, laketest.SecretKey)...)
	laketest.SameRows(t, "the rows", s.Catalog.Scan(t, s.Table("orders"), "id > 0"), order(1), order(2))
	check.Equal(t, "the audit", w.Run("output", "-raw", "findings").OK().Stdout, "found: rows_deleted file_not_in_source")
	check.Equal(t, "the calls to the lake's endpoint about the warehouse", len(lake.Calls(func(c proxy.Call) bool {
		return strings.HasPrefix(c.URL.Path, "/"+laketest.WarehouseBucket)
	})), 0)
}

func TestSettingsWithoutEffectAreNamedButNotShown(t *testing.T) {
	s := siteWith(t, laketest.SQLiteAndDisk, oneOrder())
	s.Via = s.Via.With(properties{"s3.secret-acess-key": goodSecret, "glue.skip-archive": "true"})
	s.Settings = []string{`token = "` + goodSecret + `"`, `lake_properties = { "s3.regoin" = "` + goodSecret + `" }`}
	w := s.Workdir().Logged()
	applied := w.Apply().OK()
	check.Mentions(t, "the warnings", applied.Warnings(), `"s3.secret-acess-key" in properties has no effect`, `"s3.secret-access-key"`,
		`only a catalog of type "glue"`, `"s3.regoin" in lake_properties`, `"s3.region"`, "token has no effect")
	w.KeepsSecrets(applied, goodSecret)
}
