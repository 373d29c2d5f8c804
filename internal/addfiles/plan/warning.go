package plan

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// warnOfAdditions says what is doubtful about files that do go into the table.
func (p *planner) warnOfAdditions() {
	schemas, unchecked, oddPath := map[*format.Schema]bool{}, 0, ""
	held, quirks, colonPath := map[string]bool{}, engines.Quirks(0), ""
	for _, a := range p.plan.Additions {
		if a.Binding == nil {
			unchecked++
		}
		if oddPath == "" && !location.IsLocal(a.Path) && strings.ContainsAny(a.Path, "?#") {
			oddPath = a.Path
		}
		if colonPath == "" && location.IsLocal(a.Path) && strings.Contains(a.Path[len(location.Folder(a.Path)):], ":") {
			colonPath = a.Path
		}
		if quirks |= a.Quirks; schemas[a.Schema] {
			continue
		}
		schemas[a.Schema] = true
		p.warnOfSchema(a)
		for path := range a.Schema.Root.Walk() {
			held[path.String()] = true
		}
	}
	for _, caution := range quirks.Cautions() {
		p.warn("%s", caution)
	}
	if colonPath != "" {
		p.warn("a local file's name holds a colon, on which Spark fails (first: %s)", colonPath)
	}
	for _, c := range p.shape.Changes {
		if p.target.Revives(c) {
			p.warn("column %q was dropped and is now added again, so its values in files registered earlier come back too", c.Path)
		}
	}
	if unchecked > 0 {
		p.warn("%s in ORC or Avro added on trust: types and partition folders are not checked", finding.Plural(unchecked, "file"))
	}
	if oddPath != "" {
		p.warn("a path holds ? or #, at which PyIceberg cuts a location short (first: %s)", oddPath)
	}
	for _, key := range slices.Sorted(maps.Keys(p.folders.keys)) {
		if len(schemas) > 0 && !held[key] && !p.shape.Spec.Has(key) {
			p.warn("the folder key %q is neither a partition field nor a column of the files, so its values cannot be queried", key)
		}
	}
}

// warnOfSchema is about all files with the schema of this one.
func (p *planner) warnOfSchema(a Addition) {
	for _, caution := range a.Schema.Cautions {
		p.warn("%s", caution)
	}
	for _, f := range p.shape.Spec.Fields {
		if a.Binding != nil && f.IsIdentity() && f.Source.Required && f.Source.InitialDefault == nil && !a.Binding.Holds(f.SourceID) {
			p.warn("column %q is required, and some files have it only in their folder's name: PyIceberg fails on those", f.Column)
		}
	}
}

// warnOfIgnoredOptions says where an existing table differs from the options that apply only at creation.
func (p *planner) warnOfIgnoredOptions() {
	if p.Metadata == nil || p.shape == nil {
		return
	}
	differs := func(argument string, wanted, actual any) {
		p.warn("%s is %v, but applies only at creation, and the table has %v", argument, wanted, actual)
	}
	o := p.Options
	if wanted, actual := texts(o.PartitionFields), p.shape.Spec.Terms(); o.PartitionFields != nil && !slices.Equal(wanted, actual) {
		differs("partition_fields", list(wanted), list(actual))
	}
	if wanted, actual := texts(o.SortFields), entry.SortTerms(p.shape.Root, p.shape.SortOrder); o.SortFields != nil && !slices.Equal(wanted, actual) {
		differs("sort_fields", list(wanted), list(actual))
	}
	if o.FormatVersion != 0 && o.FormatVersion != p.version {
		differs("format_version", o.FormatVersion, p.version)
	}
	for _, key := range slices.Sorted(maps.Keys(o.Properties)) {
		if actual, set := p.shape.Properties[key]; !set || actual != o.Properties[key] {
			p.warn("table_properties applies only at creation, and the table's %q differs from it", key)
		}
	}
}

func texts[T interface{ String() string }](items []T) []string {
	out := make([]string, len(items))
	for i, item := range items {
		out[i] = finding.Plain(item.String())
	}
	return out
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }
