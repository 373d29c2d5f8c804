package avrofile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// The records of these tests are bare strings.
const schema = `"string"`

func randomRecords(count, longest int) []string {
	r := rand.New(rand.NewPCG(uint64(count), 1))
	records := make([]string, count)
	for i := range records {
		records[i] = strings.Repeat(string(rune('a'+r.IntN(26))), r.IntN(longest))
	}
	return records
}

func encoded(records []string) (b []byte) {
	for _, record := range records {
		b = AppendBytes(b, record)
	}
	return b
}

func libraryWrite(records []string, options ...ocf.WriterOpt) []byte {
	var out bytes.Buffer
	w := must(ocf.NewWriter(&out, avro.MustParse(schema), append(options, ocf.WithBlockCount(3))...))
	for _, record := range records {
		must(0, w.Encode(record))
	}
	must(0, w.Close())
	return out.Bytes()
}

// readAll joins a container's blocks.
func readAll(in io.Reader) (count int64, joined []byte, err error) {
	r, err := NewReader(bufio.NewReader(in))
	for err == nil {
		var records int64
		var block []byte
		if records, block, err = r.Next(); errors.Is(err, io.EOF) {
			return count, joined, nil
		}
		count += records
		joined = append(joined, block...)
	}
	return 0, nil, err
}

func countAll(in io.Reader) (int64, error) {
	r, err := NewReader(bufio.NewReader(in))
	if err != nil {
		return 0, err
	}
	return r.CountRecords()
}

func TestWhatALibraryWritesIsReadInEveryCodec(t *testing.T) {
	records := randomRecords(10, 200)
	for name, options := range map[string][]ocf.WriterOpt{
		"null": nil, "deflate": {ocf.WithCodec(ocf.DeflateCodec(1))},
		"snappy": {ocf.WithCodec(ocf.SnappyCodec())}, "zstandard": {ocf.WithCodec(ocf.MustZstdCodec(nil, nil))},
	} {
		file := libraryWrite(records, options...)
		if count, joined, err := readAll(bytes.NewReader(file)); err != nil || count != 10 || !bytes.Equal(joined, encoded(records)) {
			t.Errorf("%s: %d records in %d bytes, %v", name, count, len(joined), err)
		}
		if count, err := countAll(bytes.NewReader(file)); err != nil || count != 10 {
			t.Errorf("%s: %d records are counted, %v", name, count, err)
		}
	}
}

func TestALibraryReadsWhatIsWritten(t *testing.T) {
	for name, records := range map[string][]string{"no block": nil, "one block": randomRecords(5, 50), "several blocks": randomRecords(40, blockSize/8)} {
		w := NewWriter(map[string]string{SchemaKey: schema, "content": "data"})
		for _, record := range records {
			w.Add(AppendBytes(nil, record))
		}
		r := must(ocf.NewReader(bytes.NewReader(w.Finish())))
		var got []string
		var record string
		err := r.Decode(&record)
		for ; err == nil; err = r.Decode(&record) {
			got = append(got, record)
		}
		if !errors.Is(err, io.EOF) || !slices.Equal(got, records) || string(r.Metadata()["content"]) != "data" {
			t.Errorf("%s: %d of %d records, then %v; the metadata is %q", name, len(got), len(records), err, r.Metadata())
		}
	}
}

func TestAContainerMayEndOnlyAfterAWholeBlock(t *testing.T) {
	file := libraryWrite(randomRecords(5, 20))
	sync := file[len(file)-syncSize:]
	for n := range file {
		var want error
		if !bytes.HasSuffix(file[:n], sync) {
			want = ErrDamaged
		}
		_, _, readErr := readAll(bytes.NewReader(file[:n]))
		_, countErr := countAll(bytes.NewReader(file[:n]))
		if !errors.Is(readErr, want) || !errors.Is(countErr, want) {
			t.Errorf("the first %d bytes give %v and %v, want %v", n, readErr, countErr, want)
		}
	}
}

func longs(values ...int64) (b []byte) {
	for _, v := range values {
		b = binary.AppendVarint(b, v)
	}
	return b
}

var noSync = make([]byte, syncSize)

func headerWith(codec string) []byte {
	return slices.Concat([]byte(Magic), longs(1), encoded([]string{codecKey, codec}), longs(0), noSync)
}

func TestDamageIsNoticed(t *testing.T) {
	snappy := libraryWrite([]string{"a literal"}, ocf.WithCodec(ocf.SnappyCodec()))
	for name, file := range map[string][]byte{
		"another magic":                      slices.Concat([]byte("Obj\x02"), longs(0), noSync),
		"a key of negative length":           slices.Concat([]byte(Magic), longs(1, -1)),
		"a header without end":               slices.Concat([]byte(Magic), longs(maxHeaderKeys+1), make([]byte, 2*maxHeaderKeys+3), noSync),
		"a negative count":                   slices.Concat(headerWith("null"), longs(-1, 0), noSync),
		"a negative size":                    slices.Concat(headerWith("null"), longs(1, -1), noSync),
		"another sync marker":                slices.Concat(headerWith("null"), longs(1, 0), bytes.Repeat([]byte{1}, syncSize)),
		"a snappy block with a changed byte": bytes.Replace(snappy, []byte("literal"), []byte("lateral"), 1),
		"a snappy block without a checksum":  slices.Concat(headerWith("snappy"), longs(1, 1, 0), noSync),
	} {
		if _, _, err := readAll(bytes.NewReader(file)); !errors.Is(err, ErrDamaged) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAHeaderMayStateItsSize(t *testing.T) {
	pair := encoded([]string{SchemaKey, schema})
	file := slices.Concat([]byte(Magic), longs(-1, int64(len(pair))), pair, longs(0), noSync)
	if r, err := NewReader(bufio.NewReader(bytes.NewReader(file))); err != nil || string(r.Metadata[SchemaKey]) != schema {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestAnUnknownCodecCanBeCountedButNotRead(t *testing.T) {
	file := slices.Concat(headerWith("xz"), longs(7, 0), noSync)
	if count, err := countAll(bytes.NewReader(file)); err != nil || count != 7 {
		t.Errorf("%d records are counted, %v", count, err)
	}
	if _, _, err := readAll(bytes.NewReader(file)); err == nil || err.Error() != `its codec "xz" is not supported` {
		t.Errorf("got %v", err)
	}
}

func TestCountsThatOverflowAreDamage(t *testing.T) {
	block := slices.Concat(longs(1<<62, 0), noSync)
	if count, err := countAll(bytes.NewReader(slices.Concat(headerWith("null"), block, block))); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %d, %v", count, err)
	}
}

func TestAFailureOfTheInputIsNotTakenForDamage(t *testing.T) {
	file, failure := libraryWrite(randomRecords(5, 20)), errors.New("connection reset")
	for n := range file {
		if _, _, err := readAll(io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(failure))); !errors.Is(err, failure) {
			t.Errorf("a failure after %d bytes gives %v", n, err)
		}
	}
}
