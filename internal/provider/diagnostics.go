package provider

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

// A diagnostic has a line for each table up to this many. The attributes and errors_file have them all.
const shownTables = 100

// titled puts the template into a summary, because Terraform shows only one of the warnings that share a summary.
func titled(summary, table string) string {
	return fmt.Sprintf("%s (%s)", summary, finding.Plain(table))
}

func sentence(err error) string {
	s := finding.Sentence(err.Error())
	if first, _, _ := strings.Cut(s, " "); first == "the" || first == "a" {
		s = strings.ToUpper(s[:1]) + s[1:]
	}
	return s
}

func lines(items []string) string { return strings.Join(finding.Abridge(items, shownTables), "\n") }

// warnOfReview says what will not be registered. Terraform prints it on plan, and again when it plans at apply.
func warnOfReview(args *config.Arguments, reviewed *review.Review, diags *diag.Diagnostics) {
	refused, tally := map[string]string{}, finding.Tally{}
	tally.Add(reviewed.Unrouted)
	var ofTables finding.Warnings
	concerns := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(reviewed.Tables)) {
		t := reviewed.Tables[name]
		tally.Add(t.Errors)
		if t.Status == plan.StatusRefused {
			refused[name] = t.Reason
		}
		for _, w := range t.Warnings {
			if len(concerns[w.Text]) == 0 {
				ofTables = append(ofTables, w)
			}
			concerns[w.Text] = append(concerns[w.Text], name)
		}
	}
	warnOfRefusals(args.Table, refused, diags)
	warnOfFileErrors(args, tally, diags)
	var all []string
	for _, w := range reviewed.Warnings {
		all = append(all, w.Text)
	}
	for _, w := range ofTables {
		all = append(all, strings.Join(finding.Abridge(concerns[w.Text], 3), ", ")+": "+finding.Sentence(w.Text))
	}
	if len(all) > 0 {
		diags.AddWarning(titled("Check this registration", args.Table), lines(all))
	}
}

// warnOfView repeats what the state knows, in a plan without a scan.
func warnOfView(table string, v view, diags *diag.Diagnostics) {
	warnOfRefusals(table, v.refused, diags)
	if v.fileErrors > 0 {
		diags.AddWarning(titled(finding.Plural(int(v.fileErrors), "file")+" with errors", table), "That is the count of the last apply. Plan with a refresh to see them.")
	}
}

// sumUp ends a diff that is too long to read with its totals.
func sumUp(table string, reviewed *review.Review, diags *diag.Diagnostics) {
	var (
		created, changed         int
		evolved                  []string
		added, removed, replaced plan.Volume
		others                   int64
	)
	for _, name := range slices.Sorted(maps.Keys(reviewed.Tables)) {
		t := reviewed.Tables[name]
		if t.Promise == nil {
			continue
		}
		c := t.Changes
		changed++
		added.Files, added.Rows = added.Files+t.Added.Files-c.Replacing.Files, added.Rows+t.Added.Rows-c.Replacing.Rows
		removed.Files, removed.Rows = removed.Files+c.Removed.Files, removed.Rows+c.Removed.Rows
		replaced.Files, replaced.Rows = replaced.Files+c.Replaced.Files, replaced.Rows+c.Replaced.Rows
		others += c.OthersRows
		if !t.Exists {
			created++
		} else if len(t.Promise.Effects) > 0 {
			evolved = append(evolved, name)
		}
	}
	if changed <= shownTables {
		return
	}
	takenOut := ""
	if replaced.Files > 0 {
		takenOut += fmt.Sprintf(" It replaces %s that had %s.", finding.Plural(int(replaced.Files), "file"), finding.Plural(int(replaced.Rows), "row"))
	}
	if removed.Files > 0 {
		takenOut += fmt.Sprintf(" It removes %s with %s.", finding.Plural(int(removed.Files), "file"), finding.Plural(int(removed.Rows), "row"))
	}
	if others > 0 {
		takenOut += fmt.Sprintf(" Other writers gave %d of those rows.", others)
	}
	diags.AddWarning(titled(fmt.Sprintf("This plan changes %d tables", changed), table), strings.TrimSpace(fmt.Sprintf(
		"It adds %d files with %d rows, creates %s, and changes the schema of %d.%s\n%s",
		added.Files, added.Rows, finding.Plural(created, "table"), len(evolved), takenOut, lines(evolved))))
}

