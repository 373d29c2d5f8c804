package faulttest

import (
	"github.com/apache/iceberg-go"
)

// otherDeeds are what the other engine may do to a table in one round.
var otherDeeds = [][]string{
	{}, {"append"}, {"append", "evolve"}, {"evolve"}, {"compact"}, {"delete"}, {"expire"},
	{"compact", "expire"}, {"compact", "append", "expire"}, {"delete", "append", "expire"},
}

// disturb makes one try, which may lose to a client. What was acknowledged must stay.
func (r *soakRun) disturb(table, deed, name string) {
	t, live, err := r.other.read(table)
	if err != nil || t == nil || t.CurrentSnapshot() == nil {
		return
	}
	var removed, added []iceberg.DataFile
	switch {
	case deed == "evolve":
		if err = r.other.addColumn(t, name); err == nil {
			r.columns[table] = append(r.columns[table], name)
		}
	case deed == "expire":
		r.expired[table], err = true, r.other.expire(t)
	case deed == "append" || len(live) == 0:
		added = ownFile(t, name, 1)
	case deed == "compact":
		var rows int64
		for _, f := range live {
			rows += f.Count()
		}
		removed, added = live, ownFile(t, name, rows)
	default:
		removed = live[:1]
	}
	if len(removed)+len(added) > 0 {
		err = r.other.replace(t, removed, added)
	}
	r.logf("the other engine's %s: %v", deed, err)
	if err == nil {
		r.totals.add("commits of the other engine", 1)
		r.change(table, locations(removed), func(f *fileModel) { f.retired = true })
		r.change(table, locations(added), func(f *fileModel) { f.reviewed, f.allowed, f.owed = true, true, true })
	}
}

func locations(files []iceberg.DataFile) (all []string) {
	for _, f := range files {
		all = append(all, f.FilePath())
	}
	return all
}
