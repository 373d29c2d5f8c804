package check

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// NoError ends the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal compares deeply. An empty slice or map equals nil.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains checks that text holds every part, letter for letter.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		switch {
		case part == "":
			t.Errorf("an empty part was looked for, which any text holds:\n%s", text)
		case !strings.Contains(text, part):
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Mentions is Contains for text that is wrapped or aligned: any run of white space counts as one blank.
func Mentions(t testing.TB, what, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		switch {
		case Flat(phrase) == "":
			t.Errorf("an empty phrase was looked for in %s, which any text holds", what)
		case !strings.Contains(Flat(text), Flat(phrase)):
			t.Errorf("%s does not mention %q:\n%s", what, phrase, text)
		}
	}
}

// Flat returns text with one blank for each run of white space.
func Flat(text string) string { return strings.Join(strings.Fields(text), " ") }

// NoSecret checks that no secret stands in the text of any place. An empty place fails too, since the
// search would prove nothing.
func NoSecret(t testing.TB, places map[string]string, secrets ...string) {
	t.Helper()
	if len(places) == 0 || len(secrets) == 0 {
		t.Errorf("%d places were searched for %d secrets", len(places), len(secrets))
	}
	for place, text := range places {
		if text == "" {
			t.Errorf("%s is empty, so it cannot show that secrets are kept out of it", place)
		}
		for _, secret := range secrets {
			if strings.Contains(text, secret) {
				t.Errorf("the secret %q stands in %s", secret, place)
			}
		}
	}
}
