package terraform

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Result is one run of Terraform or OpenTofu. Diagnostics and Changes come from its -json output.
type Result struct {
	Args           []string
	Code           int
	Stdout, Stderr string
	Diagnostics    []Diagnostic
	Changes        *int // resources added, changed or removed; nil if the run did not say
}

// Diagnostic is a warning or an error. Snippet.Code is the line of configuration that it points at.
type Diagnostic struct {
	Severity, Summary, Detail, Address string
	Snippet                            struct{ Code string }
}

func (r *Result) parse() {
	for messages := json.NewDecoder(strings.NewReader(r.Stdout)); ; {
		var message struct {
			Diagnostic  *Diagnostic
			Diagnostics []Diagnostic
			Changes     *struct{ Add, Change, Remove int }
		}
		if messages.Decode(&message) != nil {
			return
		}
		r.Diagnostics = append(r.Diagnostics, message.Diagnostics...)
		if message.Diagnostic != nil {
			r.Diagnostics = append(r.Diagnostics, *message.Diagnostic)
		}
		if c := message.Changes; c != nil {
			r.Changes = new(c.Add + c.Change + c.Remove)
		}
	}
}

// Err is nil if the run succeeded.
func (r Result) Err() error {
	if r.Code == 0 {
		return nil
	}
	// A failure stands last, and a large lake's plan has millions of lines.
	const most = 20_000
	text := r.String()
	if len(r.Diagnostics) == 0 {
		text = text[max(len(text)-most, 0):]
	}
	return fmt.Errorf("%s: exit status %d\n%s", strings.Join(r.Args, " "), r.Code, text)
}

// Warnings returns the summaries and details of all warnings.
func (r Result) Warnings() string { return r.text("warning") }

var totals = regexp.MustCompile(`^\d+ tables?: \d+ ready, `)

// Complaints is Warnings without the one that sums a plan up.
func (r Result) Complaints() string {
	r.Diagnostics = slices.DeleteFunc(slices.Clone(r.Diagnostics), func(d Diagnostic) bool { return totals.MatchString(d.Summary) })
	return r.Warnings()
}

// Errors returns the summaries and details of all errors.
func (r Result) Errors() string { return r.text("error") }

func (r Result) text(severity string) string {
	var text strings.Builder
	for _, d := range r.Diagnostics {
		if d.Severity == severity {
			fmt.Fprintf(&text, "%s: %s\n%s\n\n", d.Severity, d.Summary, d.Detail)
		}
	}
	return text.String()
}

// String returns the diagnostics, or all output if there are none.
func (r Result) String() string {
	if len(r.Diagnostics) == 0 {
		return r.Stdout + r.Stderr
	}
	return r.Errors() + r.Warnings() + r.Stderr
}
