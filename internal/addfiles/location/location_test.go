package location

import "testing"

func TestSpellingsOfOneLocationCompareEqual(t *testing.T) {
	for _, c := range [][3]string{
		{"s3a://b/x//y", "s3://b/", "s3://b/x//y"}, {"file:/l/a", "/l/", "/l/a"}, {"file:///l/a%20b", "/l/", "/l/a%20b"}, {"/l/./a", "/l/", "/l/a"},
		{"wasbs://c@acct.blob.core.windows.net/a", "abfss://c@acct.dfs.core.windows.net/l/", "abfss://c@acct.dfs.core.windows.net/a"},
	} {
		if got := Respell(c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}
