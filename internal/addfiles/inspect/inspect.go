package inspect

import (
	"cmp"
	"context"
	"runtime"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// DefaultRemoteReads is the number of reads in flight to an object store, unless the options give one.
const DefaultRemoteReads = 256

// File is a file of a diff. Its facts are set if it is new, and the source could examine it.
type File struct {
	diff.File
	// Facts has no Stats. They are in a blob, for a StatsReader, since they are most of a file's bytes and few passes need them.
	Facts format.Facts
	Stats spill.Blob
	// Readings are what the values of some columns came to. Facts and a StatsReader have them in place of what the footer says.
	Readings spill.Blob
}

// Transcode implements spill.Record.
func (f *File) Transcode(c *spill.Coder) {
	f.File.Transcode(c)
	spill.Shared(c, &f.Facts.Schema)
	finding.Transcode(c, &f.Facts.Problem)
	spill.Text(c, &f.Facts.Nulls)
	c.Int(&f.Facts.Rows)
	spill.Byte(c, &f.Facts.Format)
	spill.Text(c, &f.Facts.Quirks)
	spill.Byte(c, &f.Facts.Flaws)
	c.Blob(&f.Stats)
	c.Blob(&f.Readings)
}

// Object is the version of the file that was listed.
func (f *File) Object() store.Object {
	return store.Object{Path: f.Path, Size: f.Size, ModTime: f.ModTime, ETag: f.ETag, Revision: f.Revision}
}

// StatsReader decodes the statistics of one Parquet file after another. Its zero value is ready, for one goroutine.
type StatsReader struct {
	blobs, readings spill.BlobReader
	stats           format.Stats
}

// Read returns statistics that are valid until its next call.
func (r *StatsReader) Read(f *File) (*format.Stats, error) {
	compact, err := r.blobs.Read(f.Stats)
	if err != nil {
		return nil, err
	}
	if err := r.stats.Decode(compact); err != nil || !f.HasReadings() {
		return &r.stats, err
	}
	readings, err := r.readingsOf(f)
	r.stats.Take(readings)
	return &r.stats, err
}

func (f *File) wantsFacts() bool {
	return f.State == diff.New && f.Problem == nil && f.Facts.Schema == nil && f.Facts.Problem == nil
}

// Options are what all tables of a run share.
type Options struct {
	Stores   store.Opener
	Redactor finding.Redactor
	// MaxReads is the number of reads in flight, or 0 for a default that suits the store.
	MaxReads int
	Cache    cache.Dir
	// Lake tells this run's tables from those of the same name that another lake feeds.
	Lake string
}

// Inspector reads files for any number of tables at once, and bounds the reads over all of them.
type Inspector struct {
	Options
	schemas       *detect.Schemas
	local, remote *readers
	ofValues      *readers
}

// New connects to nothing.
func New(options Options) *Inspector {
	in := &Inspector{Options: options, schemas: &detect.Schemas{}}
	in.remote = newReaders(cmp.Or(options.MaxReads, DefaultRemoteReads), in.schemas)
	in.local, in.ofValues = in.remote, newReaders(min(cap(in.remote.idle), mostValueReads), in.schemas)
	if options.MaxReads == 0 {
		in.local = newReaders(2*runtime.GOMAXPROCS(0), in.schemas)
	}
	return in
}

// Request is one table's files.
type Request struct {
	Table string
	Diff  diff.Diff
	// Earlier are files of this table whose facts are known already.
	Earlier spill.Run[File]
	// CountAvroRows asks for the walk over a whole Avro file that its row count takes.
	CountAvroRows bool
	// LimitsSchemas ends the reading with ErrTooVaried once the files pass MaxSchemas or MaxSchemaFields.
	LimitsSchemas bool
	// Done is told of each new file once it is dealt with.
	Done func(files int)
}

// Unread returns a diff's files without any facts.
func Unread(d diff.Diff) spill.Run[File] {
	return spill.Widen(d.Files, func(f *File) *diff.File { return &f.File })
}

// Inspect returns the diff's files with their facts. A file that cannot be read has that for its problem.
// The run goes to scratch, and the statistics, which last until the commit, to space.
func (in *Inspector) Inspect(ctx context.Context, space, scratch *spill.Space, request Request) (spill.Run[File], error) {
	if request.Diff.New == 0 {
		return Unread(request.Diff), nil
	}
	first, err := request.Diff.Files.Find(func(f *diff.File) bool { return f.State == diff.New })
	if err != nil {
		return spill.Run[File]{}, err
	}
	// A local footer is as quick to read as its copy.
	kept, readers := factsCache{schemas: in.schemas}, in.local
	if !location.IsLocal(first.Path) {
		kept, readers = in.cacheFor(request), in.remote
	}
	lookUp, done := kept.open()
	defer done()
	earlier := request.Earlier.Lookup()
	q := newQueue(space, scratch, request.Diff.Files, func(f *File) error {
		same, err := earlier.Find(f.Path)
		switch {
		case !f.wantsFacts():
		case len(same) > 0 && same[0].Version == f.Version:
			f.Facts, f.Stats, f.Readings = same[0].Facts, same[0].Stats, same[0].Readings
		default:
			f.Facts = lookUp(f)
		}
		if f.State == diff.New && !f.wantsFacts() {
			request.Done(1)
		}
		return err
	})
	if request.LimitsSchemas {
		q.variety = &variety{seen: map[*format.Schema]bool{}}
	}
	work := &reading{Options: in.Options, request: request, readers: readers, queue: q, batchSize: 1}
	if location.IsLocal(first.Path) {
		// Each reader still gets several batches, so that none is left with much to do at the end.
		work.batchSize = min(1+request.Diff.New/(8*cap(readers.idle)), largestBatch)
	}
	if err := work.readAll(ctx); err != nil {
		return spill.Run[File]{}, err
	}
	files, err := q.finish()
	if err != nil || q.claims == 0 {
		return files, err
	}
	done() // Windows does not replace a file that is open.
	return files, kept.save(files)
}
