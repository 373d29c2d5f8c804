package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/meter"
	"terraform.local/terraform-provider-iceberg/bench/objectstore"
)

const mib = 1 << 20

// A sample is one measured run.
type sample struct {
	meter.Usage
	requests *objectstore.Requests
	// Only Terraform's runs have these: the lines that it printed, and the bytes of its state.
	lines int
	state int64
}

// A series is the repeated runs of one contender on one piece of work.
type series struct {
	name    string
	lake    lake.Lake
	files   int
	samples []sample
	site    site
}

func (s *series) byTime() []sample {
	return slices.SortedFunc(slices.Values(s.samples), func(a, b sample) int { return cmp.Compare(a.Wall, b.Wall) })
}

// median returns the run of middle length; of two, the slower.
func (s *series) median() sample { return s.byTime()[len(s.samples)/2] }

func (s *series) seconds() float64 { return s.median().Wall.Seconds() }

func (s *series) rate() float64 { return float64(s.files) / s.seconds() }

// leadOver is the ratio of two median rates, with the least and the most that any two runs give.
func (s *series) leadOver(other *series) string {
	if s == other {
		return "1"
	}
	ours, theirs := s.byTime(), other.byTime()
	lead := func(a, b sample) float64 {
		return float64(s.files) / float64(other.files) * b.Wall.Seconds() / a.Wall.Seconds()
	}
	return fmt.Sprintf("%.3g (%.3g-%.3g)", s.rate()/other.rate(), lead(ours[len(ours)-1], theirs[0]), lead(ours[0], theirs[len(theirs)-1]))
}

// peaks returns the highest memory of each program in any run, in MiB.
func (s *series) peaks() map[string]float64 {
	peaks := map[string]float64{}
	for _, run := range s.samples {
		for name, peak := range run.Peak {
			if strings.HasPrefix(name, "terraform-provider") {
				name = "provider"
			}
			peaks[name] = max(peaks[name], float64(peak)/mib)
		}
	}
	return peaks
}

func (s *series) peak() float64 { return slices.Max(append(slices.Collect(maps.Values(s.peaks())), 0)) }

// printTable prints a Markdown table. Its ratio is the first row's rate over each row's.
func printTable(rows ...*series) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	fmt.Fprintln(out, "\n| Run\t| Files\t| Seconds\t| Files/s\t| Ratio\t| CPU s\t| Rest of machine, CPU s\t| Peak MiB\t| Requests\t|")
	fmt.Fprintln(out, strings.Repeat("| ---\t", 9)+"|")
	for _, s := range rows {
		sorted, run, peaks := s.byTime(), s.median(), s.peaks()
		var memory []string
		for _, name := range slices.Sorted(maps.Keys(peaks)) {
			if peaks[name] >= 20 { // Leaves out shells and the like.
				memory = append(memory, fmt.Sprintf("%s %.0f", name, peaks[name]))
			}
		}
		requests := "-"
		if run.requests != nil {
			requests = run.requests.String()
		}
		fmt.Fprintf(out, "| %s\t| %d\t| %.3g (%.3g-%.3g)\t| %.0f\t| %s\t| %.2f\t| %.1f\t| %s\t| %s\t|\n",
			s.name, s.files, s.seconds(), sorted[0].Wall.Seconds(), sorted[len(sorted)-1].Wall.Seconds(), s.rate(),
			rows[0].leadOver(s), run.CPU.Seconds(), run.Others.Seconds(), strings.Join(memory, ", "), requests)
	}
	fmt.Fprintln(out)
	_ = out.Flush() // Nothing can be reported without standard output.
}

func atMost(what string, got, limit float64) { target(what, got, "at most", limit, got <= limit) }

func atLeast(what string, got, limit float64) { target(what, got, "at least", limit, got >= limit) }

func target(what string, got float64, relation string, limit float64, met bool) {
	line, verdict := fmt.Sprintf("%s is %.4g; the target is %s %.4g", what, got, relation, limit), "met"
	if !met {
		verdict, missed = "MISSED", append(missed, line)
	}
	fmt.Printf("- %s: %s\n", verdict, line)
}

// missed are the targets that have not been met since takeMisses was last called.
var missed []string

// takeMisses returns an error for each.
func takeMisses(scenario string) (errs []error) {
	for _, line := range missed {
		errs = append(errs, fmt.Errorf("%s missed a target: %s", scenario, line))
	}
	missed = nil
	return errs
}
