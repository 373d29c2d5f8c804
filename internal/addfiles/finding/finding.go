package finding

import (
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Finding is one cause. It never changes, so files with the same cause may share one.
type Finding struct {
	Code Code `json:"code"`
	// Cause says what is wrong, in plain text and without the remedy.
	Cause string `json:"cause"`
	Advice
}

// New formats a finding.
func New(code Code, format string, args ...any) *Finding {
	return &Finding{Code: code, Cause: Plain(fmt.Sprintf(format, args...))}
}

// About returns the finding with a topic that says more than its code does.
func (f Finding) About(topic string) *Finding {
	f.Topic = topic
	return &f
}

// CuredBy returns the finding with a cure that is always right, and with words about it after its cause.
func (f Finding) CuredBy(cure Cure, words string) *Finding { return f.CuredIf("", cure, words) }

// CuredIf is CuredBy for a cure that only the user can judge.
func (f Finding) CuredIf(condition string, cure Cure, words string) *Finding {
	f.Cause, f.Cure, f.If = f.Cause+Plain(words), cure, condition
	return &f
}

// Message is the cause followed by the remedy.
func (f *Finding) Message() string { return Sentence(f.Cause) + " " + f.Code.Remedy() }

// Row is an error row: one file that is not in its table, and why.
type Row struct {
	File string
	// Table is empty for a path that routes to no table.
	Table string
	*Finding
}

// Key implements spill.Record, for the rows of one table.
func (r *Row) Key() string { return r.File }

// Transcode implements spill.Record.
func (r *Row) Transcode(c *spill.Coder) {
	spill.Text(c, &r.File)
	spill.Text(c, &r.Table)
	Transcode(c, &r.Finding)
}

// Transcode is for a finding, or nil, in a record of a run.
func Transcode(c *spill.Coder, f **Finding) {
	present := *f != nil
	c.Bool(&present)
	if !present {
		return
	}
	if *f == nil {
		*f = &Finding{}
	}
	spill.Text(c, &(*f).Code)
	spill.Text(c, &(*f).Cause)
	spill.Text(c, &(*f).Topic)
	spill.Text(c, &(*f).Cure)
	spill.Text(c, &(*f).If)
}

// examplesPerCode bounds a tally, which has to fit in a diagnostic.
const examplesPerCode = 3

// Tally counts error rows by code and keeps the first few of each.
type Tally map[Code]Count

// Count is one code's share of a tally.
type Count struct {
	Files    int      `json:"files"`
	Examples []string `json:"examples"`
}

// TallyOf counts rows.
func TallyOf(rows spill.Run[Row]) (Tally, error) {
	t := Tally{}
	err := rows.Each(func(row *Row) error {
		c := t[row.Code]
		c.Files++
		if len(c.Examples) < examplesPerCode {
			c.Examples = append(c.Examples, Plain(row.File)+": "+row.Cause)
		}
		t[row.Code] = c
		return nil
	})
	return t, err
}

// Add merges other into t.
func (t Tally) Add(other Tally) {
	for code, more := range other {
		c := t[code]
		c.Files += more.Files
		c.Examples = append(c.Examples, more.Examples[:min(len(more.Examples), examplesPerCode-len(c.Examples))]...)
		t[code] = c
	}
}

// Files is the number of rows counted.
func (t Tally) Files() int {
	n := 0
	for _, c := range t {
		n += c.Files
	}
	return n
}
