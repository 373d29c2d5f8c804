package audit

import (
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Result is the judgement of one table.
type Result struct {
	Table    string
	Exists   bool
	Findings spill.Run[Finding]
	// Compared and NotCompared are phrases for people.
	Compared, NotCompared []string
	// SourceFiles and SourceRows count the source's files that have rows, and TableFiles and TableRows the table's data files.
	SourceFiles, SourceRows, TableFiles, TableRows int64
}

// IsEmpty reports whether there is no table, and no need for one.
func (r Result) IsEmpty() bool { return !r.Exists && r.Findings.Len() == 0 }

// Unjudged is the result of a table that has one finding, because of which nothing was compared.
func Unjudged(table string, why *finding.Finding) Result {
	if why.Code == finding.TableRefused {
		why = &finding.Finding{Code: AuditIncomplete, Cause: why.Cause}
	}
	// The space of the table may be what failed. One record in a new pool stays in memory.
	findings, _ := spill.Write(spill.NewPool(spill.DefaultMemory).NewSpace(), func(add func(Finding) error) error { return add(NewFinding(table, "", why)) })
	return Result{Table: table, Findings: findings, NotCompared: []string{"everything"}}
}

// Report is the judgement of a whole source.
type Report struct {
	// Tables are in the order of their names.
	Tables []Result
	// Unrouted are the paths that go to no table.
	Unrouted spill.Run[finding.Row]
	// ExistsElsewhere is set if the source goes to an existing table of another shard.
	ExistsElsewhere bool
}

// HasTable reports whether any of the tables exists.
func (r Report) HasTable() bool {
	return slices.ContainsFunc(r.Tables, func(t Result) bool { return t.Exists })
}

// A mistyped pattern must not pass for a proof.
var nothingToCompare = finding.New(SourceEmpty, "the source has no file with rows for any table, so nothing was compared")

// Findings returns the first findings, by table and file, and the number of all. The audit has passed if that is 0.
func (r Report) Findings(limit int) (first []Finding, count int, err error) {
	count = r.Unrouted.Len()
	err = r.Unrouted.Slice(0, min(count, limit)).Each(func(row *finding.Row) error {
		first = append(first, NewFinding("", row.File, row.Finding))
		return nil
	})
	for _, t := range r.Tables {
		count += t.Findings.Len()
		if err != nil {
			continue
		}
		err = t.Findings.Slice(0, min(t.Findings.Len(), limit-len(first))).Each(func(f *Finding) error {
			first = append(first, *f)
			return nil
		})
	}
	if count == 0 && !r.HasTable() && !r.ExistsElsewhere {
		return []Finding{NewFinding("", "", nothingToCompare)}, 1, nil
	}
	return first, count, err
}
