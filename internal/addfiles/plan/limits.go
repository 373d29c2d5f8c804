package plan

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// The limits on one table. It may have as many fields as one file.
const (
	MaxFields     = format.MaxColumns
	MaxFolderKeys = 100
)

// refuseManyKeys keeps folders that only happen to have an = in their names from each giving a new table a partition field.
func (p *planner) refuseManyKeys() bool {
	if p.Metadata != nil || p.Options.PartitionFields != nil {
		return false
	}
	keys := map[string]bool{}
	for c := range p.shaping {
		for _, key := range c.keys.names {
			keys[key] = true
			if len(keys) > MaxFolderKeys {
				cure := finding.Set("hive_partitioning", false)
				p.refuseFor(finding.Advice{Topic: "Folders have too many different keys", Cure: cure, If: "the folders are no partitions"},
					"its folders have more than the limit of %d different keys, such as %q, and each would be a partition field. "+
						"Name the keys that you want in partition_fields, or set %s", MaxFolderKeys, key, cure)
				return true
			}
		}
	}
	return false
}

// refuseManyFields leaves alone a table that is past the limit already, unless it would grow.
func (p *planner) refuseManyFields(root *column.Field) bool {
	fields := countFields(root)
	if fields <= MaxFields || fields <= countFields(p.target.Root()) {
		return false
	}
	p.refuseFor(finding.Advice{Topic: "Too many columns"}, "it would have %d columns and nested fields, and the limit is %d. "+
		"Send unrelated files to different tables with path_pattern, or leave columns out with ignore_columns", fields, MaxFields)
	return true
}

func countFields(root *column.Field) (n int) {
	for range root.Walk() {
		n++
	}
	return n
}
