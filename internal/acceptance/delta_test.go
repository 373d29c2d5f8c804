package acceptance

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/deltalog"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

const deltaLogs = `table_logs = ["delta"]`

// deltaTable is the folder "orders" of a site's lake.
type deltaTable struct {
	site    *laketest.Site
	version int
}

// commit writes each added file with one row, and then the next version.
func (d *deltaTable) commit(added []string, removed ...string) {
	var actions []deltalog.Action
	if d.version == 0 {
		actions = append(actions, deltalog.Create("id long"))
	}
	for _, name := range added {
		file := laketest.IDs(d.site.NextID())
		d.site.Put(laketest.Files{"orders/" + name: file})
		actions = append(actions, deltalog.Add(name, len(file.Data)))
	}
	for _, name := range removed {
		actions = append(actions, deltalog.Remove(name))
	}
	path, content := deltalog.Commit(d.version, actions...)
	d.site.Put(laketest.Files{"orders/" + path: laketest.Raw(content)})
	d.version++
}

func TestASavedPlanCommitsItsDeltaVersionHoweverFarTheLogHasMoved(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndDisk.Open(t)
	orders := &deltaTable{site: s}
	orders.commit([]string{"1", "2"})
	w := s.Workdir(deltaLogs, mirror, "as_of = plantimestamp()")

	// The first plan creates the resource, and the second updates it. They reach their applies in different ways.
	w.Plan().OK()
	check.Contains(t, w.PlanText(), "Delta version 0")
	orders.commit([]string{"3"}, "1")
	w.ApplyPlan().OK()
	s.Holds("orders", "orders/1", "orders/2")

	w.Plan().OK()
	check.Contains(t, w.PlanText(), "Delta version 1")
	orders.commit([]string{"4"}, "2", "3")
	w.ApplyPlan().OK()
	s.Holds("orders", "orders/2", "orders/3")

	w.Apply().OK()
	w.Converged()
	check.Equal(t, "gc.enabled", s.Holds("orders", "orders/4").Properties["gc.enabled"], "false")
}

func TestAnUnchangedDeltaTableCostsNoListingOfItsDataAndNoFooter(t *testing.T) {
	t.Parallel()
	s := laketest.SQLiteAndS3.Open(t)
	orders := &deltaTable{site: s}
	orders.commit([]string{"a/1", "b/2"})
	orders.commit([]string{"a/3"}, "a/1")
	s.PutRows("users/1")
	storage := s.ProxyS3()
	w := s.Workdir(deltaLogs, mirror)
	w.Apply().OK()
	s.Holds("orders", "orders/b/2", "orders/a/3")
	s.HoldsAll("users")

	_, key, _ := strings.Cut(strings.TrimPrefix(s.Lake.Location("orders/"), "s3://"), "/")
	touchesData := func(c proxy.Call) bool {
		if !proxy.Listings(c) {
			return strings.Contains(c.URL.Path, key) && !strings.Contains(c.URL.Path, "/_delta_log/")
		}
		prefix := c.URL.Query().Get("prefix")
		return strings.HasPrefix(key, prefix) && !c.URL.Query().Has("delimiter") || strings.HasPrefix(prefix, key) && prefix != key+"_delta_log/"
	}
	before := len(storage.Calls(touchesData))
	check.Equal(t, "whether the apply read footers", before >= 2, true)
	w.Converged()
	check.Equal(t, "requests for the table's data", len(storage.Calls(touchesData))-before, 0)
}
