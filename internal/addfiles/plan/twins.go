package plan

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Twins finds the tables whose names differ only in case, among plans in the order of their names. The value is a
// refusal where the catalog takes both for one table, which keeps the files of two folders out of it, and else nil.
func Twins(plans []*Plan, catalogFoldsCase bool) map[string]*finding.Finding {
	twins, first := map[string]*finding.Finding{}, map[string]*Plan{}
	for _, p := range plans {
		twin := first[strings.ToLower(p.Table)]
		if twin == nil {
			first[strings.ToLower(p.Table)] = p
			continue
		}
		twins[p.Table] = nil
		if _, known := twins[twin.Table]; !known {
			twins[twin.Table] = nil
		}
		if catalogFoldsCase || p.Base != nil && twin.Base != nil && p.Base.TableUUID() == twin.Base.TableUUID() {
			why := refusal("this catalog takes %q and %q for one table; rename or exclude one of their folders", twin.Table, p.Table)
			twins[p.Table], twins[twin.Table] = why, why
		}
	}
	return twins
}
