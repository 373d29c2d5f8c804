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

// warnOfReview says what will not be registered, and last sums the plan up. Terraform prints it on plan, and again when it plans at apply.
func warnOfReview(label string, args *config.Arguments, reviewed *review.Review, diags *diag.Diagnostics) {
	refused := map[string]string{}
	for name, t := range reviewed.Tables {
		if t.Status == plan.StatusRefused {
			refused[name] = t.Reason
		}
	}
	warnOfRefusals(label, refused, diags)
	warnOfFileErrors(label, args, reviewed, diags)
	warnOfCautions(label, reviewed, diags)
	if summary := reviewed.Summary(args.Written()); !summary.IsQuiet() {
		diags.AddWarning(titled(summary.Title(), label), summary.Text())
	}
}

// warnOfCautions has each text once, after all the tables that have it.
func warnOfCautions(table string, reviewed *review.Review, diags *diag.Diagnostics) {
	var all, ofTables []string
	for _, w := range reviewed.Warnings {
		all = append(all, w.Text)
	}
	concerns := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(reviewed.Tables)) {
		for _, w := range reviewed.Tables[name].Warnings {
			if len(concerns[w.Text]) == 0 {
				ofTables = append(ofTables, w.Text)
			}
			concerns[w.Text] = append(concerns[w.Text], name)
		}
	}
	for _, text := range ofTables {
		all = append(all, names(concerns[text])+": "+finding.Sentence(text))
	}
	if len(all) > 0 {
		diags.AddWarning(titled("Check this registration", table), lines(all))
	}
}

func names(tables []string) string { return strings.Join(finding.Abridge(tables, shownTables), ", ") }

// warnOfView repeats what the state knows, in a plan without a scan.
func warnOfView(table string, v view, diags *diag.Diagnostics) {
	warnOfRefusals(table, v.refused, diags)
	if v.fileErrors > 0 {
		diags.AddWarning(titled(finding.Plural(int(v.fileErrors), "file")+" with errors", table), "That is the count of the last apply. Plan with a refresh to see them.")
	}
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
		lines(items)+"\n\nNothing is committed to a refused table. The other tables are not affected. "+
			"A plan's summary counts it as blocked, like a table that no file can create.")
}

func warnOfFileErrors(label string, args *config.Arguments, reviewed *review.Review, diags *diag.Diagnostics) {
	tally := reviewed.Errors()
	if len(tally) == 0 {
		return
	}
	concerns := map[finding.Code][]string{}
	for _, name := range slices.Sorted(maps.Keys(reviewed.Tables)) {
		for code := range reviewed.Tables[name].Errors {
			concerns[code] = append(concerns[code], name)
		}
	}
	var b strings.Builder
	for _, code := range slices.Sorted(maps.Keys(tally)) {
		count := tally[code]
		fmt.Fprintf(&b, "%s, %s in %s. %s\n", code, finding.Plural(count.Files, "file"), cmp.Or(names(concerns[code]), "no table"), code.Remedy())
		// The files of a refused table would only repeat its refusal.
		if code != finding.TableRefused {
			for _, example := range count.Examples {
				fmt.Fprintf(&b, "  - %s\n", example)
			}
			if more := count.Files - len(count.Examples); more > 0 {
				fmt.Fprintf(&b, "  - and %d more\n", more)
			}
		}
		b.WriteByte('\n')
	}
	if args.ErrorsFile == nil {
		b.WriteString("Set errors_file to get a list of all these files.")
	} else {
		b.WriteString("All these files are listed in " + finding.Plain(*args.ErrorsFile) + ".")
	}
	diags.AddWarning(titled(finding.Plural(tally.Files(), "file")+" with errors", label), b.String())
}

func warnUnreviewed(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("All checks will run, but there is no preview", cmp.Or(table, "table not yet known")),
		"An argument of the resource or the provider is unknown until apply, so this plan cannot show the tables. "+
			"The apply will refuse what fails a check, and commit the rest without your seeing it first. "+
			"To see it, apply what it depends on first, with -target, and then plan again. In as_of, write plantimestamp() and not timestamp().")
}

func warnWithoutAsOf(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("The first apply needs a lake that holds still", table),
		`If a file arrives or changes between this plan and its apply, Terraform stops with "Provider produced inconsistent final plan" and nothing is committed. `+
			"Add as_of = plantimestamp() to the resource: then new files wait for the next plan, and a changed one fails only its own table.")
}

func warnOfLostScan(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("No scan of the plan was found for these arguments", table),
		`So the lake is scanned again. If a file that the plan showed has changed, Terraform stops with "Provider produced inconsistent final plan" and nothing is committed; plan again. `+
			"This is expected if an argument was unknown to the plan, or has another value now. "+
			"If the plan ran on another machine, carry the folder .terraform/"+keptScansFolder+" along with the plan file; then only that file's table fails.")
}

func warnOfDestroy(table string, diags *diag.Diagnostics) {
	diags.AddWarning(titled("The tables and their files stay", table),
		"Destroying this resource only makes Terraform forget it. No table is dropped or changed, and no file is deleted.")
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
