package history

// The keys of a snapshot's summary that say where its files and their metrics came from.
const (
	// ReadDataKey has the value of read_data with which the snapshot's files were added, unless that was "never".
	ReadDataKey = PropertyPrefix + "read-data"
	// SourceVersionKey has the version of the source's log that the table equals after the snapshot, as far as that source gave it.
	SourceVersionKey = PropertyPrefix + "source-version"
	// RepairedKey counts the entries whose metrics the snapshot has put right.
	RepairedKey = PropertyPrefix + "repaired-entries"
)