func warnOfRefusals(table string, refused map[string]string, diags *diag.Diagnostics) {
	if len(refused) == 0 {
		return
	}
	var items []string
	for _, name := range slices.Sorted(maps.Keys(refused)) {
		items = append(items, name+" refused: "+refused[name])
	}
	diags.AddWarning(titled(finding.Plural(len(refused), "table")+" refused", table),
		lines(items)+"\n\nNothing is committed to a refused table. The other tables are not affected.")
}

func warnOfFileErrors(args *config.Arguments, tally finding.Tally, diags *diag.Diagnostics) {
	if len(tally) == 0 {
		return
	}
	var b strings.Builder
	for _, code := range slices.Sorted(maps.Keys(tally)) {
		count := tally[code]
		fmt.Fprintf(&b, "%s, %s. %s\n", code, finding.Plural(count.Files, "file"), code.Remedy())
		for _, example := range count.Examples {
			fmt.Fprintf(&b, "- %s\n", example)
		}
		if more := count.Files - len(count.Examples); more > 0 {
			fmt.Fprintf(&b, "- and %d more\n", more)
		}
		b.WriteByte('\n')
	}
	if args.ErrorsFile == nil {
		b.WriteString("Set errors_file to get every row.")
	} else {
		b.WriteString("Every row is in " + finding.Plain(*args.ErrorsFile) + ".")
	}
	diags.AddWarning(titled(finding.Plural(tally.Files(), "file")+" with errors", args.Table), b.String())
}

func warnUnreviewed(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("This apply will be gated but unreviewed", cmp.Or(table, "table not yet known")),
		"An argument of the resource or the provider is unknown until apply, so there is no dry run to show. "+
			"The apply will run every check and refuse what fails, but commit the rest without your seeing it first. "+
			"To review it, apply what it depends on first, with -target, and then plan again. In as_of, write plantimestamp() and not timestamp().")
}

func warnWithoutAsOf(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("The first apply needs a lake that holds still", table),
		`If files arrive between this plan and its apply, Terraform stops with "Provider produced inconsistent final plan" and nothing is committed. `+
			"Add as_of = plantimestamp() to the resource, and later files wait for the next plan instead.")
}

// warnOfUpkeep reports what went wrong after commits that landed.
func warnOfUpkeep(table string, outcomes addfiles.Outcomes, diags *diag.Diagnostics) {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		for _, w := range outcomes[name].Warnings {
			items = append(items, name+": "+finding.Sentence(w.Text))
		}
	}
	if len(items) > 0 {
		diags.AddWarning(titled("Check these tables after their commits", table), lines(items))
	}
}

func reportFailures(table string, outcomes addfiles.Outcomes, diags *diag.Diagnostics) {
	var items []string
	remedies := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(outcomes)) {
		if failure := outcomes[name].Failure; failure != nil {
			items = append(items, fmt.Sprintf("%s, %s: %s", name, failure.Code, finding.Sentence(failure.Cause)))
			remedies[string(failure.Code)+": "+failure.Code.Remedy()] = true
		}
	}
	if len(items) > 0 {
		diags.AddError(titled(finding.Plural(len(items), "table")+" failed to commit", table), fmt.Sprintf("%s\n\n%s\nOf the %s with work, %d committed.",
			lines(items), lines(slices.Sorted(maps.Keys(remedies))), finding.Plural(len(outcomes), "table"), len(outcomes)-len(items)))
	}
}
