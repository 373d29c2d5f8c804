package inspect

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// lake is some files of one table, all of them new.
type lake struct {
	*memstore.Store
	files []diff.File
}

func newLake(contents ...[]byte) *lake {
	l := &lake{Store: memstore.New()}
	for i, content := range contents {
		path := fmt.Sprintf("s3://b/t/%05d", i)
		l.Put(path, content, time.Unix(1, 0))
		o := must(l.Stat(context.Background(), path))
		l.files = append(l.files, diff.File{File: source.File{Path: path, Version: source.Version{Size: o.Size, ModTime: o.ModTime, ETag: o.ETag}}})
	}
	return l
}

func (l *lake) request(t *testing.T) Request {
	r := Request{Table: "db.t", Diff: diff.Diff{Files: spilltest.Of(t, l.files...)}, Done: func(int) {}}
	for _, f := range l.files {
		if f.State == diff.New {
			r.Diff.New++
		}
	}
	return r
}

func (l *lake) inspect(t *testing.T, options Options, request Request) spill.Run[File] {
	l.ForgetReads()
	options.Stores = l.Store
	return must(New(options).Inspect(t.Context(), spilltest.Space(), spilltest.Space(), request))
}

// gist is each file's rows, or its problem.
func gist(t *testing.T, files spill.Run[File]) string {
	return strings.Join(spilltest.Map(t, files, func(f File) string {
		if f.Facts.Problem != nil {
			return string(f.Facts.Problem.Code)
		}
		return fmt.Sprint(f.Facts.Rows)
	}), " ")
}

func withRows(n int) []byte {
	return laketest.Parquet("id long", slices.Repeat([]laketest.Row{{n}}, n)...).Data
}

// wantOwnStats holds for files of withRows, whose one value is their row count.
func wantOwnStats(t *testing.T, files spill.Run[File]) {
	var reader StatsReader
	for _, f := range spilltest.All(t, files) {
		if f.Facts.Rows > 0 && must(reader.Read(&f)).Columns[0].Min.Integer() != f.Facts.Rows {
			t.Errorf("%s has another file's statistics", f.Path)
		}
	}
}

// withFooter pads a file's footer with a field that no reader knows, and puts more data before it.
func withFooter(size int, data []byte) []byte {
	file := withRows(1)
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	const binaryField, number = 0x08, 100
	footer := binary.AppendUvarint(binary.AppendVarint(append(bytes.Clone(file[start:end-1]), binaryField), number), uint64(size))
	footer = append(footer, make([]byte, size+1)...)
	return slices.Concat(file[:start], data, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), file[end+4:])
}

func TestOnlyNewFilesAreReadAndEachFailureIsItsFiles(t *testing.T) {
	l := newLake(withRows(1), withRows(2), []byte("no data file"), withRows(3), withRows(4), withRows(5), withRows(6))
	l.files[1].State, l.files[6].Problem = diff.Unchanged, finding.New(finding.AccessDenied, "it cannot be examined")
	l.Remove(l.files[3].Path)
	l.Fail(func(op memstore.Op, path string) error {
		if op == memstore.OpRead && path == l.files[4].Path {
			panic("a library gave up")
		}
		return nil
	})
	if got := gist(t, l.inspect(t, Options{}, l.request(t))); got != "1 0 unknown_format file_not_found read_failed 5 0" {
		t.Errorf("got %s", got)
	}
}

func TestKnownFactsAreNotReadAgainUnlessTheVersionIsAnother(t *testing.T) {
	l, options := newLake(withRows(1), withRows(2), []byte("no data file")), Options{Cache: cache.Dir(t.TempDir())}
	first := l.inspect(t, options, l.request(t))
	changed := newLake(withRows(1), withRows(7), []byte("no data file"))
	for name, c := range map[string]struct {
		lake    *lake
		options Options
		earlier spill.Run[File]
		want    string
		reads   int
	}{
		"the cache keeps all but a problem": {l, options, spill.Run[File]{}, "1 2 unknown_format", 1},
		"an earlier look has all":           {l, Options{}, first, "1 2 unknown_format", 0},
		"but not of a changed file":         {changed, Options{}, first, "1 7 unknown_format", 1},
	} {
		request := c.lake.request(t)
		request.Earlier = c.earlier
		files := c.lake.inspect(t, c.options, request)
		if got := gist(t, files); got != c.want || len(c.lake.Reads()) != c.reads {
			t.Errorf("%s: got %s after %d reads", name, got, len(c.lake.Reads()))
		}
		wantOwnStats(t, files)
	}
	if got := gist(t, changed.inspect(t, options, changed.request(t))); got != "1 7 unknown_format" {
		t.Errorf("the cache gives %s for a changed file", got)
	}
}

