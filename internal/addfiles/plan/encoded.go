package plan

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// A folder such as tag= is a key with an empty value, and one such as q83vEjRWeJA= is not. Their names alone do not tell them apart,
// so a folder that may be Base64 has a key only if something else shows it: the options, the table, or for a new table its files.

// knownKeys is location.FolderRules.IsKey by the options and the table, which may be nil.
func (o Options) knownKeys(metadata table.Metadata) func(string) bool {
	known := sync.OnceValue(func() map[string]bool {
		names := slices.Concat(slices.Collect(maps.Keys(o.FolderColumnTypes)), slices.Collect(maps.Keys(o.Naming.Types)),
			slices.Collect(maps.Keys(o.Naming.Aliases)), o.Evolution.RequiredColumns)
		for _, term := range o.PartitionFields {
			names = append(names, term.Column)
		}
		if metadata != nil {
			for _, spec := range metadata.PartitionSpecs() {
				for _, f := range spec.Fields() {
					names = append(names, f.Name)
				}
			}
			for _, f := range metadata.CurrentSchema().Fields() {
				names = append(names, f.Name)
			}
		}
		lower := map[string]bool{}
		for _, name := range names {
			lower[strings.ToLower(name)] = true
		}
		return lower
	})
	return func(key string) bool { return known()[key] }
}

// learntKeys is nil if they are still to be learnt.
func (in *Input) learntKeys() map[string]bool {
	if in.LearntKeys == nil {
		return nil
	}
	keys := map[string]bool{}
	for _, key := range in.LearntKeys(in.Table) {
		keys[key] = true
	}
	return keys
}

// folderRules add the keys that an earlier round has found.
func (l lessons) folderRules(in Input) location.FolderRules {
	rules := in.Options.FolderRules(in.Metadata)
	if isKnown := rules.IsKey; isKnown != nil && l.keys != nil {
		rules.IsKey = func(key string) bool { return l.keys[key] || isKnown(key) }
	}
	return rules
}

// learnKeys reports whether the files of a new table show that folders have a key which were taken for plain ones.
// They do if another folder gives the key a value, if a file has such a column, or if every file lies in such a folder.
func (p *planner) learnKeys(l *lessons) (again bool, err error) {
	if p.Metadata != nil || p.folders.firstPlain == "" || l.keys != nil {
		return false, nil
	}
	shown, schemas := map[string]bool{}, map[*format.Schema]bool{}
	for key := range p.folders.keys {
		shown[strings.ToLower(key)] = true
	}
	for key := range p.classes.byKey {
		schemas[key.schema] = true
	}
	for schema := range schemas {
		for _, c := range schema.Root.Children {
			shown[strings.ToLower(c.Name)] = true
		}
	}
	var inAll []string
	isFirst := true
	err = p.Files.Each(func(f *inspect.File) error {
		var inThis []string
		for _, h := range f.Partition.Values() {
			key := strings.ToLower(p.folders.rules.KeyFor(h.Key))
			switch {
			case !p.folders.rules.IsPlain(h):
			case shown[key]:
				put(&l.keys, key, true)
			case !h.IsLikelyBase64() && (isFirst || slices.Contains(inAll, key)):
				inThis = append(inThis, key)
			}
		}
		if hasSchema(f) {
			inAll, isFirst = inThis, false
		}
		return p.space.Stopped()
	})
	for _, key := range inAll {
		put(&l.keys, key, true)
	}
	return l.keys != nil, err
}

// warnOfPlainFolders is for a new table, whose partitioning can still be chosen.
func (p *planner) warnOfPlainFolders() {
	if p.Metadata == nil && p.Options.PartitionFields == nil && p.folders.firstPlain != "" {
		p.warn(finding.FolderKeyUnused, "folders such as %s are taken for names in Base64, and give no partition. "+
			"If one is a key with an empty value, name that key in partition_fields before you apply", p.folders.firstPlain)
	}
}
