package review

import (
	"cmp"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
)

// Summary is the review for its reader. written are the arguments that it was made with.
func (r *Review) Summary(written finding.Cure) report.Summary {
	s := report.Summary{Unlisted: r.MoreMisnamed, Unrouted: r.Strays, Warnings: r.Warnings, Written: written}
	if len(r.Strays)+len(r.Misnamed) == 0 {
		s.Unrouted = finding.CausesOf(r.Unrouted)
	}
	misnamed := finding.New(finding.BadTableName, "its name cannot be that of a table").CuredBy(finding.Set("normalize_table_names", true), "")
	for name, t := range r.Tables {
		s.Tables = append(s.Tables, t.summedUp(name))
		if t.Exists && t.Brief.Normalized != "" {
			misnamed.If = "the tables that exist under other names may be registered anew, under lower-case ones"
		}
	}
	if r.Namesake != "" {
		misnamed.If = "you first rename or exclude one of the folders that would share the table " + r.Namesake
	}
	for name, files := range r.Misnamed {
		s.Tables = append(s.Tables, report.Table{
			Name: name, Status: plan.StatusNotCreated, Report: misnamed.Message(), Brief: report.Brief{Causes: finding.Causes{{Finding: *misnamed, Files: files}}},
		})
	}
	slices.SortFunc(s.Tables, func(a, b report.Table) int { return cmp.Compare(a.Name, b.Name) })
	return s
}

func (t *Table) summedUp(name string) report.Table {
	out := report.Table{
		Name: name, Status: t.Status, Exists: t.Exists, HasWork: t.Promise != nil, Added: t.Added, Changes: t.Changes, Warnings: t.Warnings, Report: t.Report, Brief: t.Brief,
	}
	// An earlier release saved no brief.
	if len(out.Causes) == 0 && t.Status == plan.StatusRefused {
		out.Causes.Add("", finding.New(finding.TableRefused, "%s", t.Reason))
	} else if len(out.Causes) == 0 {
		out.Causes = finding.CausesOf(t.Errors)
	}
	return out
}

// Errors counts all error rows.
func (r *Review) Errors() finding.Tally {
	all := finding.Tally{}
	all.Add(r.Unrouted)
	for _, name := range slices.Sorted(maps.Keys(r.Tables)) {
		all.Add(r.Tables[name].Errors)
	}
	return all
}
