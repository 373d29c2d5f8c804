package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// folder is the partition values that the source gives some files.
type folder struct {
	partition source.Partition
	hive      []location.HiveFolder
	keys      *hiveKeys
}

// hiveKeys are a folder's keys and which of them have a value. Equal ones are one pointer.
type hiveKeys struct {
	names  []string
	filled map[string]bool
}

func (k *hiveKeys) fills(key string) bool { return k.filled[key] }

// folders unpacks partition values, once for files that come together.
type folders struct {
	enabled     bool
	latest      *folder
	bySignature map[string]*hiveKeys
	// keys are those of all the table's files, registered ones too, so that a file's fate does not depend on when it came.
	keys map[string]bool
}

func newFolders(hivePartitioning bool) folders {
	return folders{enabled: hivePartitioning, bySignature: map[string]*hiveKeys{}, keys: map[string]bool{}}
}

// of also takes note of the file's keys.
func (x *folders) of(f *inspect.File) *folder {
	var partition source.Partition
	if x.enabled {
		partition = f.Partition
	}
	if x.latest == nil || x.latest.partition != partition {
		hive := partition.Values()
		x.latest = &folder{partition: partition, hive: hive, keys: x.keysOf(hive)}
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
	otherValue
)

func kindOf(h location.HiveFolder) valueKinds {
	if h.Null {
		return 0
	}
	// "007" stays text, so that it and "7" remain different keys.
	if n, err := strconv.ParseInt(h.Value, 10, 64); err == nil && strconv.FormatInt(n, 10) == h.Value {
		return integerValue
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

// folderKeys returns the keys of a new table's folders, in the order that most of its files have them.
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
			if !slices.Contains(keys, key) {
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
			terms = append(terms, entry.Identity(key))
		}
	}
	for _, term := range terms {
		if !term.IsIdentity() || !slices.Contains(keys, term.Column) || root.Find(term.Column) != nil {
			continue
		}
		if i := slices.IndexFunc(root.Children, func(f *column.Field) bool { return strings.EqualFold(f.Name, term.Column) }); i >= 0 {
			p.refuse("the folder key %q differs only in case from %q; rename one, or set partition_fields without it", term.Column, root.Children[i].Name)
		}
		root.Children = append(root.Children, &column.Field{ID: column.NoID, Name: term.Column, Type: p.folderType(term.Column)})
	}
	return terms
}

// folderType is the type of a column that exists only in folder names.
func (p *planner) folderType(key string) column.Type {
	if t, ok := p.Options.FolderColumnTypes[key]; ok {
		if t.NeedsV3() && p.version < MaxFormatVersion {
			p.refuse("partition_column_types makes %q a %s, which needs format_version = 3", key, t)
		}
		return t
	}
	var kinds valueKinds
	for c := range p.shaping {
		kinds |= c.members.values[key]
	}
	switch kinds {
	case integerValue:
		return column.Of(column.Long)
	case dateValue:
		return column.Of(column.Date)
	default:
		return column.Of(column.String)
	}
}
