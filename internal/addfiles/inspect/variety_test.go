package inspect

import (
	"errors"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

func TestOnlyDistinctSchemasCountTowardsTheLimits(t *testing.T) {
	for fields, fit := range map[int]int{1: MaxSchemas, 1000: MaxSchemaFields / 1000} {
		v, first := &variety{seen: map[*format.Schema]bool{}}, &format.Schema{Nodes: fields + 1}
		for range fit - 1 {
			if err := errors.Join(v.add(first), v.add(nil), v.add(&format.Schema{Nodes: fields + 1})); err != nil {
				t.Fatalf("%d schemas of %d fields: %v", len(v.seen), fields, err)
			}
		}
		if err := v.add(&format.Schema{Nodes: fields + 1}); !errors.Is(err, ErrTooVaried) {
			t.Errorf("one more than %d schemas of %d fields: got %v", fit, fields, err)
		}
	}
}
