package listing

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// logs is what a listing has found of table formats with a log of their own. The files in such a
// table's folder cannot be taken as they lie, since only the log knows which of them are live.
type logs struct {
	// byRoot has one marker a folder.
	byRoot map[string]route.Marker
	// readable has the folders with a log that some value of table_logs reads, each with the name of the log that counts.
	readable map[string]string
	enabled  map[string]source.Log
	// unchecked has the failure for each folder that could not be asked for such a log.
	unchecked map[string]error
	// near are the folders that hold a log or what may be one, at any depth.
	near map[string]bool
	// unknown refuses every table, since it is not known whether the lake lies in such a folder.
	unknown  *finding.Finding
	warnings finding.Warnings
	// unloaded has the catalog's failure for each table of which it is not known where its metadata lies.
	unloaded map[string]string
}

// readableLog is a log's folder, and the value of table_logs that reads it.
type readableLog struct{ name, argument string }

// readableLogs are in the order in which they count: CONVERT TO DELTA leaves a streaming sink's log where it was.
var readableLogs = []readableLog{{"_delta_log", "delta"}, {"_spark_metadata", "spark_streaming"}}

// rankOf is a log's position in readableLogs, or -1.
func rankOf(name string) int {
	return slices.IndexFunc(readableLogs, func(l readableLog) bool { return l.name == name })
}

func newLogs(enabled map[string]source.Log) *logs {
	return &logs{
		byRoot: map[string]route.Marker{}, readable: map[string]string{}, enabled: enabled,
		unchecked: map[string]error{}, near: map[string]bool{}, unloaded: map[string]string{},
	}
}

func markerIn(f routed) (route.Marker, bool) {
	if f.to.Table == "" {
		return route.FindMarker(f.Path, len(f.Path))
	}
	return route.FindMarker(f.Path, f.to.HiveFrom)
}

// note keeps the same marker of a folder whatever the order of the listing.
func (l *logs) note(m route.Marker) {
	if known, ok := l.readable[m.Root]; rankOf(m.Name) >= 0 && (!ok || rankOf(m.Name) < rankOf(known)) {
		l.readable[m.Root] = m.Name
	}
	if known, ok := l.byRoot[m.Root]; !ok || m.Name < known.Name {
		l.byRoot[m.Root] = m
		l.suspect(m.Root)
	}
}

func (l *logs) suspect(path string) {
	for folder := location.Folder(path); folder != "" && !l.near[folder]; folder = location.Parent(folder) {
		l.near[folder] = true
	}
}

// areAwayFrom reports whether no log has been found in a folder, or for one above it.
func (l *logs) areAwayFrom(folder string) bool {
	return !l.near[folder] && l.claimOnFolder("", folder) == nil
}

// lookAbove finds the log of a table of which the pattern lists only a partition or the data folder.
func (l *logs) lookAbove(ctx context.Context, s store.Store, lake Lake) {
	names := append(slices.Sorted(maps.Keys(route.LogFolders)), route.IcebergMetadata)
	for folder := lake.Router.Prefix(); isPartOfATable(folder); folder = location.Parent(folder) {
		above := location.Parent(folder)
		for _, name := range names {
			paths, err := s.Peek(ctx, above+name+"/")
			switch {
			case errors.Is(err, store.ErrDenied):
				// Credentials are often scoped to the lake, so this must not stop it.
				l.warnings = l.warnings.With(finding.Warn(finding.LogUnchecked,
					"The credentials may not list %s, so it is not known whether path_pattern lies inside a Delta Lake, Hudi or Iceberg table. "+
						"If it does, files that the table has removed are registered too. Make sure that it does not, or grant that access.", above))
			case err != nil:
				l.unknown = finding.New(finding.TableRefused, "it is not known whether its files belong to a table with a log of its own, since %v",
					lake.cannotList(above+name+"/", err))
				return
			}
			for _, path := range paths {
				if m, found := route.FindMarker(path, len(path)); found {
					l.note(m)
				}
			}
		}
	}
}

// isPartOfATable reports whether a folder is named as a partition or a data folder is.
func isPartOfATable(folder string) bool {
	above := location.Parent(folder)
	return above != "" && (folder[len(above):] == "data/" || strings.Contains(folder[len(above):], "="))
}

// claimOn returns the refusal of a table that has a file in the folder of another table, of any format.
func (l *logs) claimOn(t source.Table) (claim *finding.Finding, err error) {
	if len(l.byRoot)+len(l.unchecked) == 0 {
		return nil, nil
	}
	last := ""
	_, err = t.Files.Find(func(f *source.File) bool {
		if folder := location.Folder(f.Path); folder != last {
			last, claim = folder, l.claimOnFolder(t.Name, folder)
		}
		return claim != nil
	})
	return claim, err
}

func (l *logs) claimOnFolder(table, folder string) *finding.Finding {
	for ; folder != ""; folder = location.Parent(folder) {
		switch m, found := l.byRoot[folder]; {
		case l.unchecked[folder] != nil:
			return finding.New(finding.TableRefused, "it is not known whether its files belong to a table with a log of its own, since %v", l.unchecked[folder])
		case !found, m.Owner != "" && m.Owner == table:
		case m.Format == route.FormatIceberg && m.Owner == "" && l.unloaded[table] != "":
			return finding.New(finding.TableRefused, "it is not known whether the Iceberg metadata in %s is its own, since the catalog failed for it: %s Plan again.",
				m.Root, finding.Sentence(l.unloaded[table]))
		case m.Format == route.FormatIceberg && m.Owner == "":
			return finding.New(finding.ForeignTable, "%s holds %s, so it belongs to a table of %s, whose log may have removed files that are still there "+
				"(if an apply was killed while it created this table there, delete that folder)", m.Root, m.Name, m.Format)
		default:
			return l.foreign(m)
		}
	}
	return nil
}

// foreign refuses the files that lie beside a log which is not read.
func (l *logs) foreign(m route.Marker) *finding.Finding {
	claim := finding.New(finding.ForeignTable, "%s holds %s, so it belongs to a table of %s, whose log may have removed files that are still there", m.Root, m.Name, m.Format)
	name, isReadable := l.readable[m.Root]
	switch {
	case !isReadable:
		return claim
	case l.enabled[name] != nil:
		return finding.New(finding.ForeignTable, "%s; its log is only read if path_pattern gives all of that folder to one table, as %s** would", claim.Cause, m.Root)
	}
	cure := finding.Set("table_logs", []string{readableLogs[rankOf(name)].argument})
	return claim.CuredBy(cure, "; "+cure.String()+" reads it by that log")
}
