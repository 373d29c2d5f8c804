package report

import (
	"bytes"
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// signature is in the first line of every report file.
const signature = "<!-- A plan of terraform-provider-iceberg. The next plan replaces this file. -->"

// File is the output with a plan for its reviewer.
var File = Output{Argument: "report_file", wrote: func(firstLine []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(firstLine, []byte(doctype)), []byte(signature))
}}

// Document is a plan for its reviewer.
type Document struct {
	Summary
	// Template is the argument table, which tells one registration from another.
	Template string
	Made     time.Time
	// Details are by table. Those of the paths without one are under "".
	Details map[string]Detail
}

// WriteFile replaces a local file with Markdown if its name ends in .md, and else with HTML.
func (d *Document) WriteFile(path string) error {
	if strings.EqualFold(filepath.Ext(path), ".md") {
		return File.replace(path, func(out io.Writer) error {
			_, err := io.WriteString(out, d.markdown())
			return err
		})
	}
	return File.replace(path, d.writeHTML)
}

// byUrgency has the blocked tables first, and in each verdict those with work.
func (d *Document) byUrgency() []Table {
	isIdle := map[bool]int{false: 1}
	return slices.SortedStableFunc(slices.Values(d.Tables), func(a, b Table) int {
		return cmp.Or(cmp.Compare(a.Verdict(), b.Verdict()), cmp.Compare(isIdle[a.HasWork], isIdle[b.HasWork]))
	})
}

func (d *Document) madeAt() string { return d.Made.UTC().Format("2006-01-02 15:04:05 UTC") }

// cautions are the texts of a table's warnings and notes.
func (t *Table) cautions() (texts []string) {
	for _, w := range slices.Concat(t.Warnings, t.Notes) {
		texts = append(texts, w.Text)
	}
	if t.Drift != "" {
		texts = append(texts, t.Drift)
	}
	return texts
}
