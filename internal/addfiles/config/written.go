package config

import (
	"maps"
	"reflect"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Written has the arguments that a cure may have to add to.
func (a *Arguments) Written() finding.Cure {
	written, overrides := a.written(), map[string]any{}
	for table, options := range a.Overrides {
		overrides[table] = options.written()
	}
	written["overrides"], written["exclude"] = overrides, a.Exclude
	return finding.CureOf(written)
}

// written has the options that are set, by their names.
func (o Options) written() map[string]any {
	written := map[string]any{}
	for field, value := range reflect.ValueOf(o).Fields() {
		if !value.IsNil() {
			written[field.Tag.Get("tfsdk")] = value.Interface()
		}
	}
	return written
}

// emptyOverrides are what a misspelt name leaves, since Terraform drops an attribute that it does not know from such an object.
func (a *Arguments) emptyOverrides() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.Overrides)), func(table string) bool { return len(a.Overrides[table].written()) > 0 })
}
