package source

// Identity tells one registration's files from those of another that feeds the same table.
// The zero Identity is that of a dry run which will never commit.
type Identity struct {
	// ID is random, and lasts as long as the resource's state does.
	ID string
	// Predecessors are the ids under which tables knew this source before its state was lost.
	Predecessors []string
	// IsNew is set if there is no state, so that a table may know this source under any id.
	IsNew bool
	// Former is the shard that the state has. A table outside it may know this source under any id too: that of its last shard.
	Former Shard
	// Inherited, if set, reports whether the arguments that the resource had when it got its ID gave a path to a table.
	// It accounts for the files that were registered before tables recorded their sources.
	Inherited func(table, path string) bool
}

// IsNewTo reports whether a table may know this source under any id.
func (i Identity) IsNewTo(table string) bool { return i.IsNew || !i.Former.Has(table) }

// Fingerprint is how a table recognises a source whose Identity was lost. Its values are stored, and reveal no path.
type Fingerprint struct {
	// Pattern is a hash of the absolute pattern and of whether the files are listed or named, and Exclude one of the exclusions.
	Pattern, Exclude uint64
}
