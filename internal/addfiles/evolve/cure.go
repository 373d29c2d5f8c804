package evolve

import (
	"cmp"
	"fmt"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// CaseClash is the advice on two names that differ only in case.
var CaseClash = finding.Advice{Topic: "Column names that differ only in case", Cure: finding.Set("case_sensitive", false)}

const pandasIndex = "__index_level_"

// Unwanted is the condition for leaving a column out.
const Unwanted = "you do not need that column"

// typeClash has no cure if no cast can make one type of the two.
func (m *merger) typeClash(path column.Path, inFile column.Type) finding.Advice {
	advice, inTable := finding.Advice{Topic: "A column has different types in different files"}, path.Field()
	to, ok := column.Common(inFile, inTable.Type)
	if existing := m.byID[inTable.ID]; existing != nil && !existing.Type.PromotesTo(to) {
		to, ok = existing.Type, inFile.CastsTo(existing.Type)
	}
	switch {
	case strings.HasPrefix(path.String(), pandasIndex) && m.byID[inTable.ID] == nil:
		advice.Cure, advice.If = finding.Ignoring(path.String()), Unwanted
	case !ok || m.group.Schema.Natives != nil:
	case inFile.Kind == column.Unknown || inTable.Type.Kind == column.Unknown:
		advice.Cure = finding.Copying
	default:
		advice.Cure = finding.Typing(path.String(), to.String()).And(finding.Copying)
		advice.If = cmp.Or(castCondition(inFile, to), castCondition(inTable.Type, to))
	}
	return advice
}

// castCondition is "" if every value survives the cast.
func castCondition(from, to column.Type) string {
	switch {
	case from != from.InMicros() && to.Is(column.Timestamp, column.TimestampTz):
		return "nanoseconds may be dropped"
	case from == to, from.PromotesTo(to), to.Is(column.String, column.Binary), from.Kind == column.Boolean,
		from.IsMoment() && to.IsTimestamp(), from.Kind == column.Int && to.Kind == column.Double:
		return ""
	case to.Kind == column.Decimal && from.Is(column.Int, column.Long, column.Decimal):
		if common, _ := column.Common(from, to); common == to && to.Size < column.MaxPrecision {
			return ""
		}
	}
	return fmt.Sprintf("each %s fits the type %s", from, to)
}

// fixedType returns the type that a file's field gives its column, and rejects one that is not what column_types asks for.
func (m *merger) fixedType(f *column.Field, path column.Path) (column.Type, bool) {
	file := m.group.Schema
	t, isFixed := file.FixedType(f)
	switch {
	case !isFixed:
		return f.Type, true
	case f.Type == t, file.Natives == nil && f.Type.PromotesTo(t), file.Natives != nil && file.Fits(f, t):
		return t, true
	}
	fault := ownFault
	if f.Type.CastsTo(t) && file.Natives == nil {
		fault.advice.Cure = finding.Copying
	}
	where := "column_types"
	if m.table.IsDeclared {
		where, fault.advice.Topic = "the source's schema", "Files have other types than their source declares"
	}
	m.reject(path, fault, "is %s, but %s in %s", f.Type, t, where)
	return f.Type, false
}

// checkStoredName guards the files that hold a dropped or ignored column under a name which is now to lead to another.
func (m *merger) checkStoredName(parent int, f *column.Field, path column.Path) {
	if stored := m.group.Schema.StoredName(f); stored != f.Name && !m.table.IsDeclared && m.droppedAs(parent, stored) != nil {
		m.reject(path, ownFault, "is named %q in the files, and files in the table may still hold a dropped or ignored column of that name", stored)
	}
}
