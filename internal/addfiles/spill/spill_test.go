package spill

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
)

type record struct {
	Name, Note string
	Number     int64
	Flag       bool
	Kind       uint8
	Data       []byte
	Parts      [][]byte
	Owner      *int
}

func (r *record) Key() string { return r.Name }

func (r *record) Transcode(c *Coder) {
	Text(c, &r.Name)
	Text(c, &r.Note)
	c.Int(&r.Number)
	c.Bool(&r.Flag)
	Byte(c, &r.Kind)
	Bytes(c, &r.Data)
	List(c, &r.Parts, Bytes)
	Shared(c, &r.Owner)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func randomRecords(seed uint64, count int) []record {
	random, owners := rand.New(rand.NewPCG(seed, 0)), []*int{nil, new(1), new(2)}
	records := make([]record, count)
	for i := range records {
		records[i] = record{
			Name: fmt.Sprintf("s3://lake/a-folder-with-a-long-name/%x", random.IntN(count)), Note: []string{"", "a", "ab", "\xff"}[random.IntN(4)],
			Number: int64(random.Uint64()), Flag: random.IntN(2) == 0, Kind: uint8(random.IntN(256)), Owner: owners[random.IntN(3)],
			Data:  [][]byte{nil, {}, bytes.Repeat([]byte{byte(i)}, random.IntN(300))}[random.IntN(3)],
			Parts: [][][]byte{nil, {nil, {}, {7}}}[random.IntN(2)],
		}
	}
	return records
}

func sorted(records []record) []record {
	return slices.SortedStableFunc(slices.Values(records), func(a, b record) int { return strings.Compare(a.Name, b.Name) })
}

func runOf(space *Space, records []record) (Run[record], error) {
	return Sort(space, func(add func(record) error) error {
		for _, r := range records {
			if err := add(r); err != nil {
				return err
			}
		}
		return nil
	})
}

func wantRecords(t *testing.T, run Run[record], want []record) {
	t.Helper()
	var got []record
	err := run.Each(func(r *record) error {
		got = append(got, *r)
		return nil
	})
	if err != nil || run.Len() != len(want) || len(want) > 0 && !reflect.DeepEqual(got, want) {
		t.Fatalf("the run has %d records and gives %d, which differ from the %d expected: %v", run.Len(), len(got), len(want), err)
	}
}

func onDisk(run Run[record]) (blocks int) {
	for _, b := range run.blocks {
		if b.file != nil {
			blocks++
		}
	}
	return blocks
}

func TestRecordsComeBackSortedWhereverTheyAreKept(t *testing.T) {
	for name, c := range map[string]struct {
		memory  int64
		records int
		spills  bool
	}{
		"in memory":                          {DefaultMemory, 3000, false},
		"partly on disk":                     {2 * blockSize, 3000, true},
		"on disk, and sorted in two batches": {0, sortedAtOnce + 10, true},
		"no records":                         {0, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			temporary := t.TempDir()
			t.Setenv("TMPDIR", temporary)
			records := randomRecords(1, c.records)
			run := must(runOf(NewPool(c.memory).NewSpace(), records))
			wantRecords(t, run, sorted(records))
			if (onDisk(run) > 0) != c.spills {
				t.Errorf("%d blocks are on disk", onDisk(run))
			}
			if left := must(os.ReadDir(temporary)); len(left) > 0 {
				t.Errorf("a crash would leave %s behind", left[0].Name())
			}
		})
	}
}

func TestRecordsThatBeginInOrderAreSortedAllTheSame(t *testing.T) {
	for _, inOrder := range []int{20, 2000, 3000} {
		records := randomRecords(4, 3000)
		copy(records, sorted(records[:inOrder]))
		wantRecords(t, must(runOf(NewPool(blockSize).NewSpace(), records)), sorted(records))
	}
}

func TestARecordMayBeLargerThanABlock(t *testing.T) {
	records := []record{{Name: "a"}, {Name: "b", Data: bytes.Repeat([]byte{1}, 3*blockSize)}, {Name: "c"}}
	wantRecords(t, must(runOf(NewPool(0).NewSpace(), records)), records)
}

func TestOffsetsPast64GiBDoNotWrap(t *testing.T) {
	records := sorted(randomRecords(2, 100))
	run := must(runOf(NewPool(0).NewSpace(), records))
	// A sparse file stands in for all that came before.
	b := &run.blocks[0]
	must(b.file.WriteAt(must(b.read()), 65<<30))
	must(b.file.WriteAt(make([]byte, b.length), b.offset))
	b.offset = 65 << 30
	wantRecords(t, run, records)
}

