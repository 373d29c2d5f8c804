package faulttest

import (
	"maps"
	"slices"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// rewriteAndExpire has PyIceberg move a table's rows to a file of its own, and forget where they came from.
func rewriteAndExpire(s *laketest.Site, name string) {
	s.Python(name, "table.overwrite(table.scan().to_arrow())"+expireAll)
	time.Sleep(20 * time.Millisecond) // File times come from a coarse clock.
}

func TestAFileDated2096HoldsNoLaterFileBackAndDoesNotReturn(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	s.PutRows("a/1", "a/future")
	date(t, s, time.Date(2096, time.June, 1, 0, 0, 0, 0, time.UTC), "a/future")
	w := s.Workdir(laketest.ErrorsFile)
	w.Apply().OK()
	s.HoldsAll("a")

	// The second round shows that our own commit neither forgets the date nor takes it for the present.
	retired := map[string]string{"a/1": "possibly_retired", "a/future": "possibly_retired"}
	for _, arrival := range []string{"a/2", "a/3"} {
		rewriteAndExpire(s, "a")
		s.PutRows(arrival)
		w.Apply().OK()
		check.Equal(t, "the error rows", s.Codes(w.Errors()), retired)
		laketest.SameRows(t, "the rows after "+arrival, s.Read("a").Rows, slices.Collect(maps.Values(s.Files))...)
		w.Converged()
		retired[arrival] = "possibly_retired"
	}
}

func TestAnEntryOfFilesThatDoesNotExistIsNotFoundAfterHistoryHasExpired(t *testing.T) {
	t.Parallel()
	for _, on := range []laketest.Backend{laketest.SQLiteAndDisk, laketest.SQLiteAndS3} {
		t.Run(on.Name, func(t *testing.T) {
			t.Parallel()
			s := on.Open(t)
			s.PutRows("a/1")
			w := s.Workdir(laketest.ErrorsFile, `files = ["$LAKE/a/1", "$LAKE/a/absent"]`)
			w.Apply().OK()
			check.Equal(t, "the error rows while the history is whole", s.Codes(w.Errors()), map[string]string{"a/absent": "file_not_found"})

			rewriteAndExpire(s, "a")
			w.Apply().OK()
			check.Equal(t, "the error rows", s.Codes(w.Errors()), map[string]string{"a/1": "possibly_retired", "a/absent": "file_not_found"})
			laketest.SameRows(t, "the rows", s.Read("a").Rows, s.Files["a/1"])
		})
	}
}
