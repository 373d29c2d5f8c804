package audit

import (
	"context"
	"slices"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/convert"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// unrepeated are the flaws of a footer whose figures its copy does not repeat.
const unrepeated = format.SetAside | format.LooseBounds | format.SuspectBounds | format.WrongBounds | format.SuspectNullCount | format.WrongNullCount |
	format.MayBeJulian | format.Julian | format.MayBeWide

// viewOfCopy is a file's schema with the table's types. It is nil if no copy can be made of such a file.
func (s *shape) viewOfCopy(file *format.Schema) *format.Schema {
	if view, known := s.views.Load(file); known {
		return view.(*format.Schema)
	}
	var view *format.Schema
	if edits := map[*column.Field]format.Edit{}; file.Natives == nil && s.editForCopy(edits, file.Root, s.mapping) {
		view = file.Copied(edits)
	}
	stored, _ := s.views.LoadOrStore(file, view)
	return stored.(*format.Schema)
}

func (s *shape) editForCopy(edits map[*column.Field]format.Edit, parent *column.Field, level []iceberg.MappedField) bool {
	for _, f := range parent.Children {
		at := slices.IndexFunc(level, func(m iceberg.MappedField) bool { return m.FieldID != nil && slices.Contains(m.Names, f.Name) })
		switch {
		case f.Type.Kind == column.Unknown, at >= 0 && s.fields[*level[at].FieldID] == nil:
			edits[f] = format.Edit{Omitted: true}
		case at < 0:
		case f.Type.Nested():
			if !s.editForCopy(edits, f, level[at].Fields) {
				return false
			}
		case !f.Type.Ordered():
			return false
		default:
			if to := s.fields[*level[at].FieldID].Field().Type; f.Type.CastsTo(to) {
				edits[f] = format.Edit{Cast: &to, Fixed: &to}
			}
		}
	}
	return true
}

// evidenceOfCopy is what an original's footer says about its copies. It outlasts the next use of stats.
func (t *tableAudit) evidenceOfCopy(f *inspect.File, stats *inspect.StatsReader) (*evidence, error) {
	view := t.shape.viewOfCopy(f.Facts.Schema)
	if view == nil || f.Facts.Rows == 0 {
		e, _, err := t.evidenceOf(f, stats)
		if err == nil {
			e.detach()
			e.leaveOut(f.Vector.Count())
		}
		return e, err
	}
	footer, err := stats.Read(f)
	if err != nil {
		return nil, err
	}
	e := &evidence{path: f.Path, facts: f.Facts, folders: t.foldersOf(f)}
	e.facts.Schema = view
	t.shape.complete(e, footer)
	e.detach()
	for i := range e.columns {
		c, from, to := &e.columns[i], f.Facts.Schema.Leaves[i].Path.Field().Type, view.Leaves[i].Path.Field().Type
		switch {
		case c.Flaws.Has(unrepeated):
			*c = format.Column{Values: format.Missing, Nulls: format.Missing, NaNs: format.Missing}
		case c.Inexact || from != to && !from.PromotesTo(to):
			c.Min, c.Max = nil, nil
		}
	}
	e.leaveOut(f.Vector.Count())
	return e, nil
}

// leaveOut is for a file with deleted rows, whose footer says nothing exact about the others.
func (e *evidence) leaveOut(deleted int64) {
	e.deleted = deleted
	for i := 0; i < len(e.columns) && deleted > 0; i++ {
		e.columns[i] = format.Column{Values: format.Missing, Nulls: format.Missing, NaNs: format.Missing}
	}
}

// readAsCopied sums up the values that the copies of a file should have, if read_data is "always". The evidence may also be that of a file as it is.
func (t *tableAudit) readAsCopied(ctx context.Context, f *inspect.File, e *evidence) error {
	if t.ReadData != inspect.Always || len(e.columns) == 0 || e.deleted > 0 && !e.facts.Schema.IsCopy() {
		return nil
	}
	deletes := func(int64) bool { return false }
	if f.Vector != nil {
		v, problem := f.ReadVector(ctx, t.Stores, t.Redactor)
		if problem != nil {
			t.find(f.Path, FileUnreadable, "%s", problem.Cause)
			return ctx.Err()
		}
		deletes = v.Deletes
	}
	if !e.facts.Schema.IsCopy() {
		return t.readSource(ctx, f, e, t.leavesToRead(e, verdict{}), nil)
	}
	read, nulls, recipe := map[int]*readColumn{}, map[int]*int64{}, convert.NewRecipe(e.facts.Schema, f.Facts.Quirks)
	content, err := t.contentOf(ctx, f.Object())
	if err == nil {
		err = recipe.Visit(content, func(leaf int) func(column.Value) {
			if e.deleted > 0 && e.facts.Schema.Leaves[leaf].Repeated {
				// Its values do not say which rows they belong to.
				return func(column.Value) {}
			}
			read[leaf], nulls[leaf] = &readColumn{}, new(int64)
			row := int64(-1)
			sum, count := t.visitor(read[leaf], e.facts.Schema.Leaves[leaf].Path.Field(), nil), nulls[leaf]
			return func(v column.Value) {
				switch row++; {
				case deletes(row):
				case v == nil:
					*count++
				default:
					sum(v)
				}
			}
		})
	}
	switch problem := recipe.ProblemOf(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case problem != nil:
		t.find(f.Path, FileUnreadable, "%s", problem.Cause)
	case err != nil:
		t.find(f.Path, FileUnreadable, "%s", store.Problem(err, t.Redactor).Cause)
	default:
		e.read = read
		for leaf, count := range nulls {
			if c := &e.columns[leaf]; !e.facts.Schema.Leaves[leaf].Repeated {
				c.Values, c.Nulls = f.Rows(), *count
			}
		}
	}
	return nil
}
