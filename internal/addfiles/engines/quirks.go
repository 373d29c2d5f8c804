package engines

// Quirks are the ways in which a file is stored that some engine cannot cope with. No schema shows them.
type Quirks uint8

// The quirks. Their values are kept in caches.
const (
	RunLengthBooleans Quirks = 1 << iota
	RareCodec
	// OldLZ4 is the codec that Hadoop frames in one way and parquet-cpp 1.x did in another.
	OldLZ4
	SignedDecimalBounds
)

// quirks are in the order of their bits.
var quirks = [...]trouble{
	{effects{spark: fails},
		"a boolean column is run-length encoded: " + rowReaderOnly},
	{effects{spark: fails},
		"a file is compressed with Brotli or LZO: Spark fails on it without an extra codec"},
	{effects{spark: fails},
		"a file is compressed with the LZ4 of parquet-cpp 1.x: Spark may fail on it"},
	{effects{pyIceberg: missesRows},
		"an old writer ordered the statistics of a decimal column wrongly: PyIceberg believes them, and can miss rows when it filters on that column"},
}

// Cautions describes each quirk.
func (q Quirks) Cautions() []string {
	var cautions []string
	for bit, quirk := range quirks {
		if q&(1<<bit) != 0 {
			cautions = append(cautions, quirk.text)
		}
	}
	return cautions
}
