package faulttest

import (
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// onePartition returns a resource whose pattern is one partition of the folder events, where S3 answers
// each look for a Delta log with a status.
func onePartition(t *testing.T, s *laketest.Site, status int) (*laketest.Workdir, *laketest.Proxy) {
	t.Helper()
	s.PutRows("events/day=1/1", "events/day=1/2")
	storage := s.ProxyS3()
	storage.Inject(func(c proxy.Call) bool {
		return proxy.Listings(c) && strings.HasSuffix(c.URL.Query().Get("prefix"), "/events/_delta_log/")
	}, proxy.Always, proxy.Status(status))
	return laketest.NewWorkdir(t, s.Blocks(`
resource "iceberg_file_registration" "lake" {
  path_pattern      = "$LAKE/events/day=1/**"
  table             = "$NS.events"
  hive_partitioning = false
}`)), storage
}

func TestAFailedLookForADeltaLogAboveThePatternRefusesTheTable(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndS3.Open(t)
	s.Put(files{"events/_delta_log/00000000000000000000.json": laketest.Raw("{}")})
	w, storage := onePartition(t, s, http.StatusServiceUnavailable)

	check.Contains(t, w.Apply().OK().Warnings(), s.Table("events")+" refused")
	check.Contains(t, onlyRefusal(t, w, s.Table("events")), "it is not known whether", s.Lake.Location("events/_delta_log/"), "503")
	s.Lacks("events")
	w.Converged()

	storage.Heal()
	check.Contains(t, w.Apply().OK().Warnings(), s.Table("events")+" refused", "a table of Delta Lake")
	s.Lacks("events")
}

func TestADeniedLookForADeltaLogAboveThePatternOnlyWarns(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndS3.Open(t)
	w, storage := onePartition(t, s, http.StatusForbidden)

	warning := "The credentials may not list " + s.Lake.Location("events/")
	check.Contains(t, w.Apply().OK().Warnings(), warning, "Delta Lake")
	s.HoldsAll("events")
	check.Contains(t, w.Converged().Warnings(), warning)

	storage.Heal()
	check.Equal(t, "that it still warns once the look is allowed", strings.Contains(w.Converged().Warnings(), warning), false)
}
