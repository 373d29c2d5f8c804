package faulttest

import (
	"fmt"
	"slices"
)

// transition is one snapshot beside its parent.
type transition struct {
	*soakRun
	table          *tableModel
	before, after  *state
	added, removed []heldFile
}

// judgedCommit has the applies that a commit may have come from.
type judgedCommit struct {
	id      int64
	authors []*attempt
}

// verdict is damage, or with no kind a case that the provider cannot tell apart, which excuses the row of that id.
type verdict struct {
	kind, what string
	id         int
}

func without(these, those []heldFile) (rest []heldFile) {
	those = slices.Clone(those)
	for _, f := range these {
		if i := slices.IndexFunc(those, func(g heldFile) bool { return g.key() == f.key() && (!f.isCopy || g.FilePath() == f.FilePath()) }); i >= 0 {
			those = slices.Delete(those, i, i+1)
		} else {
			rest = append(rest, f)
		}
	}
	return rest
}

func keys(files []heldFile) (all []string) {
	for _, f := range files {
		all = append(all, f.key())
	}
	return all
}

// advance takes a table to its next state. afterGap is set if snapshots in between were never seen.
func (r *soakRun) advance(t *tableModel, next *state, afterGap bool) {
	c := transition{r, t, t.head, next, without(next.data, t.head.data), without(t.head.data, next.data)}
	r.tick++
	r.logf("%s gains %v and loses %v", t.name, keys(c.added), keys(c.removed))
	t.states[next.id], t.head, t.retained = next, next, append([]*state{next}, t.retained...)
	switch {
	case t.engineSnapshots[next.id]:
		c.noteDeletes()
	case afterGap:
		r.totals.add("commits", "expired before they were judged", 1)
		c.forgetDeletes()
	default:
		c.judge()
	}
	for _, f := range c.added {
		t.entered[f.key()] = r.tick
		if f.from != nil {
			t.registered = append(t.registered, f.from)
		}
	}
	for _, f := range c.removed {
		t.left[f.key()] = r.tick
	}
}

func copiesOf(id int, rows []heldRow) []heldRow {
	return slices.DeleteFunc(slices.Clone(rows), func(r heldRow) bool { return r.id != id })
}

func (c transition) noteDeletes() {
	before, after := c.before.rows(), c.after.rows()
	for _, r := range before {
		_, wasDoubled := c.table.excused[r.id]
		switch left := len(copiesOf(r.id, after)); {
		case left == 0:
			c.table.deletedRows[r.row], c.table.unseenEdits[c.after] = true, true
		// An engine has deleted one copy of a row that a race had doubled, and the other may be due to leave.
		case wasDoubled && left < len(copiesOf(r.id, before)):
			c.table.excused[r.id] = true
		}
	}
}

// forgetDeletes drops the deletes of the files that the provider removed, since such a file comes back whole.
func (c transition) forgetDeletes() {
	for _, f := range c.removed {
		for _, r := range f.rows {
			if f.from != nil {
				delete(c.table.deletedRows, r)
			}
		}
	}
	for _, r := range c.after.rows() {
		delete(c.table.deletedRows, r.row)
	}
}

// judge passes a commit if one running apply had reviewed all of it, and was right to make it.
func (c transition) judge() {
	c.totals.add("commits", "judged", 1)
	c.totals.add("commits", "files added", len(c.added))
	c.totals.add("commits", "files removed", len(c.removed))
	var (
		authors []*attempt
		least   []verdict
	)
	for _, a := range c.attempts {
		if !a.mayHaveCommitted(c.table.name) || !c.isReviewedBy(a) {
			continue
		}
		found := slices.Concat(c.losses(a), c.doubles(a), c.returns(a), c.breachedGuards(a))
		if len(authors) == 0 || damage(found) < damage(least) {
			authors, least = append([]*attempt{a}, authors...), found
		} else {
			authors = append(authors, a)
		}
	}
	if len(authors) == 0 {
		c.blame(unreviewed, c.table, "no plan showed that it gains %v and loses %v", keys(c.added), keys(c.removed))
		return
	}
	for _, v := range least {
		if v.kind != "" {
			c.blame(v.kind, c.table, "%s: %s", authors[0], v.what)
		} else {
			c.excuse(c.table, v.id, v.what)
		}
	}
	c.forgetDeletes()
	// Overwrite forgets an engine's deletes, also for the files of another resource.
	if authors[0].settings.mode == overwriteMode && len(c.removed) > 0 {
		clear(c.table.deletedRows)
	}
	for _, s := range c.table.retained {
		delete(c.table.unseenEdits, s)
	}
	// Where two applies had reviewed the same, the table's properties have the id of the one that won.
	author := authors[max(0, slices.IndexFunc(authors, func(a *attempt) bool { return c.table.mentions(a.identity.ID) }))]
	author.resource.estranged[c.table] = author.isStranger(c.table)
	author.resource.lastCommit[c.table] = author
	c.table.commits = append(c.table.commits, judgedCommit{c.after.id, authors})
}

