package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// Summary is a whole plan as its reader wants it.
type Summary struct {
	// Tables are in the order of their names. They include folders whose names no table can have, and Unlisted counts more of those.
	Tables   []Table
	Unlisted int
	// Unrouted are about the other paths that go to no table, and Warnings about the registration as a whole.
	Unrouted finding.Causes
	Warnings finding.Warnings
	// Written are the arguments that the cures are added to.
	Written finding.Cure
}

// Table is one table of a summary.
type Table struct {
	Name            string
	Status          plan.Status
	Exists, HasWork bool
	Added           plan.Volume
	Changes         plan.Changes
	Warnings        finding.Warnings
	Report          string
	Brief
}

// Brief is what only a summary needs of a table's plan. Reviews hold it, so its field names are a stored format.
type Brief struct {
	AddedBytes int64            `json:"added_bytes,omitempty"`
	Copied     plan.Copied      `json:"copied,omitzero"`
	Evolves    bool             `json:"evolves,omitempty"`
	Causes     finding.Causes   `json:"causes,omitempty"`
	Notes      finding.Warnings `json:"notes,omitempty"`
	Drift      string           `json:"drift,omitempty"`
	// Normalized is the name that normalize_table_names would give the table, where that is another and a cure asks for it.
	Normalized string `json:"normalized,omitempty"`
}

// BriefOf leaves Normalized to its caller.
func BriefOf(p *plan.Plan) Brief {
	return Brief{AddedBytes: p.AddedBytes, Copied: p.Copied, Evolves: len(SchemaChanges(p)) > 0, Causes: p.Causes.All(), Notes: p.Notes, Drift: p.Drift}
}

// Verdict is what a table asks of the reader.
type Verdict int

// The verdicts, from the most urgent.
const (
	// Blocked tables get no commit.
	Blocked Verdict = iota
	// NeedsLook is for a table that is registered, but lacks files, has warnings or differs from its source.
	NeedsLook
	Ready
)

func (v Verdict) String() string { return [...]string{"blocked", "needs a look", "ready"}[v] }

// Verdict judges the table.
func (t *Table) Verdict() Verdict {
	switch {
	case t.Status != plan.StatusRegistered:
		return Blocked
	case len(t.Causes)+len(t.Warnings)+len(t.Drift) > 0:
		return NeedsLook
	}
	return Ready
}

// IsQuiet reports whether there is nothing to do or say. A table that engines write to may differ from its source for good.
func (s *Summary) IsQuiet() bool {
	return len(s.Unrouted)+len(s.Warnings) == 0 && !slices.ContainsFunc(s.Tables, func(t Table) bool {
		return t.HasWork || t.Verdict() == Blocked || len(t.Causes)+len(t.Warnings) > 0
	})
}

// Names lists the tables that have a verdict.
func (s *Summary) Names(v Verdict) (names []string) {
	for _, t := range s.Tables {
		if t.Verdict() == v {
			names = append(names, t.Name)
		}
	}
	return names
}

func (s *Summary) count(v Verdict) int {
	if v == Blocked {
		return len(s.Names(v)) + s.Unlisted
	}
	return len(s.Names(v))
}

// Title has the totals.
func (s *Summary) Title() string {
	need := "need"
	if s.count(NeedsLook) == 1 {
		need = "needs"
	}
	return fmt.Sprintf("%s: %d ready, %d %s a look, %d blocked",
		finding.Plural(len(s.Tables)+s.Unlisted, "table"), s.count(Ready), s.count(NeedsLook), need, s.count(Blocked))
}

// amount is one line of the totals.
type amount struct {
	Verb               string
	Files, Rows, Bytes int64
}

// totals are what the apply does in all. A file that is replaced counts as removed and as added.
type totals struct {
	Amounts          []amount
	created, changed int
	evolved          []string
	replaced, others int64
}

func (s *Summary) totals() totals {
	all := totals{Amounts: []amount{{Verb: "add"}, {Verb: "remove"}, {Verb: "copy"}}}
	for _, t := range s.Tables {
		if !t.HasWork {
			continue
		}
		c := t.Changes
		for i, more := range []amount{
			{Files: t.Added.Files, Rows: t.Added.Rows, Bytes: t.AddedBytes},
			{Files: c.Removed.Files + c.Replaced.Files, Rows: c.Removed.Rows + c.Replaced.Rows, Bytes: c.RemovedBytes},
			{Files: t.Copied.Files, Rows: t.Copied.Rows, Bytes: t.Copied.Bytes},
		} {
			sum := &all.Amounts[i]
			sum.Files, sum.Rows, sum.Bytes = sum.Files+more.Files, sum.Rows+more.Rows, sum.Bytes+more.Bytes
		}
		all.replaced, all.others = all.replaced+c.Replaced.Files, all.others+c.OthersRows
		if t.Exists {
			all.changed++
		} else {
			all.created++
		}
		if t.Evolves {
			all.evolved = append(all.evolved, t.Name)
		}
	}
	return all
}

func (t totals) sentence() string {
	var deeds []string
	if t.created > 0 {
		deeds = append(deeds, "creates "+finding.Plural(t.created, "table"))
	}
	if t.changed > 0 {
		deeds = append(deeds, "updates "+finding.Plural(t.changed, "table"))
	}
	return "The apply " + cmp.Or(strings.Join(deeds, " and "), "changes no table") + "."
}

// remarks are about the amounts.
func (t totals) remarks() (remarks []string) {
	if t.replaced > 0 {
		remarks = append(remarks, "Both add and remove count "+finding.Plural(int(t.replaced), "changed file")+".")
	}
	if t.others > 0 {
		remarks = append(remarks, fmt.Sprintf("Other writers gave %d of the rows that are removed.", t.others))
	}
	if t.Amounts[1].Files > 0 {
		remarks = append(remarks, "Removed files stay in storage.")
	}
	return remarks
}

// grouped writes 1234567 as 1,234,567.
func grouped(n int64) string {
	digits := fmt.Sprint(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
