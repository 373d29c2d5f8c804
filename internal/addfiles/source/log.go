package source

import (
	"context"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Log reads the folders of one table format, in which only a log knows the live files.
type Log interface {
	// Read returns a table without a name. It lists no folder of data. Whatever is wrong with the log is the table's Refusal,
	// so an error is the context's or the space's.
	Read(ctx context.Context, space *spill.Space, query LogQuery) (Table, error)
}

// LogQuery asks for one version of a folder's table.
type LogQuery struct {
	// Root ends in a slash.
	Root string
	// Pinned, if set, is the Edition.Version to read. Otherwise that is the newest one which AsOf does not exclude.
	Pinned string
	AsOf   Cutoff
	// Zone is that of times which state none, or nil.
	Zone *time.Location
}

// Edition is the version of a log that a table's files come from. They belong together, so no cut-off applies to single ones.
type Edition struct {
	// Version is for LogQuery.Pinned, and "" if the table has no log or none of it could be read.
	Version string
	// Label names it for people, as in "Delta version 12".
	Label string
	// Time is when it was committed, in Unix nanoseconds, as a cut-off sees it.
	Time int64
	// IsLate is set, and nothing else, if the cut-off excludes even the table's first version.
	IsLate bool
}
