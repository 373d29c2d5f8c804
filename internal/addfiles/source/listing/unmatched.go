package listing

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// explainNoMatch is the warning for a pattern that sends no file to any table.
func (all *tables) explainNoMatch(unrouted spill.Run[finding.Row]) (finding.Warning, error) {
	const shown = 3
	router := all.lake.Router
	warn := func(format string, args ...any) finding.Warning {
		return finding.Warn(finding.NothingMatched, format, args...)
	}
	if unrouted.Len() == 0 && all.misses.AnyMatched() {
		return warn("No file goes to a table: all in %s are hidden or in exclude, such as %s.", router.Prefix(), strings.Join(all.skipped, ", ")), nil
	}
	var examples []string
	matched, last := "", ""
	_, err := unrouted.Find(func(row *finding.Row) bool {
		if len(examples) < shown {
			examples = append(examples, row.File)
		}
		if folder := location.Folder(row.File); folder != last {
			last, matched = folder, matchedFolder(router, folder)
		}
		return matched != ""
	})
	if len(examples) == 0 {
		examples = all.skipped
	}
	switch {
	case matched != "":
		return warn("path_pattern matches no file, but it does match the folder %s. End it in /** to take the files below.", matched), err
	case len(examples) == 0:
		return warn("path_pattern matches no file: there is none in %s. Check the folder's name.", router.Prefix()), err
	}
	return warn("path_pattern matches no file in %s. Compare it with the paths that are there, such as %s. A * stays within one folder; ** does not.",
		router.Prefix(), strings.Join(examples, ", ")), err
}

// matchedFolder returns this folder or one above it, if the pattern would take that for a file, and else "".
func matchedFolder(router *route.Router, folder string) string {
	for ; len(folder) > len(router.Prefix()); folder = location.Parent(folder) {
		if router.Route(strings.TrimSuffix(folder, "/")).Table != "" {
			return folder
		}
	}
	return ""
}
