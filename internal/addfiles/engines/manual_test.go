package engines

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the matrix into the manual")

const (
	manualPage  = "../../../templates/guides/engines.md.tmpl"
	matrixStart = "{{/* The tables up to the next comment come from matrix.toml: go test ./internal/addfiles/engines -update */ -}}\n"
	matrixEnd   = "{{/* The end of the matrix. */}}"
)

func TestTheManualShowsTheMatrix(t *testing.T) {
	page, err := os.ReadFile(manualPage)
	before, rest, _ := strings.Cut(string(page), matrixStart)
	got, after, found := strings.Cut(rest, matrixEnd)
	if !found {
		t.Fatalf("%s lacks the comments around the matrix: %v", manualPage, err)
	}
	want := outcomesTable() + "\n### What goes wrong\n\n" + deedsTable()
	if *update {
		if err := os.WriteFile(manualPage, []byte(before+matrixStart+want+matrixEnd+after), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("%s differs from matrix.toml; run: go test ./internal/addfiles/engines -update", manualPage)
	}
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// eachColumn visits each reader of the engines that were run.
func eachColumn(visit func(e *engine, reader string)) {
	for _, e := range matrix().Engines {
		if len(e.Versions) > 0 && len(e.Readers) == 0 {
			visit(e, "")
		}
		for _, reader := range e.Readers {
			visit(e, reader)
		}
	}
}

func outcomesTable() string {
	head := []string{"Kind"}
	eachColumn(func(e *engine, reader string) {
		name := e.at(e.Versions...)
		if reader != "" {
			name += ", " + reader + " reader"
		}
		head = append(head, name)
	})
	table := tableRow(append(head, "The provider")...) + strings.Repeat("|---", len(head)+1) + "|\n"
	for _, r := range matrix().Rows {
		cells := []string{r.Title}
		eachColumn(func(e *engine, reader string) { cells = append(cells, outcomesOf(r, e, reader)) })
		table += tableRow(append(cells, handlingOf(r))...)
	}
	return table
}

func outcomesOf(r *row, e *engine, reader string) string {
	var texts []string
	versions := map[string][]string{}
	for _, version := range e.Versions {
		c, _ := cellIn(r.Cells, e, version, reader)
		text := strings.Replace(outcomeWords[c.outcome], "wrong", "**wrong**", 1)
		if cured, found := cellIn(r.Cured, e, version, reader); found {
			text = fmt.Sprintf("%s (%s without the fix)", outcomeWords[cured.outcome], outcomeWords[c.outcome])
		}
		if versions[text] == nil {
			texts = append(texts, text)
		}
		versions[text] = append(versions[text], version)
	}
	for i, text := range texts {
		if len(texts) > 1 {
			texts[i] = strings.Join(versions[text], ", ") + ": " + text
		}
	}
	return strings.Join(texts, "; ")
}

func handlingOf(r *row) string {
	var parts []string
	if r.Refused == never {
		parts = append(parts, "Only warns, until `read_data` settles it.")
	} else if r.Refused != "" {
		parts = append(parts, "Rejected "+r.Refused+".")
	}
	for _, id := range r.PresumedWrong {
		parts = append(parts, "Rejected for "+Named{id: id}.String()+".")
	}
	if r.Cure == NoBounds {
		parts = append(parts, "Fix: no bounds, for a named engine.")
	} else if r.Cure != "" {
		parts = append(parts, "Fix: "+string(r.Cure)+".")
	}
	if r.CuredByCopy && !r.Unseen && r.Refused != never {
		parts = append(parts, "A copy fixes it.")
	}
	if r.Unseen {
		parts = append(parts, "Only warns, and only for named engines.")
	}
	return strings.Join(parts, " ")
}

// deedsTable has the cells that say more than their outcome.
func deedsTable() string {
	table := tableRow("Kind", "What happens") + "|---|---|\n"
	for _, r := range matrix().Rows {
		var deeds []string
		eachColumn(func(e *engine, reader string) {
			for _, version := range e.Versions {
				c, _ := cellIn(r.Cells, e, version, reader)
				name := e.Name
				if r.cell(e, version, true) != r.cell(e, version, false) {
					name += "'s " + reader + " reader"
				}
				if deed := name + " " + c.does + "."; c.does != "" && !slices.Contains(deeds, deed) {
					deeds = append(deeds, deed)
				}
			}
		})
		if len(deeds) > 0 {
			table += tableRow(r.Title, strings.Join(deeds, " "))
		}
	}
	return table
}
