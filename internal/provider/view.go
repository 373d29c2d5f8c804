package provider

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

// view is the resource's computed attributes. The catalog is the truth, and this only shows it.
type view struct {
	tables     map[string]tableView
	refused    map[string]string
	fileErrors int64
	// byCode counts the error rows. It is nil in a state from before it existed.
	byCode map[string]int64
	// outOfSync is nil in a state from before it existed. syncIsUnknown is set in a plan that leaves it to the apply.
	outOfSync     map[string]string
	syncIsUnknown bool
}

// tableView is one entry of tables.
type tableView struct {
	status, report          string
	files, rows, fileErrors int64
	// snapshotID is "" for none. It is text because JSON tools round numbers of 63 bits.
	snapshotID string
	// pending is set in a plan for a table with work, whose snapshot id is then unknown.
	pending bool
	standing
}

func snapshotText(id int64) string {
	if id == 0 {
		return ""
	}
	return strconv.FormatInt(id, 10)
}

// planView is what the attributes will be once a review is carried out. A table
// with no work and no news keeps its entry, so that a diff shows only what changed.
func planView(prior view, reviewed *review.Review) view {
	v := view{tables: map[string]tableView{}, refused: map[string]string{}, fileErrors: int64(reviewed.Unrouted.Files()), byCode: countsByCode(reviewed)}
	for name, t := range reviewed.Tables {
		was, known := prior.tables[name]
		entry := tableView{
			status: string(t.Status), report: t.Report, fileErrors: int64(t.Errors.Files()), pending: t.Promise != nil,
			files: t.AlreadyRegistered.Files + t.Added.Files, rows: t.AlreadyRegistered.Rows + t.Added.Rows, snapshotID: snapshotText(t.SnapshotID),
			standing: standing{isUnknown: true},
		}
		if t.LoadFailed {
			entry.files, entry.rows, entry.snapshotID = was.files, was.rows, was.snapshotID
		}
		// A remedy that a later release adds to a reason is no news: the warning has it.
		reason := t.Reason
		if known && !entry.pending && entry.status == was.status && entry.fileErrors == was.fileErrors &&
			entry.files == was.files && strings.HasPrefix(reason, prior.refused[name]) {
			entry, reason = was, prior.refused[name]
		}
		v.tables[name] = entry
		v.fileErrors += entry.fileErrors
		if t.Status == plan.StatusRefused {
			v.refused[name] = reason
		}
	}
	return v
}

func countsByCode(reviewed *review.Review) map[string]int64 {
	counts := map[string]int64{}
	for code, count := range reviewed.Errors() {
		counts[string(code)] = int64(count.Files)
	}
	return counts
}

// differsFrom reports whether a planned view calls for an apply.
func (v *view) differsFrom(prior view) bool {
	return v.fileErrors != prior.fileErrors || !maps.Equal(v.tables, prior.tables) || !maps.Equal(v.refused, prior.refused)
}

// countBeforeWork sets what a table has while its work is not done. A review does not count the files that are
// to go as registered, so there the last figures stay, if there are any, and the diff shows them fall.
func (v *tableView) countBeforeWork(t *review.Table, last tableView) {
	v.files, v.rows, v.snapshotID = t.AlreadyRegistered.Files, t.AlreadyRegistered.Rows, snapshotText(t.SnapshotID)
	if t.Changes != (plan.Changes{}) && last.files > v.files {
		v.files, v.rows = last.files, last.rows
	}
}

// refresh takes in what the catalog says about the tables in the view. What is still to be done is left to the plan.
// It reports whether there is any of that.
func (v *view) refresh(reviewed *review.Review) (hasNews bool) {
	v.refreshSync(reviewed)
	for name, entry := range v.tables {
		if t := reviewed.Tables[name]; t != nil && !t.LoadFailed {
			entry.countBeforeWork(t, entry)
			if !t.Exists && entry.status == string(plan.StatusRegistered) {
				entry.status = string(plan.StatusNotCreated)
			}
			v.tables[name] = entry
		}
	}
	planned := planView(*v, reviewed)
	hasNews = planned.differsFrom(*v)
	if !hasNews || v.byCode == nil {
		v.byCode = planned.byCode
	}
	// Terraform shows a changed text line by line against the old one, which would bury the news.
	for name, entry := range v.tables {
		if planned.tables[name] != entry {
			entry.report = ""
			v.tables[name] = entry
		}
	}
	return hasNews
}

// applyOutcomes turns a planned view into the truth after an apply.
func (v *view) applyOutcomes(prior view, reviewed *review.Review, outcomes addfiles.Outcomes) {
	for name, outcome := range outcomes {
		entry, t := v.tables[name], reviewed.Tables[name]
		entry.pending, entry.snapshotID = false, snapshotText(outcome.SnapshotID)
		if failure := outcome.Failure; failure != nil {
			entry.countBeforeWork(t, prior.tables[name])
			entry.fileErrors, v.fileErrors = entry.fileErrors+t.Added.Files, v.fileErrors+t.Added.Files
			if t.Added.Files > 0 {
				v.byCode[string(failure.Code)] += t.Added.Files
			}
			entry.report = string(failure.Code) + ": " + failure.Message() + "\n"
			if !t.Exists {
				entry.status = string(plan.StatusNotCreated)
			}
		}
		v.tables[name] = entry
	}
}

func (v *view) names() []string { return slices.Collect(maps.Keys(v.tables)) }
