package engines

// engine is a reader of Iceberg tables.
type engine string

const (
	spark     engine = "Spark"
	pyIceberg engine = "PyIceberg"
)

// effect is the worst that an engine does with a file.
type effect uint8

const (
	// fails is an error, on some queries or on all.
	fails effect = iota + 1
	// missesRows is a filter that drops rows which match it.
	missesRows
	// misreads is wrong values without an error.
	misreads
)

// trouble is one row of the tables in this package. An engine that is not in effects has no trouble.
type trouble struct {
	effects effects
	text    string
}

type effects map[engine]effect

const rowReaderOnly = "Spark may fail on it unless the table property read.parquet.vectorization.enabled is false"
