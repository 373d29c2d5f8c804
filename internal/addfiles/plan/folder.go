package plan

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// folder is the partition values that the source gives some files.
type folder struct {
	partition source.Partition
	// hive has those of partition, and those of the captured placeholders that count.
	captured, hive []location.HiveFolder
	keys           *hiveKeys
}

// hiveKeys are a folder's keys and which of them have a value. Equal ones are one pointer.
type hiveKeys struct {
	names  []string
	filled map[string]bool
}

func (k *hiveKeys) fills(key string) bool { return location.HasKey(k.filled, key) }

// folders unpacks partition values, once for files that come together.
type folders struct {
	rules       location.FolderRules
	latest      *folder
	bySignature map[string]*hiveKeys
	// keys are those of all the table's files, registered ones too, so that a file's fate does not depend on when it came.
	keys map[string]bool
	// hasOddValues is set if a value is no integer or date as a program prints it.
	hasOddValues bool
	// firstPlain is the first folder that was taken for a name in Base64.
	firstPlain string
}

// FolderRules say what the paths of a table's files mean. metadata is nil if the table is missing.
func (o Options) FolderRules(metadata table.Metadata) location.FolderRules {
	if o.IsDeclared() {
		return o.declaredRules(metadata)
	}
	rules := location.FolderRules{Ignored: !o.HivePartitioning, NullValues: o.NullPartitionValues, Keys: o.keysOfAliases(metadata), IsKey: o.knownKeys(metadata)}
	var names []string
	for _, term := range o.PartitionFields {
		if term.IsIdentity() {
			names = append(names, term.Column)
		}
	}
	if metadata != nil {
		names = slices.AppendSeq(names, identityFields(metadata))
	}
	if o.Router != nil {
		rules.Placeholders = o.Router.Captures(func(placeholder string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(rules.KeyFor(name), rules.KeyFor(placeholder)) })
		})
	}
	return rules
}

// keysOfAliases gives each name of a column with aliases the one that a partition field has, or else its key in column_aliases.
func (o Options) keysOfAliases(metadata table.Metadata) (keys map[string]string) {
	var fields []string
	if metadata != nil && len(o.Naming.Aliases) > 0 {
		fields = slices.Collect(identityFields(metadata))
	}
	for key, aliases := range o.Naming.Aliases {
		names := append([]string{key}, aliases...)
		if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(fields, name) }); i >= 0 {
			key = names[i]
		}
		for _, name := range names {
			if !strings.Contains(names[0], ".") && !slices.Contains(fields, name) {
				put(&keys, strings.ToLower(name), key)
			}
		}
	}
	return keys
}

// identityFields are those of earlier specs too, so that a placeholder keeps its meaning as a folder would.
func identityFields(metadata table.Metadata) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, spec := range metadata.PartitionSpecs() {
			for _, f := range spec.Fields() {
				if isIdentity(f) && !yield(f.Name) {
					return
				}
			}
		}
	}
}

func newFolders(rules location.FolderRules) folders {
	return folders{rules: rules, bySignature: map[string]*hiveKeys{}, keys: map[string]bool{}}
}

// of also takes note of the file's keys.
func (x *folders) of(f *inspect.File) *folder {
	var partition source.Partition
	if !x.rules.Ignored {
		partition = f.Partition
	}
	var captured []location.HiveFolder
	if x.rules.Placeholders != nil {
		captured = x.rules.Placeholders.In(f.Path)
	}
	if x.latest == nil || x.latest.partition != partition || !slices.Equal(x.latest.captured, captured) {
		values := partition.Values()
		if i := slices.IndexFunc(values, x.rules.IsPlain); i >= 0 && x.firstPlain == "" {
			x.firstPlain = values[i].Key + "=" + values[i].Value
		}
		hive := x.rules.Counted(f.Path, values)
		x.hasOddValues = x.hasOddValues || slices.ContainsFunc(hive, func(h location.HiveFolder) bool { return kindOf(h) >= paddedValue })
		x.latest = &folder{partition: partition, captured: captured, hive: hive, keys: x.keysOf(hive)}
	}
	return x.latest
}

func (x *folders) keysOf(hive []location.HiveFolder) *hiveKeys {
	var signature []byte
	for _, h := range hive {
		signature = strconv.AppendBool(strconv.AppendQuote(signature, h.Key), h.Null)
	}
	k := x.bySignature[string(signature)]
	if k == nil {
		k = &hiveKeys{filled: map[string]bool{}}
		for _, h := range hive {
			k.names = append(k.names, h.Key)
			k.filled[h.Key], x.keys[h.Key] = !h.Null, true
		}
		x.bySignature[string(signature)] = k
	}
	return k
}

