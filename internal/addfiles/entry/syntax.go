package entry

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Term is a transform of a column, as written in partition_fields and sort_fields.
type Term struct {
	Column    string
	Transform iceberg.Transform
}

var (
	callSyntax  = regexp.MustCompile(`(?s)^([A-Za-z]+)\s*\((.*)\)$`)
	orderSyntax = regexp.MustCompile(`(?is)^(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?$`)
	strayOrder  = regexp.MustCompile(`(?i)\s(asc|desc|nulls)(\s|$)`)

	plainTransforms = map[string]iceberg.Transform{
		"identity": iceberg.IdentityTransform{}, "void": iceberg.VoidTransform{},
		"year": iceberg.YearTransform{}, "month": iceberg.MonthTransform{},
		"day": iceberg.DayTransform{}, "hour": iceberg.HourTransform{},
		// Spark's spellings.
		"years": iceberg.YearTransform{}, "months": iceberg.MonthTransform{},
		"days": iceberg.DayTransform{}, "hours": iceberg.HourTransform{},
	}
)

const termForms = "write col, year(col), month(col), day(col), hour(col), bucket(col, N), truncate(col, N) or void(col)"

// ParseTerm reads one partition field.
func ParseTerm(text string) (Term, error) {
	term := Identity(text)
	if call := callSyntax.FindStringSubmatch(strings.TrimSpace(text)); call != nil {
		var err error
		if term, err = parseCall(strings.ToLower(call[1]), call[2]); err != nil {
			return Term{}, err
		}
	}
	term.Column = strings.TrimSpace(term.Column)
	if term.Column == "" || strings.ContainsAny(term.Column, "(),") {
		return Term{}, errors.New("it does not name one column; " + termForms)
	}
	return term, nil
}

func parseCall(name, arguments string) (Term, error) {
	if transform, ok := plainTransforms[name]; ok {
		return Term{Column: arguments, Transform: transform}, nil
	}
	if name != "bucket" && name != "truncate" {
		return Term{}, fmt.Errorf("%q is not a transform; %s", name, termForms)
	}
	source, number, _ := strings.Cut(arguments, ",")
	n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 32)
	if err != nil || n <= 0 {
		return Term{}, fmt.Errorf("%[1]s takes the column first and then a positive whole number, as in %[1]s(id, 16)", name)
	}
	if name == "bucket" {
		return Term{Column: source, Transform: iceberg.BucketTransform{NumBuckets: int(n)}}, nil
	}
	return Term{Column: source, Transform: iceberg.TruncateTransform{Width: int(n)}}, nil
}

func (t Term) String() string {
	switch transform := t.Transform.(type) {
	case iceberg.IdentityTransform:
		return t.Column
	case iceberg.BucketTransform:
		return fmt.Sprintf("bucket(%s, %d)", t.Column, transform.NumBuckets)
	case iceberg.TruncateTransform:
		return fmt.Sprintf("truncate(%s, %d)", t.Column, transform.Width)
	}
	return fmt.Sprintf("%s(%s)", t.Transform, t.Column)
}

// IsIdentity reports whether the term is the bare column.
func (t Term) IsIdentity() bool { return t.Transform == iceberg.IdentityTransform{} }

// IsVoid reports whether the term is always null.
func (t Term) IsVoid() bool { return t.Transform == iceberg.VoidTransform{} }

// fieldName is the name of a partition field made from the term.
func (t Term) fieldName() string {
	switch t.Transform.(type) {
	case iceberg.IdentityTransform:
		return t.Column
	case iceberg.BucketTransform:
		return t.Column + "_bucket"
	case iceberg.TruncateTransform:
		return t.Column + "_trunc"
	case iceberg.VoidTransform:
		return t.Column + "_null"
	}
	return t.Column + "_" + t.Transform.String()
}

// SortTerm is one entry of sort_fields.
type SortTerm struct {
	Term
	Direction table.SortDirection
	Nulls     table.NullOrder
}

// ParseSortTerm reads one sort field.
func ParseSortTerm(text string) (SortTerm, error) {
	const form = "write <field> [asc|desc] [nulls first|nulls last]"
	parts := orderSyntax.FindStringSubmatch(strings.TrimSpace(text))
	if strayOrder.MatchString(parts[1]) {
		return SortTerm{}, errors.New("its keywords are incomplete or out of order; " + form)
	}
	term, err := ParseTerm(parts[1])
	if err != nil {
		return SortTerm{}, err
	}
	if term.IsVoid() {
		return SortTerm{}, errors.New("void orders nothing; " + form)
	}
	s := SortTerm{Term: term, Direction: table.SortASC, Nulls: table.NullsFirst}
	if strings.EqualFold(parts[2], "desc") {
		s.Direction, s.Nulls = table.SortDESC, table.NullsLast
	}
	if parts[3] != "" {
		s.Nulls = table.NullOrder("nulls-" + strings.ToLower(parts[3]))
	}
	return s, nil
}

func (s SortTerm) String() string {
	return fmt.Sprintf("%s %s %s", s.Term, s.Direction, strings.Replace(string(s.Nulls), "-", " ", 1))
}

// Identity is the term for a bare column.
func Identity(column string) Term {
	return Term{Column: column, Transform: iceberg.IdentityTransform{}}
}
