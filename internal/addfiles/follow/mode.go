package follow

// Mode is how closely a table follows its source.
type Mode uint8

// The modes.
const (
	// Append only adds files.
	Append Mode = iota
	// Mirror also removes and replaces the files that this source gave.
	Mirror
	// Overwrite makes the table exactly the source.
	Overwrite
)

func (m Mode) String() string { return [...]string{"append", "mirror", "overwrite"}[m] }
