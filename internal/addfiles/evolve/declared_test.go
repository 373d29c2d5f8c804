package evolve

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// declaration reads "1:name=stored long!, ...", in which the id, the stored name and the mark of a required column may be left out.
func declaration(columns string) *source.Declaration {
	d := &source.Declaration{Root: column.NewRoot(), StoredNames: map[*column.Field]string{}}
	for text := range strings.SplitSeq(columns, ", ") {
		name, kind, _ := strings.Cut(text, " ")
		f := &column.Field{ID: column.NoID, Required: strings.HasSuffix(kind, "!")}
		if name[1:min(2, len(name))] == ":" {
			f.ID, name = int(name[0]-'0'), name[2:]
			d.LastID = max(d.LastID, f.ID)
		}
		var stored string
		if f.Name, stored, _ = strings.Cut(name, "="); stored != "" {
			d.StoredNames[f] = stored
		}
		if kind == "list" {
			f.Type, f.Children = column.Of(column.List), []*column.Field{{ID: column.NoID, Name: column.ElementName, Type: column.Of(column.Int)}}
		} else {
			f.Type, _ = column.ParseType(strings.TrimSuffix(kind, "!"))
		}
		d.Root.Children = append(d.Root.Children, f)
	}
	return d
}

// stored is the table as a catalog would have it after the commit.
func stored(d *Declared) *Table {
	t := d.Table
	t.Given, t.IsDeclared = d.Given, false
	return &t
}

func namesIn(mapping string) string {
	return strings.NewReplacer(`{"names":[`, "", `],"field-id"`, "", `"`, "", "}", "", `,"fields":`, "").Replace(mapping)
}

func TestATableFollowsWhatItsSourceDeclares(t *testing.T) {
	for name, c := range map[string]struct {
		versions                           []string
		columns, changes, mapping, refusal string
	}{
		"a source's ids are kept, and only the names in files are mapped": {
			versions: []string{"2:a=x long!, 5:b=y string"}, columns: "2:a long!, 5:b string", mapping: "[x:2,y:5]",
		},
		"ids of our own lie far from the source's": {
			versions: []string{"1:a=x list", "1:a=x list, 2:b=y int"}, columns: "1:a list<1000000:int>, 2:b int", changes: "add optional b int",
		},
		"two columns swap their names": {
			versions: []string{"1:a=a int, 2:b=b int", "1:b=a int, 2:a=b int"}, columns: "1:b int, 2:a int", changes: "rename b to a; rename a to b", mapping: "[a:1,b:2]",
		},
		"a dropped name that is added again is another column": {
			versions: []string{"1:k=k int, 2:a=a int", "1:k=k int, 3:a=z string"}, columns: "1:k int, 3:a string", changes: "add optional a string; drop a", mapping: "[k:1,a:2,z:3]",
		},
		"a restored column is the one that it was": {
			versions: []string{"1:k=k int, 2:a=x int", "1:k=k int", "1:k=k int, 2:a=x int"}, columns: "1:k int, 2:a int", changes: "add optional a int",
		},
		"a source that starts to number its columns leaves ours as they are": {
			versions: []string{"a int, b int", "2:c=a int, 1:b=b int"}, columns: "1:c int, 2:b int", changes: "rename a to c", mapping: "[a:1,b:2]",
		},
		"a table that was made anew keeps the columns that have the same id and name": {
			versions: []string{"1:a=x int, 2:b=y int", "1:a=p int, 2:c=q int"}, columns: "1:a int, 1000000:c int", changes: "drop b; add optional c int", mapping: "[x,p:1,y:2,q:1000000]",
		},
		"without ids, a name that comes back takes its place in the mapping": {
			versions: []string{"k int, a int", "k int", "k int, A int"}, columns: "1:k int, 3:A int", changes: "add optional A int", mapping: "[k:1,a,A:3]",
		},
		"types widen, nulls are allowed, and nothing gets narrower": {
			versions: []string{"a int!, b long", "a long, b int!"}, columns: "1:a long, 2:b long", changes: "promote a int to long; relax a to optional",
		},
		"columns move": {
			versions: []string{"a int, b int", "b int, a int"}, columns: "2:b int, 1:a int", changes: "move a and other columns into the source's order",
		},
		"Iceberg cannot follow an int that becomes a double": {
			versions: []string{"a int", "a double"}, refusal: `column "a" is double in its source and int in the table`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				in  Declaring
				got *Declared
				why *finding.Finding
			)
			for _, version := range c.versions {
				in.Declaration = declaration(version)
				if got, why = Declare(in); why != nil {
					check.Contains(t, why.Cause, c.refusal)
					return
				}
				in.Existing = stored(got)
			}
			check.Equal(t, "the columns", strings.Join(got.Table.Root.Short(true), ", "), c.columns)
			check.Equal(t, "the changes", strings.Join(finding.Texts(got.Changes), "; "), c.changes)
			if c.mapping != "" {
				check.Equal(t, "the mapping", namesIn(got.Table.Mapping), c.mapping)
			}
			again, _ := Declare(in)
			check.Equal(t, "the changes of a second plan", len(again.Changes), 0)
			check.Equal(t, "its mapping", again.Table.Mapping, got.Table.Mapping)
		})
	}
}

