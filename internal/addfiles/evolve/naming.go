package evolve

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Naming is how the columns of files become those of a table. All paths are dotted.
type Naming struct {
	// Aliases has each column's other names, bare or as whole paths.
	Aliases     map[string][]string
	IgnoresCase bool
	Ignored     []string
	Types       map[string]column.Type
}

// IsSet reports whether any file may be seen otherwise than it is.
func (o *Naming) IsSet() bool { return len(o.Aliases)+len(o.Ignored)+len(o.Types) > 0 || o.IgnoresCase }

func (o *Naming) fold(name string) string {
	if o.IgnoresCase {
		return strings.ToLower(name)
	}
	return name
}

// Namer gives the fields of files the names and types that they are to have in one table. It is for one goroutine.
type Namer struct {
	Naming
	target *Target
	keys   []string
	// dotted are the names that have a dot of their own, so that it is no step in a path.
	dotted map[string]bool
	// spellings counts the files that spell each path's last name in each way.
	spellings map[string]map[string]int
	// inFiles has the paths as files spell them.
	inFiles map[string]bool
	// keyed remembers what byKey has found.
	keyed map[level]map[string]*column.Field
}

// NewNamer takes the schemas of the new files, each with its number of files.
func (t *Target) NewNamer(naming Naming, schemas map[*format.Schema]int) *Namer {
	n := &Namer{Naming: naming, target: t, keys: slices.Sorted(maps.Keys(naming.Aliases)), dotted: map[string]bool{}, spellings: map[string]map[string]int{}, inFiles: map[string]bool{}}
	n.keyed = map[level]map[string]*column.Field{}
	n.noteDots(t.table.Root)
	for s := range schemas {
		n.noteDots(s.Root)
	}
	for s, files := range schemas {
		n.countSpellings(s.Root, "", files)
		for path := range s.Root.Walk() {
			n.inFiles[path.String()] = true
		}
	}
	return n
}

func (n *Namer) noteDots(root *column.Field) {
	for path := range root.Walk() {
		if name := path.Field().Name; strings.Contains(name, ".") {
			n.dotted[n.fold(name)] = true
		}
	}
}

func (n *Namer) countSpellings(parent *column.Field, prefix string, files int) {
	for _, f := range parent.Children {
		name := n.keyBelow(parent, prefix, f.Name)
		path := n.fold(prefix + name)
		if n.spellings[path] == nil {
			n.spellings[path] = map[string]int{}
		}
		n.spellings[path][name] += files
		n.countSpellings(f, path+".", files)
	}
}

// keyBelow is keyOf for a child of parent. The parts of lists and maps have no other names.
func (n *Namer) keyBelow(parent *column.Field, prefix, name string) string {
	if parent.Type.Kind != column.Struct {
		return name
	}
	return n.keyOf(prefix, name)
}

// keyOfColumn also goes by the names that an engine has renamed a column from.
func (n *Namer) keyOfColumn(parent *column.Field, prefix string, c *column.Field) string {
	for _, name := range n.target.aliases[c.ID] {
		if key := n.keyBelow(parent, prefix, name); slices.ContainsFunc(n.keys, func(k string) bool { return n.fold(k) == prefix+n.fold(key) }) {
			return key
		}
	}
	return c.Name
}

// byKey has the children of a table's column by the folded keys of all their names. A present name comes before a former one.
func (n *Namer) byKey(parent *column.Field, prefix string) map[string]*column.Field {
	at := level{inOptions: prefix, column: parent}
	if children, known := n.keyed[at]; known {
		return children
	}
	children := map[string]*column.Field{}
	n.keyed[at] = children
	for _, c := range parent.Children {
		for _, name := range n.target.aliases[c.ID] {
			children[n.fold(n.keyBelow(parent, prefix, name))] = c
		}
	}
	for _, c := range parent.Children {
		children[n.fold(n.keyBelow(parent, prefix, c.Name))] = c
	}
	return children
}

// keyOf returns the name under which column_aliases has a field, or else its own. prefix is folded.
func (n *Namer) keyOf(prefix, name string) string {
	for _, key := range n.keys {
		if len(key) <= len(prefix) || n.fold(key[:len(prefix)]) != prefix {
			continue
		}
		own, folded := key[len(prefix):], n.fold(name)
		isAlias := func(alias string) bool { return n.fold(alias) == folded || n.fold(alias) == prefix+folded }
		if (!strings.Contains(own, ".") || n.dotted[n.fold(own)]) && (n.fold(own) == folded || slices.ContainsFunc(n.Aliases[key], isAlias)) {
			return own
		}
	}
	return name
}

// commonest is the spelling that most files have.
func (n *Namer) commonest(path, own string) string {
	counts := n.spellings[path]
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > counts[own] || counts[name] == counts[own] && name < own {
			own = name
		}
	}
	return own
}

