package review

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// A review has the names of so many misnamed folders, and a warning those of so many tables.
const (
	keptMisnamed = 10_000
	namedTables  = 20
)

// Scan is what a review says beyond its tables.
type Scan struct {
	Tables    map[string]*Table
	Leftovers source.Leftovers
	// Roots are the folders at which an entry of exclude may start.
	Roots []string
	// Normalize gives the table of a path under normalize_table_names.
	Normalize func(path string) string
	// Skipped counts the files of the tables that are skipped. Late counts, by table, those that AsOf leaves for later.
	Skipped int
	Late    map[string]int
	AsOf    source.Cutoff
	// Overridden are the tables that must be among Tables for their options to have any effect. EmptyOverrides are those without one.
	Overridden     map[string]plan.Options
	EmptyOverrides []string
	// Predecessors are the ids under which the tables know this source. Warnings are about tables that drop out of the review.
	Predecessors []string
	Warnings     finding.Warnings
	// ForbidsOutsideFiles and UnsafeCommits are the catalog's traits.
	ForbidsOutsideFiles, UnsafeCommits string
}

// Unreachable is the warning for a table whose new files the credentials that the catalog vends will not reach.
var Unreachable = finding.Warn(finding.FilesOutside, "the catalog vends storage credentials, which usually reach only a table's own location, "+
	"and the new files lie outside it. Give query engines their own access to the lake, or create the tables where the files are with table_location")

// Review puts the parts together.
func (s Scan) Review() (*Review, error) {
	r := &Review{
		Tables: s.Tables, UnroutedNewest: s.Leftovers.Newest, Skipped: s.Leftovers.Skipped + s.Skipped, Warnings: s.warnings(),
		Predecessors: slices.Compact(slices.Sorted(slices.Values(s.Predecessors))), Misnamed: map[string]int{},
	}
	misnamed := slices.Sorted(maps.Keys(s.Leftovers.Misnamed))
	r.MoreMisnamed = max(len(misnamed)-keptMisnamed, 0)
	for _, name := range misnamed[:len(misnamed)-r.MoreMisnamed] {
		r.Misnamed[finding.Plain(name)] += s.Leftovers.Misnamed[name]
	}
	// A table's name tells its folder from others, and so does what is wrong with a misnamed one.
	folders := map[string]string{}
	claim := func(table, folder string) {
		if first, isTaken := folders[table]; isTaken && first != folder && table != "" {
			r.Namesake = max(r.Namesake, table)
		} else if len(folders) < len(s.Tables)+keptMisnamed {
			folders[table] = folder
		}
	}
	for name, t := range s.Tables {
		claim(cmp.Or(t.Brief.Normalized, name), name)
	}
	err := s.Leftovers.Unrouted.Each(func(row *finding.Row) error {
		if row.Code == finding.BadTableName {
			claim(s.Normalize(row.File), row.Cause)
		} else {
			r.Strays.Add(row.File, row.Finding)
		}
		return nil
	})
	for i, c := range r.Strays {
		r.Strays[i] = c.Excluding(s.Roots...)
	}
	var tallyErr error
	r.Unrouted, tallyErr = finding.TallyOf(s.Leftovers.Unrouted)
	return r, cmp.Or(err, tallyErr)
}

func (s Scan) warnings() finding.Warnings {
	all := slices.Concat(s.Leftovers.Warnings, s.Warnings)
	warn := func(code finding.WarningCode, format string, args ...any) {
		all = append(all, finding.Warn(code, format, args...))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Overridden)) {
		if s.Tables[name] == nil {
			warn(finding.UnusedOverride, "overrides has the key %q, but no file goes to a table of that name. A key is a full name, such as \"default.orders\".", name)
		}
	}
	for _, name := range s.EmptyOverrides {
		warn(finding.EmptyOverride, "The entry %q of overrides sets nothing. Check the spelling of its arguments: Terraform drops an unknown one in silence.", name)
	}
	late, tables := s.Leftovers.Late, slices.Sorted(maps.Keys(s.Late))
	for _, name := range tables {
		late += s.Late[name]
	}
	if late > 0 {
		warn(finding.FilesWait, "Left for a later plan: %s modified after %s, the time of as_of or of the last refresh, in %s.", finding.Plural(late, "file"),
			s.AsOf.UTC().Format(time.RFC3339), cmp.Or(strings.Join(finding.Abridge(tables, namedTables), ", "), "no table"))
	}
	if s.ForbidsOutsideFiles != "" {
		warn(finding.FilesOutside, "All tables: %s", s.ForbidsOutsideFiles)
	}
	if s.UnsafeCommits != "" {
		warn(finding.UnsafeCatalog, "All tables: %s", s.UnsafeCommits)
	}
	return all
}
