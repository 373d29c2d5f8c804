package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// From returns the options for a table that has an origin, which may be nil. What that declares takes the place of the defaults.
func (o Options) From(origin *source.Origin) Options {
	if o.Origin = origin; !o.IsDeclared() {
		return o
	}
	if o.Formats == nil {
		o.Formats = []format.Kind{format.ORC, format.Avro}
	}
	if o.PartitionFields == nil {
		o.PartitionFields, o.followsPartitioning = []entry.Term{}, true
		for _, name := range origin.Declared.Partitioning {
			o.PartitionFields = append(o.PartitionFields, entry.Identity(name))
		}
	}
	return o
}

// IsDeclared reports whether the source gives the table its columns and its files their partition values.
func (o Options) IsDeclared() bool { return o.Origin != nil && o.Origin.Declared != nil }

// declaredIn is nil if the table is missing, or cannot follow its source. The plan then refuses it.
func (o Options) declaredIn(metadata table.Metadata) *evolve.Declared {
	if metadata == nil {
		return nil
	}
	existing, err := evolve.TableOf(metadata)
	if err != nil {
		return nil
	}
	declared, _ := evolve.Declare(evolve.Declaring{Declaration: o.Origin.Declared, Existing: existing, Naming: o.Naming})
	return declared
}

// declaredRules lead the name of each partition column to that of its partition field, which keeps its name when the column is renamed.
func (o Options) declaredRules(metadata table.Metadata) location.FolderRules {
	rules := location.FolderRules{Keys: map[string]string{}, NullValues: o.NullPartitionValues}
	if len(o.Origin.Declared.Partitioning) == 0 {
		return rules
	}
	declared := o.declaredIn(metadata)
	if declared == nil {
		return rules
	}
	specs := slices.Clone(metadata.PartitionSpecs())
	for _, spec := range append(specs, metadata.PartitionSpec()) {
		for _, f := range spec.Fields() {
			for i, c := range declared.Partitioning {
				if isIdentity(f) && f.SourceID() == c.ID {
					rules.Keys[strings.ToLower(o.Origin.Declared.Partitioning[i])] = f.Name
				}
			}
		}
	}
	return rules
}

// repartitionsDeclared is Repartitions for a table whose source declares its columns.
func (o Options) repartitionsDeclared(metadata table.Metadata) bool {
	declared := o.declaredIn(metadata)
	if declared == nil {
		return false
	}
	_, changed, err := entry.Respec(declared.Table.Root, o.PartitionFields, metadata)
	return changed || err != nil
}

// Rereads says which registered files of a table have to be added again for the columns that its source declares now.
func (o Options) Rereads(metadata table.Metadata) follow.Reread {
	if !o.IsDeclared() {
		return follow.Reread{}
	}
	declared := o.declaredIn(metadata)
	if declared == nil {
		return follow.Reread{}
	}
	return follow.Reread{Column: cmp.Or(declared.Reassigned, declared.Returning), All: declared.Reassigned != ""}
}

// Moves returns the test of diff.Input.IsMoved, or nil. A metastore can give a folder other partition values without touching a file.
// The test is for one goroutine.
func (o Options) Moves(metadata table.Metadata) func(*source.File, *history.File) bool {
	if !o.IsDeclared() || len(o.Origin.Declared.Partitioning) == 0 || metadata == nil {
		return nil
	}
	root, err := column.FromIceberg(metadata.CurrentSchema())
	if err != nil {
		return nil
	}
	spec, err := entry.SpecOf(root, metadata.PartitionSpec())
	if err != nil {
		return nil
	}
	type pair struct {
		given  source.Partition
		stored string
	}
	var (
		rules, types = o.declaredRules(metadata), spec.Types()
		last         pair
		isMoved      bool
	)
	return func(f *source.File, e *history.File) bool {
		if e.SpecID() != spec.ID {
			return false
		}
		if next := (pair{f.Partition, e.Partition}); next != last {
			last, isMoved = next, differs(spec.ReadFolders(rules.Counted(f.Path, f.Partition.Values())), types, e.Partition)
		}
		return isMoved
	}
}

func differs(given *entry.FolderValues, types []column.Type, stored string) bool {
	tuple, ok := manifest.TupleOf([]byte(stored), types)
	if !ok || given.Problem != nil {
		return ok
	}
	for i := range tuple {
		if v, isGiven := given.Given(i); isGiven && (tuple[i] != nil || !given.From(i).MayBeNull()) {
			tuple[i] = v
		}
	}
	return string(manifest.AppendPartitionKey(nil, types, tuple)) != stored
}
