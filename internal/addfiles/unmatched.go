package addfiles

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// nothingMatched is the warning for a job that sends no file to any table.
func (l *lister) nothingMatched() string {
	if l.job.Files != nil {
		return "No entry of files goes to a table."
	}
	prefix, examples := finding.Plain(l.job.Router.Prefix()), l.seen
	if len(l.Unrouted) > 0 {
		finding.SortRows(l.Unrouted)
		if folder := l.matchedFolder(); folder != "" {
			return "path_pattern matches no file, but it does match the folder " + finding.Plain(folder) + ". End it in /** to take the files below."
		}
		examples = nil
		for _, row := range l.Unrouted[:min(len(l.Unrouted), 3)] {
			examples = append(examples, row.File)
		}
	}
	if len(examples) == 0 {
		return "path_pattern matches no file: there is none in " + prefix + ". Check the folder's name."
	}
	return "path_pattern matches no file in " + prefix + ". Compare it with the paths that are there, such as " +
		finding.Plain(strings.Join(examples, ", ")) + ". A * stays within one folder; ** does not."
}

// matchedFolder returns a folder that the pattern would take for a file, or "".
func (l *lister) matchedFolder() string {
	last := ""
	for _, row := range l.Unrouted {
		if location.Folder(row.File) == last {
			continue
		}
		last = location.Folder(row.File)
		for folder := last; len(folder) > len(l.job.Router.Prefix()); folder = location.Parent(folder) {
			if l.job.Router.Route(strings.TrimSuffix(folder, "/")).Table != "" {
				return folder
			}
		}
	}
	return ""
}
