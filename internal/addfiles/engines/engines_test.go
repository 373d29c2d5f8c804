package engines

import (
	"slices"
	"strings"
	"testing"
)

func TestATextNamesJustTheEnginesThatHaveTrouble(t *testing.T) {
	for _, row := range slices.Concat(features[NoFeature+1:], quirks[:]) {
		if len(row.effects) == 0 {
			t.Errorf("no engine has trouble with %q", row.text)
		}
		for _, e := range []engine{spark, pyIceberg} {
			if _, troubled := row.effects[e]; troubled != strings.Contains(row.text, string(e)) {
				t.Errorf("%s has trouble: %t, but the text is %q", e, troubled, row.text)
			}
		}
	}
}

func TestOnlyWrongValuesCountAsMisreading(t *testing.T) {
	var got []Feature
	for f := range Feature(len(features)) {
		if f.IsMisread() {
			got = append(got, f)
		}
	}
	if !slices.Equal(got, []Feature{MillisecondTimestamp, TwoLevelList}) {
		t.Errorf("got %q", got)
	}
}

func TestEachQuirkHasItsOwnCaution(t *testing.T) {
	for q, words := range map[Quirks][]string{
		0: nil, RunLengthBooleans: {"run-length"}, RareCodec: {"Brotli"}, OldLZ4: {"LZ4"}, SignedDecimalBounds: {"decimal"},
		OldLZ4 | RunLengthBooleans: {"run-length", "LZ4"},
	} {
		if got := q.Cautions(); !slices.EqualFunc(got, words, strings.Contains) {
			t.Errorf("%04b: got %q, want them about %q", q, got, words)
		}
	}
}

func TestAWriterIsDoubtedUntilTheVersionThatFixedIt(t *testing.T) {
	const allBytes = WrongByteBounds | WrongDecimalBounds
	for createdBy, want := range map[string]WriterFaults{
		"":                                      allBytes,
		"parquet-mr":                            allBytes,
		"parquet-mr version 1.7.9 (build abc)":  allBytes,
		"parquet-mr version 1.8.0":              0,
		"parquet-mr version 1.10.1":             0,
		"parquet-mr version 2.0":                0,
		"parquet-cpp version 1.5.1-SNAPSHOT":    WrongDecimalBounds | WrongNullCounts | OwnLZ4Framing,
		"parquet-cpp-arrow version 3.0.0":       WrongDecimalBounds | WrongNullCounts,
		"parquet-cpp-arrow version 4.0.0":       WrongNullCounts,
		"parquet-cpp-arrow version 5.0.0":       WrongNullCounts,
		"parquet-cpp-arrow version 6.0.0":       0,
		"parquet-cpp-arrow version 21.0.0":      0,
		"DuckDB version v1.1.0 (build fa5c2fe)": 0,
	} {
		if got := FaultsOf([]byte(createdBy)); got != want {
			t.Errorf("%q: got %04b, want %04b", createdBy, got, want)
		}
	}
}