func TestOnlyAColumnThatTheSourceGaveIsDropped(t *testing.T) {
	first, _ := Declare(Declaring{Declaration: declaration("a int, b int, own int!")})
	table := stored(first)
	table.Given = IDsOf([]int{1, 2})
	alone, _ := Declare(Declaring{Declaration: declaration("a int"), Existing: table})
	check.Equal(t, "the changes", finding.Texts(alone.Changes), []string{"drop b", "relax own to optional"})
	shared, _ := Declare(Declaring{Declaration: declaration("b int"), Existing: table, IsShared: true})
	check.Equal(t, "the columns of a shared table", shared.Table.Root.ChildNames(), []string{"a", "b", "own"})
	_, why := Declare(Declaring{Declaration: declaration("1:a=a int, 7:own=x int"), Existing: table})
	check.Contains(t, why.Cause, `"own", and the table has another of that name`)
}

func TestIDsHoldExactlyTheirMembers(t *testing.T) {
	ids := IDsOf([]int{7, 1, 3, 2, 9, 10})
	check.Equal(t, "the text", ids, "1-3,7,9-10")
	for id, has := range []bool{1: true, 2: true, 3: true, 7: true, 9: true, 10: true, 11: false} {
		check.Equal(t, "a member", ids.Has(id), has)
	}
}

func TestAFileIsReadByNameOnlyIfItsNamesAreTheSources(t *testing.T) {
	in := declaration("1:a=x int, 2:b=y int")
	in.ByID = true
	declared, _ := Declare(Declaring{Declaration: in})
	for columns, cause := range map[string]string{"1:x int, 2:y int": "", "1:y int, 2:x int": `column "a" as "y"`, "1:x int, 2:q int": `column "b" as "q"`} {
		file := &format.Schema{Root: declaration(columns).Root, HasIDs: true}
		view, problem := declared.View(file, nil)
		check.Equal(t, "the problem in place", problem == nil, true)
		if problem = declared.NeedsItsIDs(view); cause == "" {
			check.Equal(t, "the problem of a copy", problem == nil, true)
		} else {
			check.Contains(t, problem.Cause, cause)
		}
	}
}

func TestASharedTablesColumnIsNotRenamed(t *testing.T) {
	first, _ := Declare(Declaring{Declaration: declaration("1:a=x int")})
	_, why := Declare(Declaring{Declaration: declaration("1:b=x int"), Existing: stored(first), IsShared: true})
	check.Contains(t, why.Cause, "another source feeds the table too")
}

func TestColumnsAreNumberedAsTheSourceWould(t *testing.T) {
	in := declaration("s int, z list")
	in.MayNumber = true
	in.Root.Children[0].Type, in.Root.Children[0].Children = column.Of(column.Struct), declaration("x int, y int").Root.Children
	declared, _ := Declare(Declaring{Declaration: in})
	check.Equal(t, "the columns", strings.Join(declared.Table.Root.Short(true), ", "), "1:s struct<2:x int, 3:y int>, 4:z list<5:int>")

	file := declaration("s int, z list").Root
	file.Children[0].Type, file.Children[0].Children = column.Of(column.Struct), declaration("dropped int").Root.Children
	_, problem := declared.View(&format.Schema{Root: file}, nil)
	check.Contains(t, problem.Cause, `"s" has none of the fields`)
}