func TestSlicesOfARunAreSlicesOfItsRecords(t *testing.T) {
	records := sorted(randomRecords(3, 3000))
	run, random := must(runOf(NewPool(blockSize).NewSpace(), records)), rand.New(rand.NewPCG(3, 1))
	for range 30 {
		from := random.IntN(len(records))
		to := from + random.IntN(len(records)-from+1)
		wantRecords(t, run.Slice(from, to), records[from:to])
		if got := must(run.At(from)); !reflect.DeepEqual(got, records[from]) {
			t.Fatalf("record %d is %+v", from, got)
		}
		wantRecords(t, run.Slice(from, to).Slice((to-from)/2, to-from), records[from+(to-from)/2:to])
	}
}

func TestMergeAndJoinAgreeWithSlices(t *testing.T) {
	space := NewPool(blockSize).NewSpace()
	for seed := range uint64(10) {
		left, right := sorted(randomRecords(seed, 200*int(seed))), sorted(randomRecords(seed+100, 700))
		a, b := must(runOf(space, left)), must(runOf(space, right))
		wantRecords(t, must(Merge(space, a, Run[record]{}, b)), sorted(slices.Concat(left, right)))

		visited := 0
		err := Join(a, b, func(l *record, got []record) error {
			want := slices.DeleteFunc(slices.Clone(right), func(r record) bool { return r.Name != l.Name })
			if len(got) != len(want) || len(want) > 0 && !reflect.DeepEqual(got, want) {
				return fmt.Errorf("%s is joined with %d records, not %d", l.Name, len(got), len(want))
			}
			visited++
			return nil
		})
		if err != nil || visited != len(left) {
			t.Fatalf("seed %d: %d of %d were visited: %v", seed, visited, len(left), err)
		}
	}
}

func TestADistinctSorterKeepsTheFirstOfAKeyAndCanBeFinishedTwice(t *testing.T) {
	s := NewDistinctSorter[record](NewPool(DefaultMemory).NewSpace())
	add := func(name string, number int64) { must(0, s.Add(record{Name: name, Number: number})) }
	add("b", 1)
	add("b", 2)
	first := must(s.Finish())
	add("b", 3)
	add("a", 4)
	wantRecords(t, must(s.Finish()), []record{{Name: "a", Number: 4}, {Name: "b", Number: 1}})
	wantRecords(t, first, []record{{Name: "b", Number: 1}})
}

func TestAWriterRejectsRecordsOutOfOrder(t *testing.T) {
	w := NewWriter[record](NewPool(0).NewSpace())
	if err := errors.Join(w.Add(record{Name: "b"}), w.Add(record{Name: "a"})); err == nil {
		t.Fatal("a was taken after b")
	}
}

func TestReleasedMemoryIsUsedAgainAndTheRunStaysReadable(t *testing.T) {
	records := sorted(randomRecords(4, 1500))
	parent := NewPool(3 * blockSize).NewSpace()
	first := must(runOf(parent.Child(), records))
	crowded := must(runOf(parent.Child(), records))
	parent.Release()
	roomy := must(runOf(parent.Child(), records))
	if onDisk(first) > 0 || onDisk(crowded) == 0 || onDisk(roomy) > 0 {
		t.Errorf("the blocks on disk are %d, %d and %d", onDisk(first), onDisk(crowded), onDisk(roomy))
	}
	wantRecords(t, first, records)
	wantRecords(t, crowded, records)
}

func TestWithoutADiskOnlyASpaceLargerThanThePoolFails(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	pool := NewPool(4 * blockSize)
	errs := make([]error, 9)
	var all sync.WaitGroup
	for i := range errs {
		all.Go(func() { _, errs[i] = runOf(pool.NewSpace(), randomRecords(5, []int{10_000, 1500, 1500}[i%3])) })
	}
	all.Wait()
	const want = "the list and statistics of its files cannot be kept in a temporary file: no such file or directory; free some space there, or set TMPDIR"
	for i, err := range errs {
		if i%3 == 0 && fmt.Sprint(err) != want || i%3 != 0 && err != nil {
			t.Errorf("space %d: %v", i, err)
		}
	}
}

