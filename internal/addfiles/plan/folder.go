package plan

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// folder is the Hive folders of one directory.
type folder struct {
	hive   []location.HiveFolder
	layout *layout
}

// layout is a folder's keys and which of them are null. Equal layouts are one value.
type layout struct {
	keys   []string
	filled map[string]bool
}

func (l *layout) fills(key string) bool { return l.filled[key] }

// folderIndex knows the folder of each new file.
type folderIndex struct {
	byFile []*folder
	// keys are those of all the table's files, registered ones too, so that a file's fate does not depend on when it came.
	keys map[string]bool
}

func (x folderIndex) of(file int) *folder { return x.byFile[file] }

func indexFolders(files []*File, hivePartitioning bool) folderIndex {
	x := folderIndex{byFile: make([]*folder, len(files)), keys: map[string]bool{}}
	if !slices.ContainsFunc(files, func(f *File) bool { return f.Standing == New }) {
		return x
	}
	layouts := map[string]*layout{}
	var last *folder
	lastPath := ""
	for i, f := range files {
		path := ""
		if hivePartitioning {
			path = location.Folder(f.Path[f.HiveFrom:])
		}
		if last == nil || path != lastPath {
			last, lastPath = x.newFolder(location.HiveFolders(path), layouts), path
		}
		if f.Standing == New {
			x.byFile[i] = last
		}
	}
	return x
}

func (x folderIndex) newFolder(hive []location.HiveFolder, layouts map[string]*layout) *folder {
	var signature strings.Builder
	for _, h := range hive {
		signature.WriteString(strconv.Quote(h.Key) + strconv.FormatBool(h.Null))
	}
	l := layouts[signature.String()]
	if l == nil {
		l = &layout{filled: map[string]bool{}}
		for _, h := range hive {
			l.keys, l.filled[h.Key], x.keys[h.Key] = append(l.keys, h.Key), !h.Null, true
		}
		layouts[signature.String()] = l
	}
	return &folder{hive: hive, layout: l}
}

// shaping yields the folders of the candidates that a new table is made from.
func (p *planner) shaping(yield func(*folder) bool) {
	for _, c := range p.candidates {
		if c.class != nil && c.class.group.Verdict.Allowed() && !yield(p.folders.of(c.index)) {
			return
		}
	}
}

// folderKeys returns the keys of a new table's folders, in the order that most of its files have them.
func (p *planner) folderKeys() []string {
	byLayout := map[*layout]int{}
	for f := range p.shaping {
		byLayout[f.layout]++
	}
	files, orders := map[string]int{}, map[string][]string{}
	for l, n := range byLayout {
		order := strings.Join(l.keys, "/")
		files[order], orders[order] = files[order]+n, l.keys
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
	integers, dates, values := true, true, false
	var last *folder
	for f := range p.shaping {
		if f == last {
			continue
		}
		last = f
		for _, h := range f.hive {
			if h.Key == key && !h.Null {
				// "007" stays text, so that it and "7" remain different keys.
				n, err := strconv.ParseInt(h.Value, 10, 64)
				_, isDate := column.Of(column.Date).Parse(h.Value)
				integers, dates, values = integers && err == nil && strconv.FormatInt(n, 10) == h.Value, dates && isDate, true
			}
		}
	}
	switch {
	case values && integers:
		return column.Of(column.Long)
	case values && dates:
		return column.Of(column.Date)
	}
	return column.Of(column.String)
}
