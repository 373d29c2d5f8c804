package column

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
)

func field(name string, kind Kind, children ...*Field) *Field {
	return &Field{ID: NoID, Name: name, Type: Of(kind), Children: children}
}

func required(f *Field) *Field {
	f.Required = true
	return f
}

func nestedSample() *Field {
	root := NewRoot(
		required(field("at", Struct, required(field("zip", Int)), field("a.b", String))),
		field("tags", List, required(field(ElementName, Long))),
		field("attrs", Map, required(field(KeyName, Struct, field("k", Int))), field(ValueName, Date)),
		field("key", Boolean),
	)
	root.Number(0)
	return root
}

func TestFieldsAreNumberedALevelAtATime(t *testing.T) {
	root := nestedSample()
	const want = "1:at struct<5:zip int!, 6:a.b string>!, 2:tags list<7:long!>, 3:attrs map<8:struct<10:k int>, 9:date>, 4:key boolean"
	if got := strings.Join(root.Short(true), ", "); got != want || root.HighestID() != 10 {
		t.Errorf("got %s, up to %d", got, root.HighestID())
	}
}

func TestAPathKnowsWhereItLeads(t *testing.T) {
	type facts struct {
		id                                int
		repeated, inMapKey, alwaysPresent bool
	}
	root := nestedSample()
	for dotted, want := range map[string]facts{
		"at.zip": {5, false, false, true}, "at.a.b": {6, false, false, false}, "tags": {2, false, false, false},
		"tags.element": {7, true, false, false}, "attrs.key.k": {10, true, true, false},
		"attrs.value": {9, true, false, false}, "key": {4, false, false, false},
	} {
		p := root.Find(dotted)
		if got := (facts{p.Field().ID, p.Repeated(), p.InMapKey(), p.AlwaysPresent()}); got != want || !slices.Equal(p, root.FindID(want.id)) {
			t.Errorf("%s: got %+v, want %+v; its id leads to %q", dotted, got, want, root.FindID(want.id))
		}
	}
	for _, dotted := range []string{"", "zip", "AT", "at.a", "at.zip.x"} {
		if p := root.Find(dotted); p != nil {
			t.Errorf("%q finds %q", dotted, p)
		}
	}
}

func TestCopiesShareNothing(t *testing.T) {
	root := nestedSample()
	root.Clone().Find("at.zip").Field().Required = false
	if !root.Find("at.zip").Field().Required {
		t.Error("a change to a clone reached the original")
	}
	roomy := make(Path, 0, 4)
	if first, second := roomy.With(field("a", Int)), roomy.With(field("b", Int)); first.String() != "a" || second.String() != "b" {
		t.Errorf("two extensions of a path are %q and %q", first, second)
	}
}

func TestIcebergGoReadsEveryTypeAsItIsMeant(t *testing.T) {
	root := nestedSample()
	for kind := Boolean; kind < Struct; kind++ {
		f := field(`a "`+kindNames[kind]+`" <column>`, kind)
		switch kind {
		case Decimal:
			f.Type.Size, f.Type.Scale = 9, 2
		case Fixed:
			f.Type.Size = 3
		case Geometry:
			f.Type.CRS = DefaultCRS
		case Geography:
			f.Type.CRS, f.Type.Algorithm = "srid:4269", "karney"
		default:
		}
		root.Children = append(root.Children, f)
	}
	root.Number(root.HighestID())

	var parsed iceberg.Schema
	if err := json.Unmarshal([]byte(root.JSON()), &parsed); err != nil {
		t.Fatal(err)
	}
	if converted, err := root.ToIceberg(0, nil); err != nil || !converted.Equals(&parsed) {
		t.Errorf("the JSON reads as %s, but the conversion gives %s, %v", &parsed, converted, err)
	}
	if back, err := FromIceberg(&parsed); err != nil || back.JSON() != root.JSON() {
		t.Errorf("%s comes back as %s, %v", root.JSON(), back.JSON(), err)
	}
}

func TestAColumnKeepsItsDocAndDefaultsThroughIcebergGo(t *testing.T) {
	converted, err := NewRoot(&Field{ID: 1, Name: "a", Type: Of(String), Doc: "why", InitialDefault: "old", WriteDefault: "new"}).ToIceberg(0, nil)
	if err != nil {
		t.Fatal(err)
	}
	back, err := FromIceberg(converted)
	if f := back.Children[0]; err != nil || f.Doc != "why" || f.InitialDefault != "old" || f.WriteDefault != "new" {
		t.Errorf("got %+v, %v", f, err)
	}
}
