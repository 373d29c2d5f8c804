package config

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// Tables store these values, so they must stay as they are.
func TestAFingerprintIsThatOfThePatternAndTheExclusionsAlone(t *testing.T) {
	const listed, named, namedAlone, none, two = 0xee290377d06aa210, 0xad80cabe328f53e8, 0xe891beff61ae87fc, 0xe3b0c44298fc1c14, 0x0af636957252322c
	t.Chdir(t.TempDir())
	for name, c := range map[string]struct {
		change           func(*Arguments)
		pattern, exclude uint64
	}{
		"a pattern":        {func(*Arguments) {}, listed, none},
		"another spelling": {func(a *Arguments) { a.PathPattern, a.Exclude = new(" s3a://lake/{t}/**"), []string{} }, listed, none},
		"other arguments":  {func(a *Arguments) { a.Mode, a.RemoveFiles, a.Table = new("mirror"), []string{"x"}, "other.{t}" }, listed, none},
		"routed files":     {func(a *Arguments) { a.Files = []string{"s3://lake/a/1"} }, named, none},
		"no files":         {func(a *Arguments) { a.Files = []string{} }, named, none},
		"files alone":      {func(a *Arguments) { a.PathPattern, a.Table, a.Files = nil, "db.a", []string{"/x"} }, namedAlone, none},
		"exclusions":       {func(a *Arguments) { a.Exclude = []string{"s3://lake/a/**", "tmp/*"} }, listed, two},
		"in another order": {func(a *Arguments) { a.Exclude = []string{"tmp/*", "s3a://lake/a/", "tmp/*"} }, listed, two},
	} {
		args := lake(Options{})
		c.change(args)
		if got := must(args.Spec()).Fingerprint; got != (source.Fingerprint{Pattern: c.pattern, Exclude: c.exclude}) {
			t.Errorf("%s: got %#x", name, got)
		}
	}
}
