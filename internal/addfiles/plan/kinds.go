package plan

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// namesPerKind bounds the further columns that a warning lists.
const namesPerKind = 5

// kindsFound are the kinds in the matrix of engines that the added files are of.
type kindsFound struct {
	// names has the columns of each kind, or its first file.
	names      map[engines.Kind][]string
	groupNames []GroupName
	// quirks are those of the last file.
	quirks       engines.Quirks
	dictionaries dictionaries
}

func (k *kindsFound) note(kind engines.Kind, name string) {
	if !slices.Contains(k.names[kind], name) {
		put(&k.names, kind, append(k.names[kind], name))
	}
}

func (k *kindsFound) noteFirst(kind engines.Kind, name string) {
	if k.names[kind] == nil {
		k.note(kind, name)
	}
}

func (k *kindsFound) sorted() []engines.Kind { return slices.Sorted(maps.Keys(k.names)) }

func (p *planner) noteKindsOfFile(k *kindsFound, a *Addition) {
	if quirks := p.quirksOf(&a.Facts); quirks != k.quirks || !k.dictionaries.begun {
		k.quirks = quirks
		k.dictionaries.note(k.quirks)
		for kind, name := range k.quirks.All() {
			if !kind.DependsOnTable() {
				k.note(kind, name)
			}
		}
	}
	for _, name := range p.placer.narrowFilters(&a.Facts) {
		k.note(engines.NarrowBloomFilter, name)
	}
	for tuple := range a.Tuples {
		for kind, field := range p.kindsOfPartition(tuple) {
			k.note(kind, field)
		}
	}
	if a.Copy == nil {
		for kind := range kindsOfPath(a.Path) {
			k.noteFirst(kind, a.Path)
		}
		if a.Vector != nil {
			k.noteFirst(engines.DeletionVector, a.Path)
		}
	}
}

func kindsOfPath(path string) iter.Seq[engines.Kind] {
	return func(yield func(engines.Kind) bool) {
		if !location.IsLocal(path) {
			if strings.ContainsAny(path, "?#") {
				yield(engines.QueryInPath)
			}
			return
		}
		if strings.Contains(path[len(location.Folder(path)):], ":") && !yield(engines.ColonInName) {
			return
		}
		if location.NeedsToStayBare(path) {
			yield(engines.BarePath)
		}
	}
}

// kindsOfPartition yields each kind with its partition field.
func (p *planner) kindsOfPartition(tuple []column.Value) iter.Seq2[engines.Kind, string] {
	return func(yield func(engines.Kind, string) bool) {
		for i, v := range tuple {
			var kind engines.Kind
			f := &p.shape.Spec.Fields[i]
			_, isTime := f.Transform.(iceberg.TimeTransform)
			_, isBucket := f.Transform.(iceberg.BucketTransform)
			switch {
			case v == nil:
			case isTime && v.Integer() < 0:
				kind = engines.TimeBeforeEpoch
			case f.IsIdentity() && f.Source.Type.Kind == column.UUID:
				kind = engines.UUIDPartition
			case isBucket && f.Source.Type.Kind == column.UUID:
				kind = engines.UUIDBucket
			}
			if kind != "" && !yield(kind, f.Name) {
				return
			}
		}
	}
}

var kindOfFormat = map[format.Kind]engines.Kind{format.ORC: engines.ORC, format.Avro: engines.Avro}

