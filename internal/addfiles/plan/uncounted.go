package plan

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// uncounted is the key=value folders of a table's files that lie above those which give partition values.
type uncounted struct {
	// values has each key's first value, and varies the keys that have another.
	values map[string]string
	varies map[string]bool
	// pattern has the folders that all the paths begin with, with a wildcard for what differs. Its first needed ones include all the keys.
	pattern []string
	needed  int
}

func (u *uncounted) add(directory string, counted int) {
	all := location.HiveFolders(directory)
	above := all[:max(len(all)-counted, 0)]
	for _, h := range above {
		if _, seen := u.values[h.Key]; !seen {
			u.values[h.Key] = h.Value
		}
		u.varies[h.Key] = u.varies[h.Key] || u.values[h.Key] != h.Value
	}
	var names []string
	keys := 0
	for name := range strings.SplitSeq(strings.TrimSuffix(directory, "/"), "/") {
		if key, _, ok := strings.Cut(name, "="); ok && key != "" {
			keys++
			if keys > len(above) {
				break
			}
			name, u.needed = key+"=*", max(u.needed, len(names)+1)
		}
		names = append(names, name)
	}
	if u.pattern == nil {
		u.pattern = names
	}
	u.pattern = u.pattern[:min(len(u.pattern), len(names))]
	for i := range u.pattern {
		if u.pattern[i] != names[i] {
			u.pattern[i] = "*"
		}
	}
}

// glob is a pattern without placeholders, under which all the folders count.
func (u *uncounted) glob() string {
	names := u.pattern
	for len(names) > u.needed && names[len(names)-1] == "*" {
		names = names[:len(names)-1]
	}
	return strings.Join(names, "/") + "/**"
}

// warnOfUncounted speaks of a key with several values whenever files are added. One that is the same for all files
// loses nothing yet, and is mentioned only for a new table, unless it has gone into the table's name.
func (p *planner) warnOfUncounted(columns map[string]bool) error {
	u, latest := &uncounted{values: map[string]string{}, varies: map[string]bool{}}, ""
	err := p.Files.Each(func(f *inspect.File) error {
		if directory := location.Folder(f.Path); directory != latest {
			latest = directory
			u.add(directory, len(f.Partition.Values()))
		}
		return nil
	})
	for _, key := range slices.Sorted(maps.Keys(u.values)) {
		isKept := location.HasKey(columns, key) || location.HasKey(p.folders.keys, key)
		isPlain := p.folders.rules.IsPlain(location.HiveFolder{Key: key, Value: u.values[key]})
		if !isKept && (u.varies[key] || p.existing == nil && !isPlain && !strings.Contains(p.Table, u.values[key])) {
			p.warn(finding.FolderKeyAbove, "the folder %s=%s lies above the last placeholder of path_pattern, or in its fixed start, so it gives no column "+
				"and its values cannot be queried. To have them, create the table through a resource of its own, such as: path_pattern = %q, table = %q",
				key, u.values[key], u.glob(), p.Table)
		}
	}
	return err
}
