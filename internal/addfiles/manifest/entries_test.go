package manifest

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
)

func TestEntriesAreWhatIcebergGoOrWeWrote(t *testing.T) {
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 8))
		s := randomSample(r, 1+int(seed%3), 1+r.IntN(6))
		for writer, m := range map[string]Written{"iceberg-go": s.libraryWrite(iceberg.ManifestContentData, allAdded), "we": s.write()} {
			seen := 0
			err := Entries(m.Bytes, func(got *Entry) error {
				f := &s.files[seen]
				want := &Entry{Path: f.Path, Format: f.Format, Rows: f.Rows, Size: f.Size, Partition: s.key(f), Metrics: f.Metrics, SplitOffsets: f.SplitOffsets}
				if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
					t.Fatalf("seed %d (-%s wrote +read):\n%s", seed, writer, diff)
				}
				seen++
				return nil
			})
			if err != nil || seen != len(s.files) {
				t.Fatalf("seed %d: %d of %d entries: %v", seed, seen, len(s.files), err)
			}
		}
	}
}

func TestEntriesStopAtTheVisitorsError(t *testing.T) {
	stop, seen := errors.New("stop"), 0
	err := Entries(manifestOf(testEncoder(2, column.String), 11, nil, nil).Bytes, func(*Entry) error {
		seen++
		return stop
	})
	if !errors.Is(err, stop) || seen != 1 {
		t.Errorf("got %v after %d entries", err, seen)
	}
}

func TestEqualPartitionsHaveOneKeyHoweverTheyAreStored(t *testing.T) {
	id := uuid.MustParse("f79c3e09-677c-4bbd-a479-3f349cb785e7")
	single := func(x float32) column.Value { return column.IntValue(int32(math.Float32bits(x))) }
	double := func(x float64) column.Value { return column.LongValue(int64(math.Float64bits(x))) }
	text := func(s string) []byte { return avrofile.AppendBytes(nil, s) }
	type encodings map[string][]byte
	keys := map[string]string{}
	for name, c := range map[string]struct {
		kind   column.Kind
		value  column.Value
		stored encodings
	}{
		"a long":          {column.Long, column.LongValue(-7), encodings{avroInt: longs(-7), `[` + avroLong + `,"null"]`: longs(0, -7)}},
		"a day":           {column.Date, column.IntValue(0), encodings{avroInt: longs(0), `{"type":"int","logicalType":"date"}`: longs(0)}},
		"a double":        {column.Double, double(1.5), encodings{`"float"`: single(1.5), `"double"`: double(1.5)}},
		"NaN":             {column.Float, column.IntValue(0x7fc00001), encodings{`"double"`: column.LongValue(0x7ff8 << 48)}},
		"null":            {column.String, nil, encodings{`"null"`: nil, `["null","string"]`: longs(0), `["int","null"]`: longs(1)}},
		"an empty string": {column.String, column.Value{}, encodings{avroString: text("")}},
		"a fixed":         {column.Fixed, column.Value{0xff, 0xfe}, encodings{`{"type":"fixed","name":"f","size":2}`: {0xff, 0xfe}}},
		"a uuid": {column.UUID, id[:], encodings{
			`{"type":"fixed","name":"f","size":16,"logicalType":"uuid"}`: id[:], `{"type":"string","logicalType":"uuid"}`: text(id.String()),
		}},
		"a decimal": {column.Decimal, column.DecimalValue(big.NewInt(-2)), encodings{
			`{"type":"fixed","name":"f","size":3,"logicalType":"decimal"}`: {0xff, 0xff, 0xfe}, `{"type":"bytes","logicalType":"decimal"}`: text("\xff\xfe"),
		}},
	} {
		want := AppendPartitionKey(nil, []column.Type{column.Of(c.kind)}, []column.Value{c.value})
		if other, taken := keys[string(want)]; taken {
			t.Errorf("%s has the key of %s", name, other)
		}
		keys[string(want)] = name
		for avro, stored := range c.stored {
			schema := record("entry", required("partition", partitionID, record("p", required("f", 1000, avro))), required("status", statusID, avroInt),
				required("path", pathID, avroString), required("rows", rowsID, avroLong), required("size", sizeID, avroLong))
			got := slices.Collect(must(List(containerOf(schema, 1, slices.Concat(stored, entryWith(statusAdded))))).All())[0].Partition
			if !bytes.Equal(got, want) {
				t.Errorf("%s as %s has the key %x, want %x", name, avro, got, want)
			}
		}
	}
}