// noteKindsOfSchema is about all files with the schema of this one.
func (p *planner) noteKindsOfSchema(k *kindsFound, a *Addition) {
	schema := a.Facts.Schema
	if kind, found := kindOfFormat[a.Facts.Format]; found {
		k.note(kind, "")
	}
	for _, f := range p.shape.Spec.Fields {
		if a.Binding == nil || !f.IsIdentity() || a.Binding.Holds(f.SourceID) {
			continue
		}
		if f.Source.Required && f.Source.InitialDefault == nil {
			k.note(engines.RequiredFolderColumn, f.Column)
		}
		if f.Source.Type.Kind == column.Double {
			k.note(engines.DoubleFolderColumn, f.Column)
		}
	}
	for _, name := range p.placer.otherNamesOf(schema).columns {
		k.note(engines.OtherName, name)
	}
	inTable := p.placer.final.Match(schema)
	for _, t := range schema.Traits {
		f := inTable[t.Path.Field()]
		if f == nil || t.Kind.DependsOnTable() && f.Type.Kind != column.Long {
			continue
		}
		k.note(t.Kind, t.Path.String())
		if t.Kind == engines.Int96 && p.version >= 3 {
			k.note(engines.Int96InV3, t.Path.String())
		}
		if t.Group != "" && !schema.HasIDs {
			k.groupNames = append(k.groupNames, GroupName{List: t.Path.String(), Name: t.Group, elementID: f.Children[0].ID})
		}
	}
	for _, leaf := range schema.Leaves {
		if leaf.Unsigned32 && p.misreads.largeUnsigned[schema] {
			k.note(engines.LargeUnsigned, leaf.Path.String())
		}
		if f := inTable[leaf.Path.Field()]; f != nil && changesWidth(leaf.Path.Field().Type, f.Type) {
			k.note(engines.NarrowerInFile, leaf.Path.String())
		}
	}
}

// changesWidth reports whether a promotion makes Java hold the values in another class.
func changesWidth(from, to column.Type) bool {
	const digitsInLong = 18
	return from.Kind == column.Float && to.Kind == column.Double ||
		from.Kind == column.Decimal && from.Size <= digitsInLong && to.Size > digitsInLong
}

// warnOfKinds gives one warning for each kind with which an engine has trouble, and one for all that some engines were not run on.
func (p *planner) warnOfKinds(k *kindsFound) {
	vectorised, _ := vectorisation(p.shape.Properties)
	p.excuseDictionaries(k)
	untested := map[string][]string{}
	for _, kind := range k.sorted() {
		v, names := p.Options.Engines.Judge(kind, vectorised), k.names[kind]
		if v.Trouble != "" {
			text := kind.Subject(names[0]) + quoted(" (also %s)", names[1:]) + ": " + v.Trouble
			if v.Risk != "" {
				text += "; " + v.Risk
			}
			var cure finding.Cure
			if kind.IsSuspicion() {
				text += "; " + kind.Remedy()
			} else if !p.Options.ConvertFiles && p.needsCopy(kind) {
				text, cure = text+"; convert_files = true would register corrected copies", finding.Copying
			}
			p.heed(finding.Warn(finding.EngineLimit, "%s", text).CuredIf("", cure))
		} else if kind == engines.MayBeFarInt96 && p.Options.Engines == nil && !p.Options.ConvertFiles {
			p.plan.Notes = p.plan.Notes.With(finding.Warn(finding.ValuesUnchecked, "%s, which PyIceberg misreads; convert_files = true would read it, and copy the files that do",
				kind.Subject(names[0])).CuredIf("they have dates such as 9999-12-31, which PyIceberg misreads", finding.Copying))
		}
		if v.Untested != "" {
			untested[v.Untested] = append(untested[v.Untested], kind.Title()+quoted(" (%s)", names))
		}
	}
	var parts []string
	for _, names := range slices.Sorted(maps.Keys(untested)) {
		parts = append(parts, "with "+names+": "+strings.Join(untested[names], "; "))
	}
	if len(parts) > 0 {
		p.warn(finding.EngineUntested, "some engines have trouble with what these files hold, so check the results. Not tested %s", strings.Join(parts, ". Not tested "))
	}
}

// quoted puts some names into a format, and is "" if there are none.
func quoted(format string, names []string) string {
	var items []string
	for _, name := range names {
		if name != "" {
			items = append(items, strconv.Quote(name))
		}
	}
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf(format, strings.Join(finding.Abridge(items, namesPerKind), ", "))
}
