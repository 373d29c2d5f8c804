package finding

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the codes into the manual")

func declared(t *testing.T, file string) (codes []string) {
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range regexp.MustCompile(`Code = "(\w+)"`).FindAllSubmatch(source, -1) {
		codes = append(codes, string(m[1]))
	}
	return codes
}

func TestEveryCodeHasItsWords(t *testing.T) {
	if got, want := fmt.Sprint(Codes()), fmt.Sprint(declared(t, "code.go")); got != want {
		t.Errorf("the entries are for %s, and the codes are %s", got, want)
	}
	for _, e := range Entries {
		if e.Topic == "" || e.Meaning == "" || e.Remedy == "" || strings.Contains(e.Remedy, "](") {
			t.Errorf("%s lacks words, or its remedy has a link", e.Code)
		}
	}
	for _, code := range declared(t, "warning.go") {
		if WarningTopics[WarningCode(code)] == "" {
			t.Errorf("%s has no topic", code)
		}
	}
}

func TestTheManualShowsTheCodes(t *testing.T) {
	const (
		manual = "../../../templates/guides/findings.md.tmpl"
		start  = "{{/* The rest comes from the package finding: go test ./internal/addfiles/finding -update */ -}}\n"
	)
	page, err := os.ReadFile(manual)
	head, got, found := strings.Cut(string(page), start)
	if !found {
		t.Fatalf("%s lacks the comment before the codes: %v", manual, err)
	}
	var b strings.Builder
	for _, e := range Entries {
		if e.Section != "" {
			fmt.Fprintf(&b, "\n### %s\n\n| Code | In the summary | Cause | Remedy |\n|---|---|---|---|\n", e.Section)
		}
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", e.Code, e.Topic, e.Meaning, e.Remedy)
	}
	b.WriteString("\n## Warnings\n\nA warning keeps no file out. Its text has the details and the remedy.\n\n| Code | In the summary |\n|---|---|\n")
	for _, code := range slices.Sorted(maps.Keys(WarningTopics)) {
		fmt.Fprintf(&b, "| `%s` | %s |\n", code, WarningTopics[code])
	}
	want := "## Errors\n" + b.String()
	if *update {
		if err := os.WriteFile(manual, []byte(head+start+want), 0o600); err != nil {
			t.Fatal(err)
		}
	} else if got != want {
		t.Errorf("%s is stale; run: go test ./internal/addfiles/finding -update", manual)
	}
}