func TestOneLargeFooterDoesNotLengthenLaterReads(t *testing.T) {
	data := make([]byte, 1<<20)
	large, usual := withFooter(15<<20, nil), withFooter(1000, data)
	for _, position := range []int{0, 1, 3} {
		l := newLake(slices.Insert(slices.Repeat([][]byte{usual}, 8), position, large)...)
		if got := gist(t, l.inspect(t, Options{MaxReads: 1}, l.request(t))); got != "1 1 1 1 1 1 1 1 1" {
			t.Fatalf("got %s", got)
		}
		for _, read := range l.Reads() {
			if read.Path != l.files[position].Path && read.Length > remoteTail {
				t.Errorf("after a large footer at %d, %d bytes of %s are read", position, read.Length, read.Path)
			}
		}
	}
}

func TestFootersThatAreAllLargeSoonTakeOneRead(t *testing.T) {
	for size, secondReads := range map[int]int{100 << 10: 1, 400 << 10: 2} {
		l := newLake(slices.Repeat([][]byte{withFooter(size, nil)}, 20)...)
		l.inspect(t, Options{}, l.request(t))
		if got := len(l.Reads()); got != 20+secondReads {
			t.Errorf("20 footers of %d bytes take %d reads", size, got)
		}
	}
}

func TestASlowReadLetsOthersGoOnWithinBoundsAndKeepsTheOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake(withRows(1), withRows(2), withRows(3), withRows(4), withRows(5))
		// More registered files than may wait lie between the fourth file and the last.
		for i := range mostWaiting/fileSize + 1 {
			l.files = append(l.files, diff.File{File: source.File{Path: fmt.Sprint(l.files[3].Path, "-", i)}, State: diff.Unchanged})
		}
		var started atomic.Int64
		release := make(chan struct{})
		l.Fail(func(op memstore.Op, path string) error {
			if op == memstore.OpRead {
				started.Add(1)
				if path == l.files[1].Path {
					<-release
				}
			}
			return nil
		})
		done := make(chan spill.Run[File])
		go func() { done <- l.inspect(t, Options{MaxReads: 2}, l.request(t)) }()
		synctest.Wait()
		if started.Load() != 4 {
			t.Errorf("%d reads have started", started.Load())
		}
		close(release)
		files := <-done
		wantOwnStats(t, files)
		if got := strings.ReplaceAll(gist(t, files), " 0", ""); got != "1 2 3 4 5" || files.Len() != len(l.files) {
			t.Errorf("got %s in %d files", got, files.Len())
		}
	})
}

func TestReadsInFlightAreBoundedAndAnInterruptIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake(slices.Repeat([][]byte{withRows(1)}, 30)...)
		ctx, interrupt := context.WithCancel(t.Context())
		var hanging atomic.Int64
		l.Fail(func(op memstore.Op, path string) error {
			if op != memstore.OpRead || path == l.files[0].Path {
				return nil
			}
			hanging.Add(1)
			<-ctx.Done()
			return store.ErrDenied
		})
		inspector, errs := New(Options{Stores: l.Store, MaxReads: 5}), make(chan error)
		for range 2 {
			go func() {
				_, err := inspector.Inspect(ctx, spilltest.Space(), spilltest.Space(), l.request(t))
				errs <- err
			}()
		}
		synctest.Wait()
		if hanging.Load() != 5 {
			t.Errorf("%d reads are in flight", hanging.Load())
		}
		interrupt()
		for range 2 {
			if err := <-errs; !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
	})
}

func TestLocalFilesKeepTheirOrderAndStatisticsInBatches(t *testing.T) {
	l, contents := newLake(), [][]byte{withRows(1), withRows(2), withRows(3)}
	var want []string
	for i := range 2000 {
		path := fmt.Sprintf("/lake/t/%05d", i)
		l.Put(path, contents[i%3], time.Unix(1, 0))
		o := must(l.Stat(t.Context(), path))
		f, rows := diff.File{File: source.File{Path: path, Version: source.Version{Size: o.Size, ModTime: o.ModTime, ETag: o.ETag}}}, 1+i%3
		if i%7 == 0 || i/100 == 5 {
			f.State, rows = diff.Unchanged, 0
		}
		l.files, want = append(l.files, f), append(want, fmt.Sprint(rows))
	}
	files := l.inspect(t, Options{MaxReads: 3}, l.request(t))
	wantOwnStats(t, files)
	if got := gist(t, files); got != strings.Join(want, " ") {
		t.Errorf("got %s", got)
	}
}
