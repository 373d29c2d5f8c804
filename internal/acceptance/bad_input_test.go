package acceptance

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestValidateRejectsOnTheRightArgument(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	cases := []struct{ name, pattern, table, more, argument, phrase string }{
		{"a name used twice", "{a}/{a}/**", "db.{a}", "", "path_pattern", "twice"},
		{"a name with a dot", "{a.b}/**", "db.t", "", "path_pattern", "bad name"},
		{"a name with a blank", "{a b}/**", "db.t", "", "path_pattern", "bad name"},
		{"a shell's alternatives", "{t}/*.{parquet,orc}", "db.t", "", "path_pattern", "no alternatives"},
		{"a home folder that no shell has expanded", "{t}/**", "db.t", `errors_file = "~/errors.jsonl"`, "errors_file", "pathexpand()"},
		{"an empty name", "{}/**", "db.t", "", "path_pattern", "bad name"},
		{"a brace left open", "{t/**", "db.t", "", "path_pattern", "unbalanced"},
		{"a brace never opened", "t}/**", "db.t", "", "path_pattern", "unbalanced"},
		{"any depth before a placeholder", "**/{t}/**", "db.{t}", "", "path_pattern", "** stands before {t}"},
		{"any depth before a placeholder and a suffix", "**/{t}/*.parquet", "db.{t}", "", "path_pattern", "** stands before {t}"},
		{"a trailing slash", "{t}/", "db.{t}", "", "path_pattern", "names a folder"},
		{"a template with a name that is never captured", "{t}/**", "db.{x}", "", "table", "{x}"},
		{"a template with an empty part", "{t}/**", "db..{t}", "", "table", "empty"},
		{"a template with a brace left open", "{t}/**", "db.{t", "", "table", "unbalanced"},
		{"an unknown kind of evolution", "{t}/**", "db.{t}", `schema_evolution = ["drop_columns"]`, "schema_evolution", "add_columns"},
		{"a partition field that does not parse", "{t}/**", "db.{t}", `partition_fields = ["bucket(id, 0)"]`, "partition_fields", "bucket(id, 0)"},
		{"a sort field that does not parse", "{t}/**", "db.{t}", `sort_fields = ["void(id)"]`, "sort_fields", "void"},
		{"a format version that does not exist", "{t}/**", "db.{t}", "format_version = 4", "format_version", "write a whole number from 1 to 3"},
		{"a format version with a fraction", "{t}/**", "db.{t}", "format_version = 2.5", "format_version", "2.5 cannot be used: write a whole number"},
		{"a cut-off that is no time", "{t}/**", "db.{t}", `as_of = "yesterday"`, "as_of", "yesterday"},
	}
	// One run judges them all, each as a resource and as a data source.
	kinds := []string{`resource "iceberg_file_registration"`, `data "iceberg_registration_report"`}
	var config strings.Builder
	for i, c := range cases {
		for _, kind := range kinds {
			fmt.Fprintf(&config, "%s \"case%d\" {\npath_pattern = %q\ntable = %q\n%s\n}\n", kind, i, "s3://lake/"+c.pattern, c.table, c.more)
		}
	}
	result := laketest.NewWorkdir(t, config.String()).Validate().Failed()

	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var arguments []string
			for _, d := range result.Diagnostics {
				if d.Severity == "error" && strings.HasSuffix(d.Address, fmt.Sprint(".case", i)) {
					argument, _, _ := strings.Cut(d.Snippet.Code, " ")
					arguments = append(arguments, argument)
					check.Mentions(t, "the error", d.Detail, c.phrase)
				}
			}
			check.Equal(t, "the arguments that errors point at", arguments, []string{c.argument, c.argument})
		})
	}
}

func TestWhatCannotBeReachedFailsThePlanAndLosesNothing(t *testing.T) {
	laketest.Acceptance(t)
	t.Parallel()
	const secret = "hunter2-must-not-be-shown"
	for _, c := range []struct {
		name    string
		on      laketest.Backend
		spoil   func(*laketest.Site) // a copy of the site, from which the bad configuration is made
		phrases []string
	}{
		{"a catalog that is down", laketest.RESTAndDisk, func(s *laketest.Site) {
			stopped := httptest.NewServer(http.NotFoundHandler())
			stopped.Close()
			s.Via.URI = stopped.URL
		}, []string{"http://127.0.0.1:", "connection refused", "catalog_uri"}},
		{"a token that the catalog turns away", laketest.RESTAndDisk, func(s *laketest.Site) {
			s.Via = s.Via.With(map[string]string{"token": secret})
			deny(s, http.StatusUnauthorized, proxy.AnyCall)
		}, []string{"http://127.0.0.1:", "access denied by policy", "token"}},
		{"a wrong S3 secret", laketest.RESTAndS3, func(s *laketest.Site) {
			s.Via = s.Via.With(map[string]string{"s3.secret-access-key": secret})
		}, []string{"$LAKE", "SignatureDoesNotMatch", "credentials"}},
		{"a missing bucket", laketest.RESTAndS3, func(s *laketest.Site) {
			s.Lake.URL = "s3://no-such-bucket/export"
		}, []string{"$LAKE", "not found", "path_pattern"}},
		{"a missing folder", laketest.SQLiteAndDisk, func(s *laketest.Site) {
			s.Lake.URL += "/typo"
		}, []string{"$LAKE", "not found", "path_pattern"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			good := c.on.Open(t)
			good.Settings = noCache
			good.Put(files{"t/a": ids(1)})
			w := good.Workdir()
			w.Apply().OK()
			good.Put(files{"t/b": ids(2)})
			before := good.Footprint()

			bad := *good
			c.spoil(&bad)
			w.Configure(bad.Config())
			result := w.Apply().Failed()
			check.Mentions(t, "the error", result.Errors(), bad.Expand(c.phrases...)...)
			check.NoSecret(t, map[string]string{"the output": result.Stdout + result.Stderr}, secret)
			check.Equal(t, "what is stored", good.Footprint(), before)

			w.Configure(good.Config())
			w.Apply().OK()
			w.Converged()
			good.HoldsAll("t")
		})
	}
}
