package acceptance

import (
	"net/http"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestLifecycle(t *testing.T) {
	runAll(t, []scenario{{
		name: "a file that arrives between plan and apply waits for the next plan",
		on:   []laketest.Backend{laketest.RESTAndS3},
		steps: []step{{
			put:    files{"t/a": ids(1)},
			tables: map[string]want{"t": {files: []string{"t/a"}}},
		}, {
			put:    files{"t/b": ids(2)},
			late:   files{"t/c": ids(3), "u/a": ids(4)},
			tables: map[string]want{"t": {files: []string{"t/a", "t/b"}}},
		}, {
			tables: map[string]want{"t": {files: []string{"t/a", "t/b", "t/c"}}, "u": {files: []string{"u/a"}}},
		}},
	}, {
		name:      "the catalog is the truth: a dropped table is planned again, and what others registered is not",
		on:        []laketest.Backend{laketest.SQLiteAndDisk},
		arguments: "as_of = plantimestamp()",
		steps: []step{{
			put:    files{"dropped/a": ids(1), "shared/a": ids(2)},
			tables: map[string]want{"dropped": {files: []string{"dropped/a"}}, "shared": {files: []string{"shared/a"}}},
		}, {
			put: files{"shared/b": ids(3)},
			meanwhile: func(t *testing.T, s *laketest.Site) {
				s.Catalog.Python(t, "catalog.drop_table(args[0] + '.dropped'); catalog.load_table(args[0] + '.shared').add_files([args[1]])",
					nil, s.Namespace, "file://"+s.Lake.Location("shared/b"))
			},
			changed: []string{"dropped"},
			tables:  map[string]want{"dropped": {files: []string{"dropped/a"}}, "shared": {files: []string{"shared/a", "shared/b"}}},
		}},
	}, {
		name: "a refused table keeps what it has, and goes on once the offending file is gone",
		on:   []laketest.Backend{laketest.SQLiteAndDisk},
		steps: []step{{
			put:    files{"t/a": ids(1)},
			tables: map[string]want{"t": {files: []string{"t/a"}}},
		}, {
			put:    files{"t/b": parquet("id string", row{"2"}), "t/c": ids(3)},
			tables: map[string]want{"t": {status: "refused", files: []string{"t/a"}, refusal: []string{`column "id" is string, but long in the table`, "$LAKE/t/b"}}},
			errors: map[string]string{"t/b": "schema_incompatible", "t/c": "table_refused"},
		}, {
			remove: []string{"t/b"},
			tables: map[string]want{"t": {files: []string{"t/a", "t/c"}}},
		}},
	}, {
		name:     "a table that the catalog denies is refused alone",
		on:       []laketest.Backend{laketest.RESTAndDisk},
		existing: map[string]string{"secret": "id long"},
		prepare: func(_ *testing.T, s *laketest.Site) {
			deny(s, http.StatusForbidden, proxy.AnyCall.On("/secret"))
		},
		steps: []step{{
			put:    files{"open/a": ids(1), "secret/a": ids(2)},
			tables: map[string]want{"open": {files: []string{"open/a"}}, "secret": refused("access denied by policy")},
			errors: map[string]string{"secret/a": "table_refused"},
		}},
	}})
}

// deny has a site's REST catalog turn some of the provider's requests away.
func deny(s *laketest.Site, status int, denied proxy.Match) {
	s.ProxyCatalog().Inject(denied, proxy.Always, proxy.Refusal(status, "access denied by policy"))
}
