package evolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// firstOwnID is where our own ids start in a table whose source numbers its columns, and will go on to do so.
const firstOwnID = 1_000_000

// ReservedName is that of a column which exists only to keep a catalog from giving out its id, and all below.
const ReservedName = "_reserved_by_source"

// Declared is a table with the columns that its source declares. It never changes.
type Declared struct {
	// Table has a name mapping of the names in files, which need not be those of the columns.
	Table Table
	// Changes are what an existing table needs to become so.
	Changes []Change
	// Partitioning has the table's column for each by which the source is partitioned.
	Partitioning []*column.Field
	// Kept are the columns that the source does not declare, and that stay all the same.
	Kept []column.Path
	// Given has the ids of the columns that are the source's.
	Given IDs

	// Returning is a column that the table did not have, and that registered files may. Copies and compactions of them lack its values.
	// Reassigned is one that they are to be read for in another way, so that their entries no longer describe them. Each may be "".
	Returning, Reassigned string
	// byID has the table's column for each id of the source. It is nil unless files are read by those.
	byID map[member]*column.Field
	// byName has the table's column for each name in files, in lower case.
	byName map[slot]*column.Field
}

// Declaring is all that a declared table depends on.
type Declaring struct {
	*source.Declaration
	// Existing is nil for a table to be created.
	Existing *Table
	// IsShared is set if another source feeds the table too. Its columns then keep their order and comments, and none is dropped.
	IsShared bool
	Naming   Naming
	// Schemas are those of the new files, each with its number of files.
	Schemas map[*format.Schema]int
}

// declarer is the state of one call of Declare.
type declarer struct {
	Declaring
	before Table
	out    *Declared
	// fields has the table's field for each declared one, and stored the names that files may have for the table's.
	fields map[*column.Field]*column.Field
	stored map[*column.Field][]string
	// usedIDs are those that the table has or once had.
	usedIDs map[int]bool
	// filesHaveIDs is set if any new file numbers its columns.
	filesHaveIDs bool
	past         past
	refusal      *finding.Finding
}

// Declare returns the table as its source declares it, or why it cannot become that.
func Declare(in Declaring) (*Declared, *finding.Finding) {
	d := &declarer{
		Declaring: in, before: *cmp.Or(in.Existing, &Table{Root: column.NewRoot()}), out: &Declared{byName: map[slot]*column.Field{}},
		fields: map[*column.Field]*column.Field{}, stored: map[*column.Field][]string{}, usedIDs: map[int]bool{},
	}
	d.past = d.before.past()
	d.noteUsedIDs()
	for s := range in.Schemas {
		d.filesHaveIDs = d.filesHaveIDs || s.HasIDs
	}
	root := column.NewRoot()
	d.children(root, d.before.Root, in.Root, nil, d.commonestFirst())
	if len(root.Children) == 0 {
		d.refuse("it has no columns, or ignore_columns leaves none")
	}
	if d.refusal != nil {
		return nil, d.refusal
	}
	return d.finish(root), nil
}

func (d *declarer) refuse(format string, args ...any) {
	d.refusal = cmp.Or(d.refusal, finding.New(finding.TableRefused, format, args...).About("The table cannot have its source's columns"))
}

func (d *declarer) noteUsedIDs() {
	for m := range d.past.mapped {
		if versions := d.past.versions[m.id]; len(versions) != 1 || versions[0].Name != ReservedName {
			d.usedIDs[m.id] = true
		}
	}
	for path := range d.before.Root.Walk() {
		d.usedIDs[path.Field().ID] = true
	}
}

// commonestFirst returns the roots of the files' schemas. Those of ORC and Avro come before all, since no copy can make such a file fit.
func (d *declarer) commonestFirst() (roots []*column.Field) {
	for _, s := range slices.SortedFunc(maps.Keys(d.Schemas), func(a, b *format.Schema) int {
		return cmp.Or(cmp.Compare(min(len(b.Natives), 1), min(len(a.Natives), 1)), cmp.Compare(d.Schemas[b], d.Schemas[a]), cmp.Compare(a.Canonical, b.Canonical))
	}) {
		roots = append(roots, s.Root)
	}
	return roots
}

func (d *declarer) finish(root *column.Field) *Declared {
	out, last := d.out, max(d.before.LastColumnID, d.LastID, root.HighestID())
	hasUnnumbered := false
	for path := range root.Walk() {
		hasUnnumbered = hasUnnumbered || path.Field().ID == column.NoID
	}
	if hasUnnumbered && d.LastID > 0 {
		last = max(last, firstOwnID-1)
	}
	out.Table = d.before
	out.Table.Root, out.Table.LastColumnID, out.Table.IsDeclared = root, root.Number(last), true
	out.Table.Mapping = d.mapping(root)
	if d.Existing != nil {
		out.Table.Earlier = append([]*column.Field{d.before.Root}, d.before.Earlier...)
	}
	if d.ByID {
		out.byID = map[member]*column.Field{}
		d.noteIDs(d.Root, root)
	}
	var given []int
	for _, f := range d.fields {
		given = append(given, f.ID)
	}
	out.Given = IDsOf(given)
	for _, name := range d.Partitioning {
		out.Partitioning = append(out.Partitioning, d.fields[d.Root.Child(name)])
	}
	slices.SortStableFunc(out.Changes, func(a, b Change) int { return cmp.Compare(a.Path.String(), b.Path.String()) })
	return out
}

func (d *declarer) noteIDs(declared, parent *column.Field) {
	for _, c := range declared.Children {
		if f := d.fields[c]; f != nil {
			d.out.byID[member{parent.ID, c.ID}] = f
			d.noteIDs(c, f)
		}
	}
}

// option reports whether a path in the options means a column.
func option(typed string, path column.Path) bool { return strings.EqualFold(typed, path.String()) }