func damage(found []verdict) int {
	return len(slices.DeleteFunc(slices.Clone(found), func(v verdict) bool { return v.kind == "" }))
}

func (c transition) isReviewedBy(a *attempt) bool {
	name := c.table.name
	shown := func(f heldFile) bool {
		return slices.Contains(a.additions[name], f.location) && slices.ContainsFunc(c.lake, func(g *lakeFile) bool {
			return f.from != nil && g.location == f.location && g.version == f.from.version && g.during(a.planned)
		})
	}
	_, hasWork := a.review.Work()[name]
	return hasWork && !slices.ContainsFunc(c.added, func(f heldFile) bool { return !shown(f) }) &&
		!slices.ContainsFunc(c.removed, func(f heldFile) bool { return !slices.Contains(a.removals[name], f.FilePath()) })
}

// losses are the rows that left the table for no good reason.
func (c transition) losses(a *attempt) (found []verdict) {
	after := c.after.rows()
	for _, r := range c.before.rows() {
		if len(copiesOf(r.id, after)) > 0 || c.table.excused[r.id] {
			continue
		}
		if why := c.whyItMustStay(a, r); why != "" {
			found = append(found, verdict{lost, fmt.Sprintf("row %d left with %s, though %s", r.id, r.file.key(), why), r.id})
		}
	}
	return found
}

func (c transition) whyItMustStay(a *attempt, r heldRow) string {
	s, origin, applying := a.settings, c.fileAt(r.origin), window{a.looked, c.tick}
	has := func(w window, keep func(*lakeFile) bool) bool {
		return slices.ContainsFunc(c.lake, func(f *lakeFile) bool { return f.throughout(w) && slices.Contains(f.ids, r.id) && keep(f) })
	}
	switch {
	case r.file.from != nil && s.removes(r.file.location):
		return ""
	case s.mode == appendMode:
		return "the mode is append"
	case has(a.planned, func(f *lakeFile) bool { return s.names(f.location) }):
		return "the source had it while the plan ran"
	case has(applying, func(f *lakeFile) bool { return s.names(f.location) && f.location == r.file.location }):
		return "the source had that file while the apply ran"
	case origin != nil && origin.expired && r.file.from == nil && s.names(r.origin):
		return "that is its only copy since expiry deleted " + r.origin
	case s.mode == overwriteMode:
		return ""
	case origin == nil:
		return "the other engine wrote it"
	case origin.owner != a.resource && (r.file.from == nil || origin.throughout(a.planned) || origin.throughout(applying)):
		return "it is another source's"
	}
	return ""
}

// doubles are the rows that the commit gave to a table that keeps another copy.
func (c transition) doubles(a *attempt) (found []verdict) {
	before, after := c.before.rows(), c.after.rows()
	for _, f := range c.added {
		for _, r := range f.rows {
			copies := copiesOf(r.id, after)
			if len(copies) < 2 || len(copies) <= len(copiesOf(r.id, before)) || c.table.excused[r.id] {
				continue
			}
			i := max(0, slices.IndexFunc(copies, func(other heldRow) bool { return !slices.Contains(keys(c.added), other.file.key()) }))
			if why := c.excuseForDouble(a, f, copies[i]); why != "" {
				found = append(found, verdict{"", why, r.id})
			} else {
				found = append(found, verdict{doubled, fmt.Sprintf("row %d came in %s, and is in %s", r.id, f.key(), copies[i].file.key()), r.id})
			}
		}
	}
	return found
}

// returns are the rows that the other engine had deleted.
func (c transition) returns(a *attempt) (found []verdict) {
	before := c.before.rows()
	for _, r := range c.after.rows() {
		if !c.table.deletedRows[r.row] || a.settings.mode == overwriteMode || len(copiesOf(r.id, before)) > 0 {
			continue
		}
		if why := c.excuseForReturn(r); why != "" {
			found = append(found, verdict{"", why, r.id})
		} else {
			found = append(found, verdict{undone, fmt.Sprintf("row %d is back in %s", r.id, r.file.key()), r.id})
		}
	}
	return found
}

func (c transition) breachedGuards(a *attempt) (found []verdict) {
	if before, after := c.before.records(), c.after.records(); (before-after)*100 > int64(a.settings.maxShrink)*before {
		found = append(found, verdict{kind: lost, what: fmt.Sprintf("it shrank from %d rows to %d", before, after)})
	}
	for _, f := range c.added {
		if c.table.collectsGarbage() && c.table.marksDeleted(f.location) {
			found = append(found, verdict{kind: lost, what: f.location + " is live and marked as deleted, so Java's expiry would delete it"})
		}
	}
	return found
}
