package listing

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// leaves reports whether a path is another shard's, and notes its table if so. A path without a table goes with
// the table in whose folder it lies, since no other shard lists that folder.
func (all *tables) leaves(f routed) bool {
	shard := all.selection.Shard
	switch table := f.to.Table; {
	case !shard.IsPart(), all.byName[table] != nil:
		return false
	case table == "":
		if shard.Has(all.homes.Of(f.Path)) {
			return false
		}
	case all.leftovers.Elsewhere[table] == "" && shard.Has(table):
		return false
	}
	all.noteElsewhere(f.to.Table, f.Path)
	return true
}

// noteElsewhere takes a path that is left to another shard, and its table or "". It keeps
// the first path of each table, so that nothing depends on the order of the listing.
func (all *tables) noteElsewhere(table, path string) {
	// This shard can no longer tell that the pattern, or an entry of exclude, matches nothing.
	all.matched, all.misses.IsPartial = true, true
	if first := all.leftovers.Elsewhere[table]; table != "" && (first == "" || path < first) {
		all.leftovers.Elsewhere[table] = path
	}
}

// leavesFolder reports whether all that a folder may hold is another shard's, so that it need not be listed.
func (w *walk) leavesFolder(folder string) bool {
	shard, homes := w.tables.selection.Shard, w.tables.homes
	if !shard.IsPart() || !homes.Settle(folder) || shard.Has(homes.Of(folder)) {
		return false
	}
	// The log of a folder further up speaks for the tables of every shard.
	if m, mayBeLog := route.FindMarker(folder+"0.metadata.json", len(folder)); mayBeLog && len(m.Root) >= len(w.Router.Prefix()) {
		return false
	}
	sample, to := w.Router.RouteRoot(folder)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.tables.noteElsewhere(to.Table, sample)
	return true
}
