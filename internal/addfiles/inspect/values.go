package inspect

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet/values"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// mostValueReads is the number of files whose values are read at once. Each holds a few megabytes, a page and a dictionary.
const mostValueReads = 8

// Doubt is what has to be asked of the values of one Parquet file.
type Doubt struct {
	Path      string
	Questions []format.Question
}

// Key implements spill.Record.
func (d *Doubt) Key() string { return d.Path }

// Transcode implements spill.Record.
func (d *Doubt) Transcode(c *spill.Coder) {
	spill.Text(c, &d.Path)
	spill.List(c, &d.Questions, func(c *spill.Coder, q *format.Question) {
		leaf := int64(q.Leaf)
		c.Int(&leaf)
		q.Leaf = int(leaf)
		spill.Shared(c, &q.Probe)
	})
}

// HasReadings reports whether any of the file's values have been read.
func (f *File) HasReadings() bool { return f.Readings != spill.Blob{} }

func (r *StatsReader) readingsOf(f *File) (format.Readings, error) {
	compact, err := r.readings.Read(f.Readings)
	if err != nil {
		return nil, err
	}
	return format.ParseReadings(compact, len(f.Facts.Schema.Leaves))
}

// Inquiry is one table's files as Inspect or Answer gave them, and the doubts about some.
type Inquiry struct {
	Table  string
	Files  spill.Run[File]
	Doubts spill.Run[Doubt]
	// Done is told of each doubt once it is dealt with.
	Done func(files int)
}

// outcome is what became of one doubt.
type outcome struct {
	path string
	// readings are the file's, and kept is its new record in the cache, or nil.
	readings, kept []byte
	problem        *finding.Finding
}

func (o *outcome) Key() string { return o.path }

func (o *outcome) Transcode(c *spill.Coder) {
	spill.Text(c, &o.path)
	spill.Bytes(c, &o.readings)
	spill.Bytes(c, &o.kept)
	finding.Transcode(c, &o.problem)
}

// answering is the state of one call of Answer.
type answering struct {
	*Inspector
	Inquiry
	mu       sync.Mutex
	outcomes *spill.Sorter[outcome]
	hasNews  bool
}

// Answer returns the files with every question answered. A file whose values cannot be read has that for its problem.
// The run goes to scratch, and the answers, which last until the commit, to space.
func (in *Inspector) Answer(ctx context.Context, space, scratch *spill.Space, inquiry Inquiry) (spill.Run[File], error) {
	own := scratch.Scratch()
	defer own.Release()
	a := &answering{Inspector: in, Inquiry: inquiry, outcomes: spill.NewSorter[outcome](own)}
	kept := in.openValuesCache(inquiry.Table)
	defer kept.close()
	stopped := a.answerAll(ctx, kept)
	outcomes, err := a.outcomes.Finish()
	// Even a plan that was cut short keeps what it has read, so that the next gets further.
	if err == nil && a.hasNews {
		err = kept.save(inquiry.Files, outcomes)
	}
	if err = cmp.Or(stopped, err); err != nil {
		return spill.Run[File]{}, err
	}
	return withOutcomes(space, scratch, inquiry.Files, outcomes)
}

func (a *answering) answerAll(ctx context.Context, kept *valuesCache) error {
	var stats StatsReader
	pool, running := errgroup.WithContext(ctx)
	err := spill.Join(a.Doubts, a.Files, func(d *Doubt, same []File) error {
		f := same[0]
		known, err := stats.readingsOf(&f)
		if err == nil {
			f.Facts.Stats, err = stats.blobs.Read(f.Stats)
		}
		if err != nil {
			return err
		}
		cached, err := kept.readingsOf(&f)
		if err != nil {
			return err
		}
		known, open := takeAnswers(known, cached, d.Questions)
		if len(open) == 0 {
			return a.give(outcome{path: f.Path, readings: known.AppendTo(nil)})
		}
		select {
		case <-running.Done():
			return running.Err()
		case r := <-a.ofValues.idle:
			pool.Go(finding.Guarded(func() error {
				defer func() { a.ofValues.idle <- r }()
				return a.read(running, r, &f, known, cached, open)
			}))
			return nil
		}
	})
	return cmp.Or(pool.Wait(), err, ctx.Err())
}

// takeAnswers adds to known only what was asked, so that a plan does not depend on what else a cache has.
func takeAnswers(known, from format.Readings, questions []format.Question) (_ format.Readings, open []format.Question) {
	for _, q := range questions {
		if r, found := from.Answering(q); found {
			known = known.With(r)
		} else {
			open = append(open, q)
		}
	}
	return known, open
}

// read returns an error only if the whole table cannot go on.
func (a *answering) read(ctx context.Context, r *reader, f *File, known, cached format.Readings, open []format.Question) (err error) {
	defer r.release()
	var (
		fresh   format.Readings
		problem *finding.Finding
	)
	if err = r.open(ctx, a.Stores, f); err == nil {
		fresh, problem, err = values.Answer(r, f.Facts, open)
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		return a.give(outcome{path: f.Path, problem: store.Problem(err, a.Redactor)})
	case problem != nil && problem.Code == finding.UnsupportedType:
		return a.give(outcome{path: f.Path, problem: problem.CuredIf(problem.If, problem.Cure, `; with read_data = "never" and no convert_files, its footer alone decides`)})
	case problem != nil:
		return a.give(outcome{path: f.Path, problem: problem})
	}
	for _, reading := range fresh {
		known, cached = known.With(reading), cached.With(reading)
	}
	return a.give(outcome{path: f.Path, readings: known.AppendTo(nil), kept: cached.AppendTo(nil)})
}

func (a *answering) give(o outcome) error {
	a.Done(1)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.hasNews = a.hasNews || o.kept != nil
	return a.outcomes.Add(o)
}

func withOutcomes(space, scratch *spill.Space, files spill.Run[File], outcomes spill.Run[outcome]) (spill.Run[File], error) {
	var before StatsReader
	blobs := spill.NewBlobWriter(space)
	answered, err := spill.Write(scratch, func(add func(File) error) error {
		return spill.Join(files, outcomes, func(asked *File, of []outcome) error {
			f := *asked
			switch {
			case len(of) == 0:
			case of[0].problem != nil:
				f = File{File: f.File, Facts: format.Facts{Format: f.Facts.Format, Problem: of[0].problem}}
			default:
				readings, err := format.ParseReadings(of[0].readings, len(f.Facts.Schema.Leaves))
				stats, statsErr := before.Read(asked)
				if err = cmp.Or(err, statsErr); err != nil {
					return err
				}
				stats.Take(readings)
				f.Facts.Nulls = readings.Over(f.Facts.Nulls)
				f.Facts.TakeFlaws(stats)
				if f.Readings, err = blobs.Put(of[0].readings); err != nil {
					return err
				}
			}
			return add(f)
		})
	})
	return answered, cmp.Or(err, blobs.Flush())
}
