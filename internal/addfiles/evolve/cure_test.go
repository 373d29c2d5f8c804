package evolve

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestACastIsSureOnlyIfEveryValueSurvives(t *testing.T) {
	for _, c := range [][3]string{
		{"long", "string", ""}, {"int", "double", ""}, {"date", "timestamp", ""}, {"long", "long", ""},
		{"timestamp_ns", "timestamp", "nanoseconds may be dropped"},
		{"long", "double", "each long fits the type double"},
		{"string", "long", "each string fits the type long"},
		{"timestamp", "date", "each timestamp fits the type date"},
	} {
		types := fields("a " + c[0] + ", b " + c[1]).Children
		check.Equal(t, c[0]+" to "+c[1], castCondition(types[0].Type, types[1].Type), c[2])
	}
}
