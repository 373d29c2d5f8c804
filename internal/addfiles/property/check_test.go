package property

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAPropertyWithoutEffectIsExplained(t *testing.T) {
	const value = "a-secret-value"
	for name, c := range map[string]struct {
		names []string
		// catalog is "" for lake_properties.
		catalog, says string
	}{
		"a slip of a letter":             {[]string{"s3.secret-acess-key"}, "rest", `knows is "s3.secret-access-key"`},
		"capitals and underscores":       {[]string{"S3_ACCESS_KEY_ID"}, "sql", `knows is "s3.access-key-id"`},
		"a missing prefix":               {[]string{"path-style-access"}, "sql", `knows is "s3.path-style-access"`},
		"Spark's prefix":                 {[]string{"spark.sql.catalog.x.s3.endpoint"}, "sql", `knows is "s3.endpoint"`},
		"a slip before an open part":     {[]string{"headers.X-Api-Key"}, "rest", `knows is "header.<name>"`},
		"a value pasted into the name":   {[]string{"s3.secret-access-key=" + value}, "rest", `"s3.secret-access-key=..." in properties`},
		"a class":                        {[]string{"io-impl"}, "rest", "names a class"},
		"Lake Formation":                 {[]string{"glue.lakeformation-enabled"}, "glue", "does not ask Lake Formation"},
		"another catalog's":              {[]string{"glue.skip-archive"}, "rest", `only a catalog of type "glue"`},
		"a detail of something unset":    {[]string{"s3.sse.key"}, "rest", "it needs s3.sse.type"},
		"a catalog's, for the lake":      {[]string{"token"}, "", "in lake_properties has no effect: it is about the catalog"},
		"one for writing, for the lake":  {[]string{"s3.acl"}, "", "nothing is written to the lake"},
		"encryption, for the lake":       {[]string{"s3.sse.type"}, "", "only the type custom"},
		"a digest of no customer's key":  {[]string{"s3.sse.type", "s3.sse.md5"}, "sql", "s3.sse.type does not use it"},
		"a switch with another value":    {[]string{"s3.path-style-access"}, "sql", "neither true nor false"},
		"none for SigV4's role":          {[]string{"rest.role-arn", "rest.role-session-name", "glue.region"}, "rest", ""},
		"none for a detail and its main": {[]string{"client.role-arn", "client.assume-role.external-id", "client.assume-role.tags.team"}, "", ""},
		"none for a metastore as source": {[]string{"glue.endpoint", "glue.access-key-id", "ugi"}, "", ""},
		"none for open names":            {[]string{"header.X-Key", "adls.sas-token.lake.dfs.core.windows.net"}, "rest", ""},
	} {
		t.Run(name, func(t *testing.T) {
			properties := map[string]string{}
			for _, name := range c.names {
				properties[name] = value
			}
			said := Ignored(properties, c.catalog)
			if c.catalog == "" {
				said = IgnoredForLake(properties)
			}
			if text := strings.Join(said, "\n"); !strings.Contains(text, c.says) || (text == "") != (c.says == "") || strings.Contains(text, value) {
				t.Errorf("said %q, want %q", text, c.says)
			}
		})
	}
}

func TestTheManualListsExactlyTheKnownProperties(t *testing.T) {
	page, err := os.ReadFile("../../../templates/guides/properties.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	var known, listed []string
	for _, g := range Known {
		known = append(known, g.Names...)
	}
	for _, firstCell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(string(page), -1) {
		for _, name := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(firstCell, -1) {
			listed = append(listed, name[1])
		}
	}
	slices.Sort(known)
	slices.Sort(listed)
	if diff := cmp.Diff(known, listed); diff != "" {
		t.Errorf("the first column of the manual's tables (-known +listed):\n%s", diff)
	}
}
