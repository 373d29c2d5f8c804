package report

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

const (
	blockedHeading = "Blocked"
	generalHeading = "Other files and settings"
	notesHeading   = "Good to know"
)

// chapter is the topics of one kind.
type chapter struct {
	Heading, Meaning string
	Topics           []*topic
}

// topic is one cause, and all the tables that have it.
type topic struct {
	Text  string
	Files int
	// Tables has each name once.
	Tables []string
	Fixes  []*fix
	byHelp map[help]*fix
}

// fix is the tables of a topic that the same thing helps.
type fix struct {
	help
	Tables []string
	// all, if set, stands for the names of the tables.
	all string
}

// help has a cure, or else words, or else nothing.
type help struct {
	Cure      finding.Cure
	If, Words string
}

// point is one thing that there is to say about a table.
type point struct {
	topic string
	files int
	help
}

func pointOf(c finding.Cause) point {
	p := point{topic: c.Summary(), files: c.Files, help: help{Cure: c.Cure, If: c.If}}
	switch {
	case c.Cure != "":
	// What is left of their remedies is in force already.
	case slices.Contains([]finding.Code{finding.TableRefused, finding.PossibleReplacement, finding.FileMissing, finding.FileChanged}, c.Code):
		p.Words = finding.Sentence(clip(c.Cause, shownCause))
	default:
		p.Words = c.Code.Remedy()
	}
	return p
}

func pointsOf(warnings finding.Warnings) (points []point) {
	for _, w := range warnings {
		p := point{topic: w.Summary(), help: help{Cure: w.Cure, If: w.If}}
		if w.Cure == "" {
			p.Words = finding.Sentence(clip(w.Text, shownCause))
		}
		points = append(points, p)
	}
	return points
}

// points are what keeps the table from being ready.
func (t *Table) points() (points []point) {
	for _, c := range t.Causes {
		points = append(points, pointOf(c))
	}
	if t.Verdict() == NeedsLook {
		points = append(points, pointsOf(t.Warnings)...)
	}
	switch {
	case len(points) > 0:
	case t.Status == plan.StatusNotCreated:
		return []point{{topic: "No file has any rows", help: help{Words: "The first file with rows will create the table."}}}
	case t.Drift != "":
		return []point{{topic: "The table differs from its source", help: help{Words: finding.Sentence(clip(t.Drift, shownCause))}}}
	}
	return points
}

// add takes the points of one table after another. name is "" for points about none.
func (c *chapter) add(name string, points []point) {
	noted := func(names []string) []string {
		if name == "" || len(names) > 0 && names[len(names)-1] == name {
			return names
		}
		return append(names, name)
	}
	for _, p := range points {
		at := slices.IndexFunc(c.Topics, func(t *topic) bool { return t.Text == p.topic })
		if at < 0 {
			at, c.Topics = len(c.Topics), append(c.Topics, &topic{Text: p.topic, byHelp: map[help]*fix{}})
		}
		t := c.Topics[at]
		if t.byHelp[p.help] == nil {
			t.byHelp[p.help] = &fix{help: p.help}
			t.Fixes = append(t.Fixes, t.byHelp[p.help])
		}
		t.Files, t.Tables, t.byHelp[p.help].Tables = t.Files+p.files, noted(t.Tables), noted(t.byHelp[p.help].Tables)
	}
}

// chapters are those that have a topic. In each, the topic of the most tables comes first.
func (s *Summary) chapters() []*chapter {
	var (
		byVerdict = map[Verdict]*chapter{
			Blocked:   {Heading: blockedHeading, Meaning: "Nothing is written to these."},
			NeedsLook: {Heading: "Need a look", Meaning: "These are registered, but lack files or may not read right."},
		}
		general = &chapter{Heading: generalHeading}
		notes   = &chapter{Heading: notesHeading}
	)
	for _, t := range s.Tables {
		if c := byVerdict[t.Verdict()]; c != nil {
			c.add(t.Name, t.points())
		}
		notes.add(t.Name, pointsOf(t.Notes))
	}
	general.add("", s.generalPoints())
	created := s.totals().created
	for _, t := range notes.Topics {
		if f := t.Fixes[0]; t.Text == finding.WarningTopics[finding.MaintenanceHazard] && len(f.Tables) == created && created > shownSchemas {
			f.all = fmt.Sprintf("All %d new tables", created)
		}
	}
	all := slices.DeleteFunc([]*chapter{byVerdict[Blocked], byVerdict[NeedsLook], general, notes}, func(c *chapter) bool { return len(c.Topics) == 0 })
	for _, c := range all {
		slices.SortStableFunc(c.Topics, func(a, b *topic) int { return cmp.Compare(len(b.Tables), len(a.Tables)) })
		for _, t := range c.Topics {
			slices.SortStableFunc(t.Fixes, func(a, b *fix) int { return cmp.Compare(len(b.Tables), len(a.Tables)) })
		}
	}
	return all
}

func (s *Summary) generalPoints() (points []point) {
	for _, c := range s.Unrouted {
		points = append(points, pointOf(c))
	}
	return append(points, pointsOf(s.Warnings)...)
}

// Heading has the number of files, where the topic is about some.
func (t *topic) Heading() string {
	if t.Files == 0 {
		return t.Text
	}
	return t.Text + " (" + finding.Plural(t.Files, "file") + ")"
}

// rest stands for the fixes after the first few.
func (t *topic) rest(shown int) string {
	tables := 0
	for _, f := range t.Fixes[shown:] {
		tables += max(len(f.Tables), 1)
	}
	return fmt.Sprintf("and %d more with other fixes; %s", tables, seeReport)
}
