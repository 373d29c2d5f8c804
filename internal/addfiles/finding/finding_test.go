package finding

import (
	"errors"
	"strings"
	"testing"
)

func TestTextFromALakeStaysOnItsLine(t *testing.T) {
	if got, want := Plain("a\nb\x1b[31m\u202e\xff größe ${x}"), `a\nb\x1b[31m\u202e\xff größe ${x}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestForeignErrorsLoseSecretsAndNoise(t *testing.T) {
	got := NewRedactor("s3/cret key").Text(errors.New("Get \"https://u:pw@h/p?sig=abc\": s3/cret key, s3%2Fcret+key,\n RequestID: 7F, Bearer abcdefgh1"))
	for _, gone := range []string{"pw", "sig=", "cret", "7F", "abcdefgh1", "\n"} {
		if strings.Contains(got, gone) || !strings.Contains(got, "h/p") {
			t.Errorf("%q in %s", gone, got)
		}
	}
}
