package metastore

import (
	"context"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// readDelta takes nothing from the metastore but the table's folder. Its columns and partitions there are dummies, or out of date.
func (s *search) readDelta(ctx context.Context, name string, e entry, own source.Origin) (source.Table, error) {
	root, err := folderOf(e.path(), "")
	if err != nil {
		return source.Table{Refusal: refuseLocation(e, err)}, nil
	}
	query := source.LogQuery{Root: root, Pinned: s.selection.Pinned[name], AsOf: s.selection.AsOf, Zone: s.ZoneOf(name)}
	table, err := s.Delta.Read(ctx, s.Space.Child(), query)
	if err != nil {
		return source.Table{}, err
	}
	s.Listed(table.Files.Len())
	if table.Refusal != nil {
		refusal := *table.Refusal
		refusal.Cause = "is a Delta table that cannot be taken: " + refusal.Cause
		table.Refusal = &refusal
	}
	origin := *table.Origin
	router := s.Router
	excludes := func(path string) bool { return router.Excludes(path, strings.TrimPrefix(path, root)) }
	origin.Name, origin.Route, origin.Root = own.Name, own.Route, root
	origin.Covers = func(path string) bool { return strings.HasPrefix(location.Respell(path, root), root) }
	origin.Claims = func(path string) bool { return origin.Covers(path) && !excludes(location.Respell(path, root)) }
	table.Origin = &origin
	if !s.Router.HasExclusions() {
		return table, nil
	}
	all := table.Files
	table.Files, err = spill.Write(s.Space.Child(), func(add func(source.File) error) error {
		return all.Each(func(f *source.File) error {
			isExcluded := excludes(f.Path)
			s.watch(f.Path, strings.TrimPrefix(f.Path, root), isExcluded)
			if isExcluded {
				origin.Skipped++
				return nil
			}
			return add(*f)
		})
	})
	return table, err
}
