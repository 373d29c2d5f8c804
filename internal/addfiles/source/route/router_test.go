package route

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

func newRouter(pattern, template string, exclude ...string) (*Router, error) {
	p, err := ParsePattern(pattern, "/home/me")
	if err != nil {
		return nil, err
	}
	t, err := ParseTemplate(template)
	if err != nil {
		return nil, err
	}
	var globs []*Glob
	for _, text := range exclude {
		g, err := ParseGlob(text, "/home/me")
		if err != nil {
			return nil, err
		}
		globs = append(globs, g)
	}
	return NewRouter(p, t, globs)
}

func fate(t *testing.T, path, pattern, template string, exclude ...string) string {
	t.Helper()
	r, err := newRouter(pattern, template, exclude...)
	if err != nil {
		t.Fatal(err)
	}
	switch to := r.Route(path); {
	case to.Skip:
		return "skipped"
	case to.Problem != nil:
		return string(to.Problem.Code)
	default:
		return to.Table
	}
}

func TestAPathGoesToTheTableItNames(t *testing.T) {
	for _, c := range []struct{ pattern, path, template, want string }{
		{"{t}/**", "orders/y=2024/m=1/a.parquet", "db.{t}", "db.orders"},
		{"{d}/{t}/*.parquet", "sales/orders/a.parquet", "lake.{d}.{t}", "lake.sales.orders"},
		{"{d}/{t}/*", "v1.2/orders/a", "db.{t}", "db.orders"},
		{"{t}/*.parquet", "orders/y=2024/a.parquet", "db.{t}", "unmatched_path"},
		{"{t}/**/*.parquet", "orders/a.parquet", "db.{t}", "db.orders"},
		{"{t}/**/a.parquet", "orders/a.parquet", "db.{t}", "unmatched_path"},
		{"{t}/**", "a.parquet", "db.{t}", "unmatched_path"},
		{"{t}/p-?.parquet", "orders/p-10.parquet", "db.{t}", "unmatched_path"},
		{"{t}/p-?.parquet", "orders/p-é.parquet", "db.{t}", "db.orders"},
		{"*/{t}_*.parquet", "eu/order_items_7.parquet", "db.raw_{t}", "db.raw_order_items"},
		{`{t}/[a]\*`, `orders/[a]\x`, "db.{t}", "db.orders"},
		{"{t}/*.parquet", "orders/a.PARQUET", "db.{t}", "unmatched_path"},
		{"{t}/**", "orders/line\nbreak", "db.{t}", "db.orders"},
		{"**", "any/where", "db.fixed", "db.fixed"},
		{"{t}/**", "orders.v2/a", "db.{t}", "bad_table_name"},
		{"{t}/**", "my orders/a", "db.{t}", "bad_table_name"},
		{"{t}/**", "%2e%2e/a", "db.{t}", "bad_table_name"},
		{"{t}/**", "a\x1fb/a", "db.{t}", "bad_table_name"},
		{"{t}/**", "cafe\u0301/a", "db.{t}", "bad_table_name"},
		{"{t}/**", "orders/\xff", "db.{t}", "bad_path"},
		{"{t}/**", "orders/_SUCCESS", "db.{t}", "skipped"},
		{"{t}/**", "orders/.staging/a", "db.{t}", "skipped"},
		{"{t}/**", "orders/_k=v/a", "db.{t}", "db.orders"},
		{"{t}/**", "orders/_k=v", "db.{t}", "skipped"},
		{"{t}/**", "orders/eu/", "db.{t}", "skipped"},
		{"{t}/**", "orders_$folder$", "db.{t}", "skipped"},
		{"_raw/{t}/**", "_raw/orders/a", "db.{t}", "db.orders"},
	} {
		if got := fate(t, "s3://b/"+c.path, "s3://b/"+c.pattern, c.template); got != c.want {
			t.Errorf("%q under %q: got %s, want %s", c.path, c.pattern, got, c.want)
		}
	}
}

func TestBadRoutingIsRejectedWithItsCause(t *testing.T) {
	for _, c := range []struct{ pattern, template, want string }{
		{"s3://b/{a}/{a}/**", "db.{a}", "used twice"},
		{"s3://b/{a.b}/**", "db.t", "bad name"},
		{"s3://b/{}/**", "db.t", "bad name"},
		{"s3://b/{a/**", "db.t", "unbalanced"},
		{"s3://b/a}/**", "db.t", "unbalanced"},
		{"s3://b/**/{t}/**", "db.{t}", "** stands before"},
		{"s3://b/{t}/", "db.{t}", "names a folder"},
		{"s3://{t}/**", "db.{t}", "bucket"},
		{"ftp://b/**", "db.t", "not supported"},
		{strings.Repeat("a", MaxPatternLength+1), "db.t", "limit"},
		{"s3://b/{t}/**", "db.{x}", "never captures"},
		{"s3://b/{t}/**", "db..{t}", "empty dotted part"},
		{"s3://b/{t}/**", "{t}", "no namespace"},
	} {
		if _, err := newRouter(c.pattern, c.template); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q with %q: got %v, want %q", c.pattern, c.template, err, c.want)
		}
	}
}

