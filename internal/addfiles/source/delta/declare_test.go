package delta

import (
	"fmt"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func mapped(name, sparkType string, id int, more string) string {
	return field(name, sparkType, fmt.Sprintf(`%q:%d,%q:"col-%[2]d"%[4]s`, idKey, id, physicalNameKey, more))
}

func mapping(mode string, fields ...string) line {
	return columns(map[string]string{modeKey: mode, lastIDKey: "9"}, fields...)
}

func TestColumnMappingGivesIDsAndStoredNames(t *testing.T) {
	list := `{"type":"array","elementType":` + structOf(mapped("x", `"long"`, 3, "")) + `}`
	pairs := `{"type":"map","keyType":"string","valueType":{"type":"array","elementType":"long"}}`
	nested := `,"` + nestedIDsKey + `":{"col-4.key":5,"col-4.value":6,"col-4.value.element":7}`
	for mode, want := range map[string]string{
		"name": "k 1 col-1; l 2 col-2; l.element -1 element; l.element.x 3 col-3; m 4 col-4; m.key 5 key; m.value 6 value; m.value.element 7 element; 9 false",
		"id":   "k 1 col-1; l 2 col-2; l.element -1 element; l.element.x 3 col-3; m 4 col-4; m.key 5 key; m.value 6 value; m.value.element 7 element; 9 true",
		"none": "k -1 k; l -1 l; l.element -1 element; l.element.x -1 x; m -1 m; m.key -1 key; m.value -1 value; m.value.element -1 element; 0 false",
	} {
		declared := newLake(t, []line{features("columnMapping"), mapping(mode, mapped("k", `"long"`, 1, ""), mapped("l", list, 2, ""), mapped("m", pairs, 4, nested))}).read(latest).Declared()
		got := ""
		for path := range declared.Root.Walk() {
			got += fmt.Sprintf("%s %d %s; ", path, path.Field().ID, declared.StoredName(path.Field()))
		}
		check.Equal(t, mode, got+fmt.Sprint(declared.LastID, declared.ByID), want)
	}
}

func TestPartitionValuesGoByPhysicalName(t *testing.T) {
	table := mapping("name", mapped("renamed", `"long"`, 1, ""))
	table.MetaData.Partitions = []string{"renamed"}
	newLake(t, []line{features("columnMapping"), table, add("xy/a").in("col-1", new("7"))}).has(latest, "xy/a renamed=7")
}

func TestAMappingThatIsNotClearIsRefused(t *testing.T) {
	on, a := features("columnMapping"), mapped("a", `"long"`, 1, "")
	for cause, lines := range map[string][]line{
		"unknown mode":                  {on, mapping("position", a)},
		`column "b" has no id`:          {on, mapping("name", a, field("b", `"long"`, ""))},
		"no physical name of its own":   {on, mapping("name", a, mapped("b", `"long"`, 1, ""))},
		"which is another's":            {on, mapping("id", a, mapped("s", structOf(a), 2, ""))},
		"does not allow column mapping": {features(), mapping("name", a)},
	} {
		newLake(t, lines).has(latest, "refused: "+cause)
	}
}
