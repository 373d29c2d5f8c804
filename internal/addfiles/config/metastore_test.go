package config

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func fromHive() Arguments {
	return Arguments{Table: "ice.{t}", Metastore: &Metastore{Type: "Hive", URI: new("thrift://a:1,thrift://b"), TablePattern: "sales.{t}"}}
}

func TestAMetastoreThatCannotWorkIsRejected(t *testing.T) {
	for says, spoil := range map[string]func(*Arguments){
		"path_pattern: ":               func(a *Arguments) { a.PathPattern = new("/lake/**") },
		"files: ":                      func(a *Arguments) { a.Files = []string{} },
		"write one of hive, glue":      func(a *Arguments) { a.Metastore.Type = "unity" },
		"needs its address":            func(a *Arguments) { a.Metastore.URI = nil },
		"holds a user or a password":   func(a *Arguments) { a.Metastore.URI = new("thrift://me:secret@a") },
		"must start with https://":     func(a *Arguments) { a.Metastore.Type = "glue" },
		"has no such id":               func(a *Arguments) { a.Metastore.CatalogID = new("1") },
		"with one dot between them":    func(a *Arguments) { a.Metastore.TablePattern = "{t}" },
		"{t} is used twice":            func(a *Arguments) { a.Metastore.TablePattern = "{t}.{t}" },
		"table_pattern never captures": func(a *Arguments) { a.Table = "{db}.{t}" },
		"write an absolute location":   func(a *Arguments) { a.RemoveFiles = []string{"*.tmp", "/lake/a/", "**/tmp/**"} },
	} {
		args := fromHive()
		spoil(&args)
		_, err := args.Spec()
		check.Contains(t, fmt.Sprint(err), says)
	}
}

func TestEachMetastoreAndPatternHasAFingerprintOfItsOwn(t *testing.T) {
	patternOf := func(change func(*Metastore)) uint64 {
		args := fromHive()
		change(args.Metastore)
		spec, err := args.Spec()
		if err != nil {
			t.Fatal(err)
		}
		return spec.Fingerprint.Pattern
	}
	// Tables have stored this value.
	const stored uint64 = 2047166047748684215
	check.Equal(t, "the fingerprint", patternOf(func(m *Metastore) { m.Type, m.TablePattern = "hive", " SALES.{t}" }), stored)
	if patternOf(func(m *Metastore) { m.URI = new("thrift://c") }) == stored || patternOf(func(m *Metastore) { m.TablePattern = "hr.{t}" }) == stored {
		t.Error("another source has the same fingerprint")
	}
}

func TestAMetastoreIsReachedThroughTheLakesPropertiesOrElseTheCatalogs(t *testing.T) {
	type properties = map[string]string
	glue := catalog.Address{Type: catalog.Glue, Properties: properties{"glue.region": "a", "glue.id": "1"}}
	hive := catalog.Address{Type: catalog.Hive, URI: "thrift://h", Properties: properties{"ugi": "me"}}
	lake := properties{"glue.region": "b"}
	for _, c := range []struct {
		settings Settings
		source   MetastoreAddress
		want     string
	}{
		{Settings{Catalog: glue}, MetastoreAddress{Type: "glue"}, "map[glue.endpoint: glue.id:1 glue.region:a] true"},
		{Settings{Catalog: glue}, MetastoreAddress{Type: "glue", CatalogID: "2"}, "map[glue.endpoint: glue.id:2 glue.region:a] false"},
		{Settings{Catalog: glue, Lake: lake}, MetastoreAddress{Type: "glue", URI: "https://g"}, "map[glue.endpoint:https://g glue.id: glue.region:b] false"},
		{Settings{Catalog: hive, Lake: lake}, MetastoreAddress{Type: "hive", URI: "thrift://g,thrift://h:9083"}, "map[glue.region:b ugi:me] true"},
		{Settings{Catalog: hive, Lake: lake}, MetastoreAddress{Type: "hive", URI: "thrift://g"}, "map[glue.region:b] false"},
	} {
		address := c.settings.Reach(c.source)
		check.Equal(t, "the properties, and whether it is the catalog", fmt.Sprint(address.Properties, address.SameMetastore(c.settings.Catalog)), c.want)
	}
}
