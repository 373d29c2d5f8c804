package report

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

const doctype = "<!doctype html>"

var (
	//go:embed page/body.html
	pageBody string
	//go:embed page/style.css
	pageStyle string
	//go:embed page/script.js
	pageScript string
)

// page is all that the script is given. It puts every string into the document as text.
type page struct {
	Title    string        `json:"title"`
	Subtitle string        `json:"subtitle"`
	Counts   [3]int        `json:"counts"`
	Sentence string        `json:"sentence"`
	Amounts  [][4]string   `json:"amounts"`
	Remarks  string        `json:"remarks"`
	Chapters []pageChapter `json:"chapters"`
	Advice   string        `json:"advice"`
	Paste    string        `json:"paste"`
	Outside  pageTable     `json:"outside"`
	Tables   []pageTable   `json:"tables"`
}

type pageChapter struct {
	Heading string      `json:"heading"`
	Meaning string      `json:"meaning"`
	Topics  []pageTopic `json:"topics"`
}

type pageTopic struct {
	Text string `json:"text"`
	// Tables are places in page.Tables.
	Tables []int    `json:"tables"`
	Fixes  []string `json:"fixes"`
}

type pageTable struct {
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Work is the files and rows to add, then those to remove.
	Work     [4]int64 `json:"work"`
	Evolves  bool     `json:"evolves,omitempty"`
	Topics   []string `json:"topics,omitempty"`
	Report   string   `json:"report,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	Detail
}

// writeHTML writes a page that may load nothing, and run nothing but its own script.
func (d *Document) writeHTML(out io.Writer) error {
	// The encoder escapes <, so no string can end the element.
	data, err := json.Marshal(d.page())
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, `%s%s
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '%s'; script-src '%s'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>%s</style>
%s<script type="application/json" id="plan">%s</script>
<script>%s</script>
</html>
`, doctype, signature, digest(pageStyle), digest(pageScript), d.Title(), pageStyle, pageBody, data, pageScript)
	return err
}

func digest(inline string) string {
	// A browser hashes the text after it has made all line ends alike.
	sum := sha256.Sum256([]byte(strings.ReplaceAll(inline, "\r\n", "\n")))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}

func (d *Document) page() page {
	totals, paste := d.totals(), d.paste()
	p := page{
		Title: d.Title(), Subtitle: fmt.Sprintf("The plan of %s, made %s.", d.Template, d.madeAt()),
		Counts: [3]int{d.count(Blocked), d.count(NeedsLook), d.count(Ready)}, Sentence: totals.sentence(), Remarks: strings.Join(totals.remarks(), " "),
		Advice: paste.advice(func(items []string) string { return some(items, shownCauses) }),
		Paste:  strings.Join(paste.lines(limits{entries: math.MaxInt, choices: math.MaxInt}), "\n"), Outside: pageTable{Detail: d.Details[""]},
	}
	for _, a := range totals.Amounts {
		p.Amounts = append(p.Amounts, [4]string{a.Verb, grouped(a.Files), grouped(a.Rows), finding.Bytes(a.Bytes)})
	}
	for _, w := range d.Warnings {
		p.Outside.Warnings = append(p.Outside.Warnings, w.Text)
	}
	places := map[string]int{}
	for i, t := range d.byUrgency() {
		places[t.Name], p.Tables = i, append(p.Tables, t.onPage(d.Details[t.Name]))
	}
	for _, c := range d.chapters() {
		shown := pageChapter{Heading: c.Heading, Meaning: c.Meaning}
		for _, t := range c.Topics {
			shown.Topics = append(shown.Topics, t.onPage(places))
		}
		p.Chapters = append(p.Chapters, shown)
	}
	return p
}

func (t *Table) onPage(detail Detail) pageTable {
	c := t.Changes
	shown := pageTable{
		Name: t.Name, Verdict: t.Verdict(), Evolves: t.Evolves, Report: t.Report, Warnings: t.cautions(), Detail: detail,
		Work: [4]int64{t.Added.Files, t.Added.Rows, c.Removed.Files + c.Replaced.Files, c.Removed.Rows + c.Replaced.Rows},
	}
	var own chapter
	own.add(t.Name, t.points())
	for _, topic := range own.Topics {
		shown.Topics = append(shown.Topics, topic.Text)
	}
	return shown
}

func (t *topic) onPage(places map[string]int) pageTopic {
	shown := pageTopic{Text: t.Heading(), Tables: make([]int, len(t.Tables))}
	for i, name := range t.Tables {
		shown.Tables[i] = places[name]
	}
	for _, f := range t.Fixes {
		if text := strings.Join(strings.Fields(f.lead(shownSchemas)+" "+f.Words), " ") + " " + strings.Join(f.Cure.Lines(), ", "); text != " " {
			shown.Fixes = append(shown.Fixes, strings.TrimSpace(text))
		}
	}
	shown.Fixes = finding.Abridge(shown.Fixes, shownCauses)
	return shown
}