func TestALostBlockIsAnErrorAndNeverAShorterRun(t *testing.T) {
	space, records := NewPool(0).NewSpace(), randomRecords(6, 3000)
	whole, cut := must(runOf(space, records)), must(runOf(space, records))
	last := cut.blocks[len(cut.blocks)-1]
	must(0, last.file.Truncate(last.offset))
	ignore := func(*record) error { return nil }
	_, mergeErr := Merge(NewPool(DefaultMemory).NewSpace(), whole, cut)
	_, findErr := cut.Find(func(*record) bool { return false })
	for name, err := range map[string]error{
		"Each": cut.Each(ignore), "Find": findErr, "Merge": mergeErr, "EachDistinct": EachDistinct([]Run[record]{cut}, ignore),
		"Join": Join(whole, cut, func(*record, []record) error { return nil }),
	} {
		if !errors.As(err, new(*Error)) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAFileSetKnowsPathsAndVersions(t *testing.T) {
	var b FileSetBuilder
	for i := range 100 {
		b.Add(fmt.Sprint("file-", i), uint64(i))
	}
	set := b.Finish()
	for i := range 200 {
		has, same := set.Compare(fmt.Sprint("file-", i), uint64(i&^1))
		if has != (i < 100) || same != (i < 100 && i%2 == 0) || set.Len() != 100 {
			t.Errorf("file-%d: has %t, in that version %t", i, has, same)
		}
	}
}

type wider struct {
	record
	Extra int64
}

func (w *wider) Transcode(c *Coder) {
	w.record.Transcode(c)
	c.Int(&w.Extra)
}

func TestAWidenedRunHasTheSameRecordsAndZeroBesideThem(t *testing.T) {
	records := sorted(randomRecords(7, 50))
	widened := Widen(must(runOf(NewPool(0).NewSpace(), records)), func(w *wider) *record { return &w.record }).Slice(10, 50)
	copied := must(Map(NewPool(0).NewSpace(), widened, func(w *wider) wider { return *w }))
	wantRecords(t, must(Map(NewPool(0).NewSpace(), copied, func(w *wider) record {
		w.Number += w.Extra
		return w.record
	})), records[10:])
}

type withBlob struct {
	name string
	blob Blob
}

func (w *withBlob) Key() string { return w.name }

func (w *withBlob) Transcode(c *Coder) {
	Text(c, &w.name)
	c.Blob(&w.blob)
}

func TestABlobIsStoredOnceAndComesBackThroughAnyRun(t *testing.T) {
	records := sorted(randomRecords(8, 5000))
	for _, memory := range []int64{0, DefaultMemory} {
		pool := NewPool(memory)
		blobs, thin := NewBlobWriter(pool.NewSpace()), pool.NewSpace()
		run := must(Map(pool.NewSpace(), must(runOf(pool.NewSpace(), records)), func(r *record) withBlob { return withBlob{r.Name, must(blobs.Put(r.Data))} }))
		must(0, blobs.Flush())
		var reader BlobReader
		i := 0
		must(0, must(Map(thin, run, func(w *withBlob) withBlob { return *w })).Each(func(w *withBlob) error {
			if got := must(reader.Read(w.blob)); !bytes.Equal(got, records[i].Data) {
				t.Fatalf("blob %d has %d bytes of %d", i, len(got), len(records[i].Data))
			}
			i++
			return nil
		}))
		if i != len(records) || thin.size > blobs.space.size/4 {
			t.Errorf("a copy of %d records takes %d bytes, and their blobs %d", i, thin.size, blobs.space.size)
		}
	}
}

func TestRunsThatDoNotOverlapAreMergedWithoutACopy(t *testing.T) {
	records := slices.CompactFunc(sorted(randomRecords(9, 3000)), func(a, b record) bool { return a.Name == b.Name })
	from := NewPool(blockSize).NewSpace()
	low, high, rest := must(runOf(from, records[:900])), must(runOf(from, records[900:])), must(runOf(from, records[899:]))
	for name, c := range map[string]struct {
		runs   []Run[record]
		want   []record
		copies bool
	}{
		"whole runs in any order":   {[]Run[record]{high, low}, records, false},
		"not runs that share a key": {[]Run[record]{low, rest}, slices.Concat(records[:900], records[899:]), true},
		"nor a slice":               {[]Run[record]{low.Slice(0, 800), high}, slices.Concat(records[:800], records[900:]), true},
	} {
		into := NewPool(0).NewSpace()
		wantRecords(t, must(Merge(into, c.runs...)), c.want)
		if (into.size > 0) != c.copies {
			t.Errorf("%s: %d bytes were written", name, into.size)
		}
	}
}
