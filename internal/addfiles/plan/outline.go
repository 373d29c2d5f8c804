package plan

import (
	"regexp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
)

// outlineVerdict is about the ORC or Avro files of one schema.
type outlineVerdict struct {
	problem *finding.Finding
	// clashes is set if on_incompatible_schema decides what the problem means for the table.
	clashes bool
	// files counts them, and first is the path of the first.
	files int
	first string
}

type outlineKey struct {
	schema *format.Schema
	format format.Kind
}

// checkOutline stops an ORC or Avro file that plainly would be misread, be it checked or taken on trust.
func (pl *placer) checkOutline(f *inspect.File) *finding.Finding {
	key := outlineKey{f.Facts.Schema, f.Facts.Format}
	v := pl.outlines[key]
	if v == nil {
		v = &outlineVerdict{first: f.Path}
		v.problem, v.clashes = pl.judgeOutline(key.schema, key.format)
		pl.outlines[key] = v
		if v.clashes {
			pl.clashes = append(pl.clashes, v)
		}
	}
	v.files++
	return v.problem
}

// unreadableOutline looks at ignored columns too, since the reader does.
func unreadableOutline(outline *format.Schema, kind format.Kind) *finding.Finding {
	stored := outline.Stored()
	if path := stored.Unreadable(); path != nil {
		return finding.New(finding.UnsupportedType, "column %q is %s's %s, on which Iceberg's reader fails", path, kind, stored.Natives[path.Field()].Name)
	}
	return nil
}

var positional = regexp.MustCompile(`^_col\d+$`)

// unfitOutline finds what keeps an ORC or Avro file from shaping a table.
func unfitOutline(s *format.Schema, kind format.Kind) *finding.Finding {
	if s.Natives == nil {
		return nil
	}
	if !slices.ContainsFunc(s.Stored().Root.ChildNames(), func(name string) bool { return !positional.MatchString(name) }) {
		return finding.New(finding.UnsupportedType, "its columns have no names, only positions such as _col0, and Iceberg reads by name")
	}
	for path := range s.Root.Walk() {
		switch f := path.Field(); {
		case s.Natives[f].IsDisguised:
			return orIgnoring(path, finding.New(finding.UnsupportedType, "column %q is a timestamp that its writer stored as a number, which is all that Iceberg would read", path))
		case f.Type.Kind == column.Decimal && (f.Type.Size > column.MaxPrecision || f.Type.Scale > f.Type.Size), f.Type.Kind == column.Struct && len(f.Children) == 0:
			return orIgnoring(path, finding.New(finding.UnsupportedType, "column %q is %s's %s, which Iceberg does not have", path, kind, s.Natives[f].Name))
		}
	}
	return unreadableOutline(s, kind)
}

func (pl *placer) judgeOutline(outline *format.Schema, kind format.Kind) (problem *finding.Finding, clashes bool) {
	if problem := unreadableOutline(outline, kind); problem != nil {
		return problem, false
	}
	if path := pl.final.Misnamed(outline); path != nil {
		return finding.New(finding.FieldIDConflict, "column %q does not have the field id that the table gives it", path), false
	}
	if path := pl.final.Miscased(outline); path != nil {
		return finding.New(finding.SchemaIncompatible, "column %q differs only in case from the table's, so its values would read as null", path).
			About(evolve.CaseClash.Topic).CuredBy(evolve.CaseClash.Cure, "; case_sensitive = false would fix that"), false
	}
	if len(pl.final.Match(outline)) == 0 {
		return finding.New(finding.SchemaIncompatible, "none of its columns has the name of one in the table, so all its values would read as null"), false
	}
	filled := map[int]bool{}
	for _, field := range pl.shape.Spec.Fields {
		filled[field.SourceID] = filled[field.SourceID] || field.IsIdentity()
	}
	if reasons := pl.final.Clashes(outline, kind, filled); reasons != nil {
		return finding.New(finding.SchemaIncompatible, "%s", strings.Join(finding.Abridge(reasons, reasonsPerLine), "; ")), true
	}
	return nil, false
}

// warnOfSmallORC is for the files that the table has already, whose types no manifest records.
func (p *planner) warnOfSmallORC() {
	for _, c := range p.shape.Changes {
		if c.Action == evolve.Promote && c.From.Kind == column.Int && p.Options.Checks(format.ORC) && p.Metadata.CurrentSnapshot() != nil {
			p.warn(finding.EngineLimit, "column %q becomes long for good. If an ORC file in the table has it as tinyint or smallint, Iceberg's Java reader then fails on that file", c.Path)
		}
	}
}
