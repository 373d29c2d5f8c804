package plan

import (
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Copied is an amount of files that are copied.
type Copied struct {
	Files int64 `json:"files"`
	Rows  int64 `json:"rows"`
	// Bytes are those of the originals.
	Bytes int64 `json:"bytes"`
}

func (c Copied) plus(a *Addition) Copied {
	return Copied{c.Files + 1, c.Rows + a.Rows(), c.Bytes + a.Size}
}

func (p *planner) countCopy(a *Addition) {
	plan := p.plan
	plan.Copied = plan.Copied.plus(a)
	put(&plan.CopiedFor, a.Copy.Why, plan.CopiedFor[a.Copy.Why].plus(a))
	for _, path := range p.copyOf(p.nameOf(a.Facts.Schema).schema).untyped {
		if p.shape.Root.Find(path) == nil {
			p.warn(finding.ColumnUntyped, "column %q holds only nulls in every file, so the table does not get it until a file gives it a type, "+
				"or column_types does, as in: column_types = { %s = \"string\" }", path, finding.Key(path))
		}
	}
}

// Binder ties the schemas of the copies, once they are written, to the table. It is for one goroutine at a time.
type Binder struct{ pl *placer }

// NewBinder is for a plan that commits.
func (p *Plan) NewBinder() Binder {
	pl, _ := newPlacer(p.Shape, p.Evidence.Options)
	return Binder{pl}
}

// Bind fails if readers would not find each column of a copy, or would not take it as it is.
func (b Binder) Bind(s *format.Schema) (*entry.Binding, error) {
	if b.pl.bindings[s] == nil {
		inTable := b.pl.final.Match(s)
		for _, leaf := range s.Leaves {
			if t, f := leaf.Path.Field().Type, inTable[leaf.Path.Field()]; f == nil || t != f.Type && !t.PromotesTo(f.Type) {
				return nil, fmt.Errorf("its column %q, of the type %s, is none of the table's", leaf.Path, t)
			}
		}
	}
	return b.pl.bind(s), nil
}