// level is a parent's place: by its names in the options, which are folded, by those in the table, and by those in the file.
type level struct {
	inOptions, inTable, inFile string
	// column is nil if the table lacks the parent.
	column *column.Field
}

// View returns a file's schema as the table is to see it, and why no table can take that, if so.
func (n *Namer) View(file *format.Schema) (*format.Schema, *finding.Finding) {
	edits := map[*column.Field]format.Edit{}
	problem := n.edit(edits, file.Root, level{column: n.target.table.Root})
	if len(edits) == 0 || problem != nil {
		return file, problem
	}
	view := file.Edited(edits)
	if len(view.Root.Children) == 0 {
		return file, finding.New(finding.SchemaIncompatible, "ignore_columns leaves none of its columns")
	}
	return view, nil
}

func (n *Namer) edit(edits map[*column.Field]format.Edit, parent *column.Field, at level) (problem *finding.Finding) {
	var byName, byKey map[string]*column.Field
	if at.column != nil {
		byName, byKey = n.target.siblingsOf(at.column).byName, n.byKey(at.column, at.inOptions)
	}
	taken := map[string]string{}
	for _, f := range parent.Children {
		key := n.keyBelow(parent, at.inOptions, f.Name)
		name, inTable := f.Name, cmp.Or(byName[f.Name], byKey[n.fold(key)])
		switch {
		case inTable == nil:
			name = n.commonest(at.inOptions+n.fold(key), key)
		case byName[f.Name] == nil:
			name = inTable.Name
		}
		below := level{at.inOptions + n.fold(key), at.inTable + cmp.Or(inTable, &column.Field{Name: name}).Name, at.inFile + f.Name, inTable}
		if inTable == nil && slices.ContainsFunc(n.Ignored, func(path string) bool { return n.names(path, below) }) {
			edits[f] = format.Edit{Ignored: true}
			continue
		}
		if other, twice := taken[n.fold(below.inTable)]; twice && other != f.Name {
			return finding.New(finding.SchemaIncompatible, "it has both %q and %q, which are names of one column", at.inFile+other, below.inFile)
		}
		taken[n.fold(below.inTable)] = f.Name
		if edit := (format.Edit{Name: name, Fixed: n.typeAt(below)}); name != f.Name || edit.Fixed != nil {
			edits[f] = edit
		}
		if len(f.Children) > 0 {
			below.inOptions, below.inTable, below.inFile = below.inOptions+".", below.inTable+".", below.inFile+"."
			problem = cmp.Or(problem, n.edit(edits, f, below))
		}
	}
	return problem
}

// names reports whether a path in the options means a field.
func (n *Namer) names(path string, field level) bool {
	path = n.fold(path)
	return path == field.inOptions || path == n.fold(field.inTable) || path == n.fold(field.inFile)
}

func (n *Namer) typeAt(field level) *column.Type {
	first := ""
	for path := range n.Types {
		if n.names(path, field) && (first == "" || path < first) {
			first = path
		}
	}
	if first == "" {
		return nil
	}
	return new(n.Types[first])
}

// Objection is a column of the table that the options would have otherwise.
type Objection struct {
	Path column.Path
	// Twin is an earlier column of which this one is just another name. Type is one that this one cannot take.
	Twin      *column.Field
	Type      *column.Type
	IsIgnored bool
}

// Objections holds the options against the table's own columns.
func (n *Namer) Objections() []Objection { return n.object(nil, n.target.table.Root, nil, "") }

func (n *Namer) object(found []Objection, parent *column.Field, above column.Path, prefix string) []Objection {
	firsts := map[string]*column.Field{}
	for _, c := range parent.Children {
		// The column that has the name in the options is the one that stays.
		if key := n.keyOfColumn(parent, prefix, c); firsts[n.fold(key)] == nil || key == c.Name && n.Aliases[prefix+key] != nil {
			firsts[n.fold(key)] = c
		}
	}
	for _, c := range parent.Children {
		path, key := above.With(c), n.fold(n.keyOfColumn(parent, prefix, c))
		at := level{inOptions: prefix + key, inTable: path.String()}
		o := Objection{Path: path, IsIgnored: slices.ContainsFunc(n.Ignored, func(ignored string) bool { return n.names(ignored, at) })}
		if t := n.typeAt(at); t != nil && *t != c.Type && !c.Type.PromotesTo(*t) {
			o.Type = t
		}
		if firsts[key] != c {
			found = append(found, Objection{Path: path, Twin: firsts[key]})
			continue
		}
		if o.IsIgnored || o.Type != nil {
			found = append(found, o)
		}
		found = n.object(found, c, path, at.inOptions+".")
	}
	return found
}
