package plan

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// doubts is what is doubtful about the files that do go into the table.
type doubts struct {
	schemas map[*format.Schema]bool
	// inOrder has them in the order of their first files.
	inOrder []*format.Schema
	// columns are the dotted paths that any of those schemas has.
	columns   map[string]bool
	unchecked int
	kinds     kindsFound
	folders   folderDoubts
}

func newDoubts() *doubts {
	return &doubts{schemas: map[*format.Schema]bool{}, columns: map[string]bool{}, folders: folderDoubts{nullAsText: map[string]string{}}}
}

func (p *planner) noteDoubts(d *doubts, a *Addition) {
	if a.Binding == nil {
		d.unchecked++
	}
	p.noteKindsOfFile(&d.kinds, a)
	p.noteFolders(&d.folders, a)
	if schema := a.Facts.Schema; !d.schemas[schema] {
		d.schemas[schema], d.inOrder = true, append(d.inOrder, schema)
		p.noteKindsOfSchema(&d.kinds, a)
		for path := range schema.Root.Walk() {
			d.columns[path.String()] = true
		}
	}
}

func (p *planner) warnOfDoubts(d *doubts) error {
	for _, c := range p.shape.Changes {
		if c.Action != evolve.Promote {
			continue
		}
		if changesWidth(c.From, c.Path.Field().Type) {
			d.kinds.note(engines.NarrowerInFile, c.Path.String())
		}
		if c.From.Is(column.Int, column.Float) && !c.Path.Repeated() && p.Metadata.CurrentSnapshot() != nil {
			d.kinds.note(engines.SuspectBloomFilter, c.Path.String())
		}
	}
	p.warnOfSmallORC()
	p.warnOfNullPartitions(d.inOrder)
	p.warnOfKinds(&d.kinds)
	p.warnOfLife(d.schemas)
	if p.views.declared != nil {
		p.warnOfUndeclared(d.inOrder)
	} else if len(d.schemas) > 0 {
		p.warnOfOddSchemas()
	}
	p.warnOfRetiredColumns()
	if d.unchecked > 0 {
		p.warn(finding.AddedOnTrust, "%s in ORC or Avro added on trust: their types fit, but their values are not compared with partition folders or required columns",
			finding.Plural(d.unchecked, "file"))
	}
	return p.warnOfFolders(&d.folders, d.columns)
}

// warnOfIgnoredOptions says where an existing table differs from the options that apply only at creation.
func (p *planner) warnOfIgnoredOptions() {
	if p.Metadata == nil || p.shape == nil {
		return
	}
	differs := func(argument string, wanted, actual any) {
		p.warn(finding.OptionIgnored, "%s is %v, but applies only at creation, and the table has %v", argument, wanted, actual)
	}
	o := p.Options
	if wanted, actual := finding.Texts(o.PartitionFields), p.shape.Spec.Terms(); o.PartitionFields != nil && !o.followsPartitioning && o.Mode != follow.Overwrite && !slices.Equal(wanted, actual) {
		differs("partition_fields", list(wanted), list(actual))
	}
	if wanted, actual := finding.Texts(o.SortFields), entry.SortTerms(p.shape.Root, p.shape.SortOrder); o.SortFields != nil && !slices.Equal(wanted, actual) {
		differs("sort_fields", list(wanted), list(actual))
	}
	p.warnOfFolderTypes()
	if o.FormatVersion != 0 && o.FormatVersion != p.version {
		differs("format_version", o.FormatVersion, p.version)
	}
	for _, key := range slices.Sorted(maps.Keys(o.Properties)) {
		if actual, set := p.shape.Properties[key]; !set || actual != o.Properties[key] {
			p.warn(finding.OptionIgnored, "table_properties applies only at creation, and the table's %q differs from it", key)
		}
	}
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
