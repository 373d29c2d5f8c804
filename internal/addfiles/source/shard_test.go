package source

import "testing"

// The shards of one lake may run different releases, so these values must stay as they are.
func TestATablesShardNeverChanges(t *testing.T) {
	counts := []int{2, 3, 8, 100, 100_000}
	for table, indexes := range map[string][]int{
		"default.orders":    {1, 0, 1, 1, 24001},
		"DEFAULT.Orders":    {1, 0, 1, 1, 24001},
		"default.customers": {0, 1, 2, 46, 27746},
		"sales.eu.events":   {1, 0, 1, 77, 88577},
		"db.Ünïcode":        {1, 0, 7, 95, 70495},
		"db.üNÏcode":        {1, 0, 7, 95, 70495},
		"db.注文":             {1, 1, 5, 37, 6837},
		"":                  {0, 0, 0, 0, 0},
	} {
		for i, count := range counts {
			for _, index := range []int{indexes[i], (indexes[i] + 1) % count} {
				if has := (Shard{Index: index, Count: count}).Has(table); has != (index == indexes[i]) {
					t.Errorf("shard %d of %d has %q: %t", index, count, table, has)
				}
			}
		}
		if !(Shard{}).Has(table) || !(Shard{Count: 1}).Has(table) {
			t.Errorf("the only shard lacks %q", table)
		}
	}
}
