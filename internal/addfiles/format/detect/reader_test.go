package detect

import (
	"errors"
	"slices"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet"
)

func TestMagicBytesTellTheFormat(t *testing.T) {
	for name, c := range map[string]struct {
		file string
		kind format.Kind
		code finding.Code
	}{
		"an empty file":           {"", format.Unknown, finding.CorruptFile},
		"text":                    {"id,name\n1,a\n", format.Unknown, finding.UnknownFormat},
		"Parquet's magic alone":   {"PAR1", format.Parquet, finding.CorruptFile},
		"Parquet without its end": {string(parquetSample()[:200]), format.Parquet, finding.CorruptFile},
		"an encrypted footer":     {"PARE....\x04\x00\x00\x00PARE", format.Parquet, finding.EncryptedFile},
		"ORC's magic alone":       {"ORC", format.ORC, finding.CorruptFile},
		"Avro's magic alone":      {"Obj\x01", format.Avro, finding.CorruptFile},
		"another version of Avro": {"Obj\x02", format.Unknown, finding.UnknownFormat},
	} {
		if got := read(inMemory(c.file)); got.Format != c.kind || got.Problem == nil || got.Problem.Code != c.code {
			t.Errorf("%s: got %s with %+v", name, got.Format, got.Problem)
		}
	}
}

var errStorage = errors.New("the store is down")

// flaky is a file of which the read numbered failAt, from 1, fails.
type flaky struct {
	inMemory
	reads, failAt int
}

func (f *flaky) Range(offset, n int64) ([]byte, error) {
	f.reads++
	if f.reads == f.failAt {
		return nil, errStorage
	}
	return f.inMemory.Range(offset, n)
}

func samples() [][]byte { return [][]byte{parquetSample(), orcSample(), avroSample()} }

func TestAFailedReadIsAnErrorAndNoVerdictOnTheFile(t *testing.T) {
	r := Reader{Schemas: &Schemas{}, CountAvroRows: true}
	for _, sample := range samples() {
		sound := &flaky{inMemory: sample}
		whole, _ := r.Read(sound, 0)
		if whole.Rows != 2 {
			t.Fatalf("the sample gives %+v", whole)
		}
		for failAt := 1; failAt <= sound.reads; failAt++ {
			if facts, err := r.Read(&flaky{inMemory: sample, failAt: failAt}, 0); !errors.Is(err, errStorage) || facts.Problem != nil {
				t.Errorf("%s, read %d: got %+v, %v", whole.Format, failAt, facts.Problem, err)
			}
		}
	}
}

func TestTheTailThatWasNeededTakesOneRead(t *testing.T) {
	r, sample := Reader{Schemas: &Schemas{}}, parquetSample()
	needed := int64(len(footerOf(sample)) + parquet.TrailerSize)
	for tail, want := range map[int64]int{0: 2, needed - 1: 2, needed: 1, 1 << 30: 1} {
		f := &flaky{inMemory: sample}
		if facts, err := r.Read(f, tail); err != nil || facts.Rows != 2 || f.reads != want || r.TailNeeded != needed {
			t.Errorf("a tail of %d takes %d reads, want %d; %d was needed, want %d; %v", tail, f.reads, want, r.TailNeeded, needed, err)
		}
	}
}

func TestReadersShareASchemaAndItsKeyMakesItAgain(t *testing.T) {
	for _, sample := range samples() {
		var shared Schemas
		var readers sync.WaitGroup
		found := make([]*format.Schema, 4)
		for i := range found {
			readers.Go(func() {
				facts, _ := (&Reader{Schemas: &shared}).Read(inMemory(sample), 64)
				found[i] = facts.Schema
			})
		}
		readers.Wait()
		s := found[0]
		if len(slices.Compact(found)) != 1 || shared.Intern(s.Key) != s {
			t.Errorf("%q was made more than once", s.Root.Short(true))
		}
		if again := new(Schemas).Intern(s.Key); again.Root.JSON() != s.Root.JSON() || len(again.Leaves) != len(s.Leaves) {
			t.Errorf("%q comes back as %q", s.Root.Short(true), again.Root.Short(true))
		}
	}
}