func TestThePrefixIsAbsoluteAndUsual(t *testing.T) {
	for pattern, want := range map[string]string{
		"{t}/**": "/home/me/", " ./lake/../data/{t}/** ": "/home/me/data/", "file:///lake/a b%20/x*": "/lake/a b%20/",
		"file:/lake/**": "/lake/", "S3A://b/x/y{t}/**": "s3://b/x/", "gs://b/one.parquet": "gs://b/",
	} {
		if p, err := ParsePattern(pattern, "/home/me"); err != nil || p.Prefix != want {
			t.Errorf("%q: got %v, %v; want %s", pattern, p, err, want)
		}
	}
}

func TestExclusionsApplyBelowTheListedFolder(t *testing.T) {
	const path = "/home/me/tmp/lake/orders/old/a.bak"
	for glob, skipped := range map[string]bool{
		"*.bak": true, "**/*.bak": true, "orders/**": true, "orders/old/": true, "**/old/**": true, path: true,
		"tmp/lake/orders/**": true, "file:///home/me/**/a.bak": true,
		"*.parquet": false, "old/**": false, "orders/*": false, "**/tmp/**": false,
	} {
		if got := fate(t, path, "tmp/lake/{t}/**", "db.{t}", glob) == "skipped"; got != skipped {
			t.Errorf("%q: skipped is %t", glob, got)
		}
	}
}

// globMatches is the definition of the wildcards, written as plainly as possible.
func globMatches(glob, path string) bool {
	switch {
	case glob == "":
		return path == ""
	case strings.HasPrefix(glob, "**"):
		return globMatches(glob[2:], path) || path != "" && globMatches(glob, path[1:])
	case glob[0] == '*':
		return globMatches(glob[1:], path) || path != "" && path[0] != '/' && globMatches(glob, path[1:])
	}
	return path != "" && (glob[0] == path[0] || glob[0] == '?' && path[0] != '/') && globMatches(glob[1:], path[1:])
}

func TestRandomPatternsMatchAsTheirDefinitionSays(t *testing.T) {
	random, matches := rand.New(rand.NewPCG(1, 2)), 0
	word := func(parts ...string) (s string) {
		for range random.IntN(5) {
			s += parts[random.IntN(len(parts))]
		}
		return s + "a"
	}
	for range 3000 {
		glob, path := "?"+word("a", "b", "/", "*", "**", "?", "+"), "a"+word("a", "b", "/", "+")
		want := globMatches(strings.ReplaceAll(glob, "**/*", "**"), path)
		if got := fate(t, "s3://b/"+path, "s3://b/"+glob, "db.t") == "db.t"; got != want {
			t.Fatalf("%q under %q: matched is %t", path, glob, got)
		} else if got {
			matches++
		}
	}
	if matches < 100 {
		t.Fatalf("only %d cases matched, so the test proves little", matches)
	}
}

func TestHiveFoldersLieBelowTheLastPlaceholderAndAreDecodedOnce(t *testing.T) {
	r, _ := newRouter("s3://b/env=prod/src={t}/**", "db.{t}")
	path := "s3://b/env=prod/src=orders/a%3Db=x=y/plain/s=a+b%2525%zz%2/n=__HIVE_DEFAULT_PARTITION__/t=null/f=1.parquet"
	got := location.HiveFolders(path[r.Route(path).HiveFrom:])
	want := []location.HiveFolder{
		{Key: "a=b", Value: "x=y"}, {Key: "s", Value: "a+b%25%zz%2"}, {Key: "n", Value: "__HIVE_DEFAULT_PARTITION__", Null: true}, {Key: "t", Value: "null"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOtherFormatsAreToldByTheirFolders(t *testing.T) {
	for path, want := range map[string]string{
		"/l/t/_delta_log/0.json": "/l/t/ Delta Lake", "/l/t/.hoodie/x/y": "/l/t/ Hudi",
		"/l/t/p=1/delta_0000001_0000001_0000/bucket_00000": "/l/t/p=1/ Hive ACID",
		"/l/t/metadata/v1.metadata.json":                   "/l/t/ Iceberg",
		"/l/t/metadata/a.parquet":                          " ", "/base_2024/a": " ", "/l/t/base_rates/a": " ",
	} {
		if m, _ := FindMarker(path, len("/l/t/")); fmt.Sprint(m.Root, " ", m.Format) != want {
			t.Errorf("%s: got %+v, want %q", path, m, want)
		}
	}
}
