package plan

import (
	"cmp"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// blame gives incompatible schemas their errors, and refuses the table if the options say so.
func (p *planner) blame() {
	faults := faults{places: map[finding.Finding]int{}}
	for _, g := range p.groups {
		if g.Verdict.Allowed() {
			continue
		}
		code := finding.SchemaIncompatible
		if g.Verdict.AboutIDs {
			code = finding.FieldIDConflict
		}
		g.fate = finding.New(code, "%s", strings.Join(finding.Abridge(g.Verdict.Reasons, reasonsPerLine), "; "))
		for _, advice := range p.adviceOn(g) {
			g.fate.Advice = finding.Advice{Topic: cmp.Or(g.fate.Topic, advice.Topic), Cure: g.fate.Cure.And(advice.Cure), If: cmp.Or(g.fate.If, advice.If)}
		}
		faults.add(fault{*g.fate, g.Files, g.first})
		if cures := p.curesOf(g); cures != "" {
			g.fate.Cause += "; to fix that, set " + cures
		}
	}
	for _, v := range p.clashes {
		faults.add(fault{*v.problem, v.files, v.first})
	}
	for _, f := range faults.all {
		p.refuseIncompatible(f)
	}
	for _, problem := range p.problems {
		if p.Options.SkipIncompatible {
			p.warn(finding.BadConfiguration, "configuration problem: %s", problem)
		} else {
			p.refuse("%s; correct it, for this table alone in overrides", problem)
		}
	}
}

// fault is the files that do not fit for one reason, whatever their schemas.
type fault struct {
	why   finding.Finding
	files int
	first string
}

// faults has each reason once, in the order in which they came.
type faults struct {
	all    []fault
	places map[finding.Finding]int
}

func (x *faults) add(f fault) {
	at, known := x.places[f.why]
	if !known {
		x.places[f.why], x.all = len(x.all), append(x.all, f)
		return
	}
	x.all[at].files, x.all[at].first = x.all[at].files+f.files, min(x.all[at].first, f.first)
}

func (p *planner) refuseIncompatible(f fault) {
	if p.Options.SkipIncompatible {
		return
	}
	refused := finding.New(f.why.Code, "in %s (first: %s), %s", finding.Plural(f.files, "file"), f.first, f.why.Cause)
	refused.Advice = f.why.Advice
	p.refusals = append(p.refusals, refused)
}

// adviceOn leaves out a cure that is in force already.
func (p *planner) adviceOn(g *group) []finding.Advice {
	all := slices.Clone(g.Verdict.Advice)
	for i := range all {
		if p.Options.ConvertFiles && all[i].Cure == finding.Copying {
			all[i].Cure = ""
		}
	}
	return all
}

// curesOf lists the arguments that would let some groups in, or is "".
func (p *planner) curesOf(groups ...*group) string {
	var cures []string
	known := map[finding.Cure]bool{"": true}
	for _, g := range groups {
		for _, advice := range p.adviceOn(g) {
			if known[advice.Cure] {
				continue
			}
			known[advice.Cure], cures = true, append(cures, advice.Cure.String())
			if advice.If != "" {
				cures[len(cures)-1] += ", if " + advice.If
			}
		}
	}
	return finding.Plain(strings.Join(finding.Abridge(cures, namesPerKind), " and "))
}
