package metastore

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// read makes one of our tables of the entries that go to it. Whatever goes wrong, a panic included, refuses this table alone.
func (s *search) read(ctx context.Context, name string, entries []entry) source.Table {
	e := entries[0]
	origin := source.Origin{Name: fmt.Sprintf("the %s table %s", s.Kind, e.name), Route: e.name.String()}
	table := source.Table{Name: name, Origin: &origin}
	err := finding.Guarded(func() (err error) {
		if table.Refusal = s.checkEntries(name, entries); table.Refusal != nil {
			return nil
		}
		if e.isDelta() {
			table, err = s.readDelta(ctx, name, e, origin)
		} else {
			table, err = s.readFiles(ctx, name, e, origin)
		}
		return err
	})()
	table.Name, table.Err = name, cmp.Or(table.Err, err)
	if table.Origin == nil {
		table.Origin = &origin
	}
	if table.Refusal != nil {
		named := *table.Refusal
		named.Cause = finding.Plain(origin.Name) + " " + named.Cause
		if named.Cure == "" {
			named.Cure, named.If = finding.Set("exclude", []string{e.name.Database + "." + e.name.Table}), "that table is not wanted, or is registered in another way"
		}
		table.Refusal = &named
	}
	return table
}

// checkEntries is all that can be said against a table without asking for more.
func (s *search) checkEntries(name string, entries []entry) *finding.Finding {
	switch e := entries[0]; {
	case len(entries) > 1:
		return refuse("Two source tables go to one table", "and %s both go to this table, where their rows would be mixed. "+
			"Use more of the placeholders of table_pattern in table, or exclude one of the two", entries[1].name)
	case s.IsCatalog && strings.EqualFold(name, e.name.Database+"."+e.name.Table):
		return refuse("A table would be its own source", "would be its own destination, since the catalog is the same metastore. "+
			`Give table another namespace or a suffix, as in "%s.{table}_iceberg"`, e.name.Database)
	case e.Err != nil:
		return s.cannotRead("entry", e.Err)
	case s.selection.Pinned[name] != "" && !e.isDelta():
		return refuse("The source table has changed its format", "was a Delta table when the plan was made, and is none now. Plan again")
	default:
		return e.checkKind()
	}
}

func (s *search) cannotRead(what string, err error) *finding.Finding {
	return refuse("The metastore failed for the source table", "cannot be read, since the metastore failed for its %s: %s %s",
		what, finding.Sentence(s.Redactor.Text(err)), s.Hint(err))
}

func refuseLocation(e entry, err error) *finding.Finding {
	return refuse(locationTopic, "lies at %q: %v. Set its location in the metastore", shown(e.path()), err)
}

// layOut finds the folders of a table of plain files.
func (s *search) layOut(ctx context.Context, name string, e entry) (*layout, *finding.Finding) {
	partitioned := len(e.PartitionKeys) > 0 && e.listsPartitions()
	// A partitioned table's own format is only that of partitions to come.
	formatRefusal := e.checkOwnFormat()
	if formatRefusal != nil && !partitioned {
		return nil, formatRefusal
	}
	declared, err := declare(e.Table)
	if err != nil {
		return nil, cmp.Or(formatRefusal, refuse("The schema of the source table cannot be used", "has a schema that cannot be used: %v. "+
			"Correct it in the metastore, or register the files through a second resource with path_pattern", err))
	}
	l := &layout{excludes: s.Router.Excludes, declared: declared, zone: s.ZoneOf(name), parts: map[string]part{}}
	root, rootErr := folderOf(e.path(), "")
	if rootErr == nil {
		l.root = root
	}
	if !partitioned {
		if rootErr != nil {
			return nil, refuseLocation(e, rootErr)
		}
		if l.byFolders = len(declared.Partitioning) > 0; !l.byFolders {
			l.parts[root] = part{}
		}
		return l, nil
	}
	partitions, err := s.client.Partitions(ctx, e.name.Database, e.name.Table)
	if err != nil {
		return nil, s.cannotRead("partitions", err)
	}
	if len(partitions) == 0 {
		return l, formatRefusal
	}
	return l, l.addPartitions(e.Table, partitions)
}

func (s *search) readFiles(ctx context.Context, name string, e entry, origin source.Origin) (source.Table, error) {
	l, refusal := s.layOut(ctx, name, e)
	if refusal != nil {
		return source.Table{Refusal: refusal}, nil
	}
	for _, folder := range l.leftOut {
		s.watch(folder[0], folder[1], true)
	}
	w := &walk{
		search: s, layout: l, name: e.name, files: spill.NewDistinctSorter[source.File](s.Space.Child()), empty: map[uint64]bool{}, markers: map[string]route.Marker{},
		strays: strays{asOf: s.selection.AsOf, rows: spill.NewDistinctSorter[finding.Row](s.Space.Child())},
	}
	if err := cmp.Or(w.listAll(ctx), w.overflow); err != nil {
		return source.Table{}, err
	}
	files, err := w.files.Finish()
	if err != nil {
		return source.Table{}, err
	}
	origin.Skipped, origin.Warnings = w.skipped, cautions(e.Table)
	l.describe(&origin, w.empty)
	table := source.Table{Origin: &origin, Files: files, Complete: w.refusal == nil, Refusal: cmp.Or(w.refusal, w.checkLogs())}
	if table.Refusal != nil {
		return table, nil
	}
	const readByAthena = "Athena and Hive on Tez read those, and Spark and Trino do not. " +
		"If they belong to the table, register its folder through a second resource with path_pattern. Otherwise exclude them"
	switch {
	case w.deeper > 0 && files.Len() == 0:
		table.Refusal = refuse("The source table has all its files in subfolders", "has files only in subfolders that are no partitions. %s", readByAthena)
	case w.deeper > 0:
		origin.Warnings = origin.Warnings.With(finding.Warn(finding.SubfoldersLeft, "%s has %s in subfolders that are no partitions. %s",
			origin.Name, finding.Plural(w.deeper, "file"), readByAthena))
	}
	return table, s.leftovers.addStrays(e.name, w.strays)
}