// valueKinds is a set of what folder values can look like.
type valueKinds uint8

const (
	integerValue valueKinds = 1 << iota
	dateValue
	paddedValue
	otherValue
)

func kindOf(h location.HiveFolder) valueKinds {
	if h.Null {
		return 0
	}
	// "007" stays text, so that it and "7" remain different keys.
	switch n, err := strconv.ParseInt(h.Value, 10, 64); {
	case err != nil:
	case strconv.FormatInt(n, 10) == h.Value:
		return integerValue
	case h.Value[0] == '0':
		return paddedValue
	}
	if _, isDate := column.Of(column.Date).Parse(h.Value); isDate {
		return dateValue
	}
	return otherValue
}

// shaping yields the classes that a new table is made from.
func (p *planner) shaping(yield func(*class) bool) {
	for _, c := range p.classes.withMembers {
		if c.group.Verdict.Allowed() && !yield(c) {
			return
		}
	}
}

// folderKeys returns the keys of a new table's folders, in the order and the letter case that most of its files have them.
func (p *planner) folderKeys() []string {
	files, orders := map[string]int{}, map[string][]string{}
	for c := range p.shaping {
		order := strings.Join(c.keys.names, "/")
		files[order] += c.members.files
		orders[order] = c.keys.names
	}
	var keys []string
	for _, order := range slices.SortedFunc(maps.Keys(files), func(a, b string) int {
		return cmp.Or(cmp.Compare(files[b], files[a]), cmp.Compare(a, b))
	}) {
		for _, key := range orders[order] {
			// Two keys of one path are two, however alike.
			if i := location.MatchKey(key, keys); i < 0 || keys[i] != key && slices.Contains(orders[order], keys[i]) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// partitionTerms returns a new table's partition fields, and appends to root the columns that only folders have.
func (p *planner) partitionTerms(root *column.Field) []entry.Term {
	keys, terms := p.folderKeys(), p.Options.PartitionFields
	if terms == nil {
		for _, key := range keys {
			terms = append(terms, entry.Identity(p.columnNamed(root, key, keys)))
		}
	}
	for _, term := range terms {
		if !term.IsIdentity() || location.MatchKey(term.Column, keys) < 0 || root.Find(term.Column) != nil {
			continue
		}
		if i := slices.IndexFunc(root.Children, func(f *column.Field) bool { return strings.EqualFold(f.Name, term.Column) }); i >= 0 {
			p.refuse("the partition column %q differs only in case from %q; name only %[2]q in partition_fields", term.Column, root.Children[i].Name)
		}
		if p.target.IsPartitionName(term.Column) {
			p.refuse("the new column %q has the name of an earlier partition field, with which Spark could no longer load the table; "+
				"set partition_fields without it", term.Column)
		}
		root.Children = append(root.Children, &column.Field{ID: column.NoID, Name: term.Column, Type: p.folderType(term.Column)})
	}
	return terms
}

// columnNamed spells a folder's key as the files spell its column, or else as required_columns does.
func (p *planner) columnNamed(root *column.Field, key string, keys []string) string {
	for _, names := range [][]string{root.ChildNames(), p.required} {
		if i := location.MatchKey(key, names); i >= 0 && (names[i] == key || !slices.Contains(keys, names[i])) {
			return names[i]
		}
	}
	return key
}

// chosenType is the entry of partition_column_types for a column or its folder key, or else that of column_types.
func (o Options) chosenType(name string) (t column.Type, ok bool) {
	keys := slices.Collect(maps.Keys(o.FolderColumnTypes))
	if i := location.MatchKey(name, keys); i >= 0 {
		return o.FolderColumnTypes[keys[i]], true
	}
	t, ok = o.Naming.Types[name]
	return t, ok
}

func (p *planner) folderKinds(name string) (kinds valueKinds) {
	for c := range p.shaping {
		kinds |= c.members.values[strings.ToLower(name)]
	}
	return kinds
}

// folderType is the type of a column that exists only in folder names.
func (p *planner) folderType(name string) column.Type {
	if t, ok := p.Options.chosenType(name); ok {
		if t.NeedsV3() && p.version < MaxFormatVersion {
			p.refuse("partition_column_types makes %q a %s, which needs format_version = 3", name, t)
		}
		return t
	}
	switch p.folderKinds(name) {
	case integerValue:
		return column.Of(column.Long)
	case dateValue:
		return column.Of(column.Date)
	default:
		return column.Of(column.String)
	}
}
