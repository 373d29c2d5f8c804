package metastore

import (
	"fmt"
	"regexp"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

var templateVariable = regexp.MustCompile(`\$\{([^}]*)\}`)

// refuseProjection is for a table whose partitions Athena works out from a rule, ignoring those that are stored.
func (t *Table) refuseProjection() *finding.Finding {
	pattern, fields := t.projectedPattern()
	arguments := fmt.Sprintf("path_pattern = %q", shown(pattern))
	if len(fields) > 0 {
		arguments += ` and partition_fields = ["` + strings.Join(fields, `", "`) + `"]`
	}
	return refuse("The source table uses partition projection", "uses Athena's partition projection, so the metastore does not know its partitions. "+
		"Register it through a second resource with %s, which also takes any folder outside the projected range", arguments)
}

// projectedPattern returns the path_pattern that finds the files, and the partition_fields if some folder is no key=value one.
func (t *Table) projectedPattern() (pattern string, fields []string) {
	template := strings.TrimRight(t.Parameters.Get("storage.location.template"), "/")
	if template == "" {
		return strings.TrimRight(t.Location, "/") + "/**", nil
	}
	captures := false
	for _, m := range templateVariable.FindAllStringSubmatch(template, -1) {
		captures = captures || !strings.Contains(template, "/"+m[1]+"="+m[0])
	}
	pattern = templateVariable.ReplaceAllStringFunc(template, func(variable string) string {
		key := variable[len("${") : len(variable)-len("}")]
		if !captures {
			return "*"
		}
		// A date such as yyyy/MM/dd spans folders, and a placeholder only one.
		levels := strings.Count(t.Parameters.Get("projection."+key+".format"), "/") + 1
		names := []string{key}
		if levels > 1 {
			names = nil
			for i := range levels {
				names = append(names, fmt.Sprintf("%s_%d", key, i+1))
			}
		}
		fields = append(fields, names...)
		return "{" + strings.Join(names, "}/{") + "}"
	})
	return pattern + "/**", fields
}
