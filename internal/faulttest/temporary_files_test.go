package faulttest

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// putWideTable fills a folder with hard links to one file, until their statistics do not fit in the
// provider's memory.
func putWideTable(t *testing.T, s *laketest.Site, name string) {
	t.Helper()
	const (
		columns, valueSize = 64, 1 << 10
		boundsOfAFile      = 2 * columns * valueSize
		count              = spill.DefaultMemory / boundsOfAFile * 9 / 8
	)
	fields, row := make([]string, columns), make(laketest.Row, columns)
	for i := range columns {
		fields[i], row[i] = fmt.Sprintf("c%d string", i), strings.Repeat("x", valueSize)
	}
	first := name + "/0"
	s.Lake.Put(t, files{first: laketest.Parquet(strings.Join(fields, ", "), row)})
	for i := 1; i < count; i++ {
		check.NoError(t, os.Link(s.Lake.Location(first), s.Lake.Location(fmt.Sprint(name, "/", i))))
	}
}

func TestATableThatNeedsATemporaryFileAndGetsNoneIsRefusedAlone(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		name, apply, cause string
		spoil              func(t *testing.T, w *laketest.Workdir)
	}{
		{"TMPDIR does not exist", "a plain apply", "no such file or directory", func(t *testing.T, w *laketest.Workdir) {
			// The socket on which the provider serves Terraform would lie in TMPDIR too.
			w.With("TMPDIR="+w.Path("absent"), "PLUGIN_UNIX_SOCKET_DIR="+laketest.SharedDir(t, "socket"))
		}},
		{"a write fails halfway", "a saved plan", "file too large", func(_ *testing.T, w *laketest.Workdir) { w.LimitFileSize(1 << 20) }},
	} {
		t.Run(test.name+" in "+test.apply, func(t *testing.T) {
			s := laketest.SQLiteAndDisk.Open(t)
			s.PutRows("a/1", "z/1")
			putWideTable(t, s, "wide")
			w := s.Workdir()
			test.spoil(t, w)

			check.Contains(t, firstApplies[test.apply](w).OK().Warnings(), s.Table("wide")+" refused")
			check.Contains(t, onlyRefusal(t, w, s.Table("wide")), "temporary file", test.cause, "TMPDIR")
			s.HoldsAll("a", "z")
			s.Lacks("wide")
			w.Converged()
		})
	}
}
