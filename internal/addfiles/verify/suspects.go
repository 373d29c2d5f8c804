package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const manifestReaders = 4

// Suspect is a registered file that may have been written again.
type Suspect struct {
	// Path is as the source spells it.
	Path string
	// Entry is live or retired, and has the path that the table has stored.
	Entry history.File
}

// Key implements spill.Record.
func (s *Suspect) Key() string { return s.Path }

// Transcode implements spill.Record.
func (s *Suspect) Transcode(c *spill.Coder) {
	spill.Text(c, &s.Path)
	s.Entry.Transcode(c)
}

// Verdict is what became of one suspect.
type Verdict struct {
	// Doubt has the file's path, and the questions whose answers would make the verdict certain.
	inspect.Doubt
	// Difference is a clause about the file, or "" if it is the same.
	Difference string
	// Misplaced names a column whose metrics the entry has under another id, or is "".
	Misplaced string
	// Problem is set if the file could not be compared.
	Problem *finding.Finding
}

// Transcode implements spill.Record.
func (v *Verdict) Transcode(c *spill.Coder) {
	v.Doubt.Transcode(c)
	spill.Text(c, &v.Difference)
	spill.Text(c, &v.Misplaced)
	finding.Transcode(c, &v.Problem)
}

// pending is a suspect that only its whole entry can decide. Those of one manifest sort together.
type pending struct {
	manifest string
	entry    history.File
	file     inspect.File
}

func (p *pending) Key() string { return p.manifest }

func (p *pending) Transcode(c *spill.Coder) {
	spill.Text(c, &p.manifest)
	p.entry.Transcode(c)
	p.file.Transcode(c)
}

// Suspects returns one verdict for each suspect. files has their facts. It reads a manifest once, and only if it must.
func Suspects(ctx context.Context, space *spill.Space, t history.Table, suspects spill.Run[Suspect], files spill.Run[inspect.File]) (spill.Run[Verdict], error) {
	if suspects.Len() == 0 {
		return spill.Run[Verdict]{}, nil
	}
	names, err := NamesOf(t.Metadata())
	if err != nil {
		return spill.Run[Verdict]{}, err
	}
	scratch := space.Scratch()
	defer scratch.Release()
	r := &verifier{table: t, names: names, verdicts: spill.NewSorter[Verdict](space)}
	undecided, err := spill.Sort(scratch, func(add func(pending) error) error {
		return spill.Join(suspects, files, func(s *Suspect, same []inspect.File) error {
			if len(same) == 0 {
				return fmt.Errorf("a bug in the provider left %s unread", s.Path)
			}
			if v, decided := byListing(&s.Entry, &same[0]); decided {
				return r.give(v)
			}
			return add(pending{manifest: s.Entry.Manifest.FilePath(), entry: s.Entry, file: same[0]})
		})
	})
	if err == nil {
		err = r.compareAll(ctx, undecided)
	}
	if err != nil {
		return spill.Run[Verdict]{}, err
	}
	return r.verdicts.Finish()
}

// byListing decides what takes no metrics.
func byListing(was *history.File, is *inspect.File) (v Verdict, decided bool) {
	v.Path = is.Path
	switch problem := cmp.Or(is.Problem, is.Facts.Problem); {
	case is.IsKnown() && is.Size != was.Size:
		v.Difference = fmt.Sprintf("it has %d bytes, and had %d", is.Size, was.Size)
	case is.Path == was.Key() && is.Vector.ID() != was.Vector.ID:
		v.Difference = "the source deletes other rows of it than it did"
	case problem != nil && (problem.Code == finding.CorruptFile || problem.Code == finding.UnknownFormat):
		v.Difference = "it can no longer be decoded: " + problem.Cause
	case problem != nil:
		// Another tool may have registered a file that is encrypted, or has a type that we refuse.
		v.Problem = problem
	case is.Facts.Schema == nil:
		v.Problem = finding.New(finding.ReadFailed, "its footer was not read")
	case is.Facts.Rows >= 0 && was.Rows >= 0 && is.Rows() != was.Rows:
		v.Difference = fmt.Sprintf("it has %s, and had %d", finding.Plural(int(is.Rows()), "row"), was.Rows)
	case was.IsCopied():
		// The entry has the metrics of the copy.
		if is.Path == was.Original && !was.Describes(&is.File.File) {
			v.Difference = "it was written again after it was copied"
		}
	default:
		return v, false
	}
	return v, true
}

// verifier is the state of one call of Suspects.
type verifier struct {
	table history.Table
	names *Names

	mu       sync.Mutex
	verdicts *spill.Sorter[Verdict]
}

func (r *verifier) give(v Verdict) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	v.Difference = finding.Plain(v.Difference)
	return r.verdicts.Add(v)
}

// compareAll returns the first failure in the order of the manifests, so that two plans give one reason.
func (r *verifier) compareAll(ctx context.Context, undecided spill.Run[pending]) error {
	var starts []int
	at, last := 0, ""
	err := undecided.Each(func(p *pending) error {
		if at == 0 || p.manifest != last {
			starts = append(starts, at)
		}
		at, last = at+1, p.manifest
		return nil
	})
	if err != nil {
		return err
	}
	errs := make([]error, len(starts))
	starts = append(starts, at)
	pool, failed := errgroup.WithContext(ctx)
	pool.SetLimit(manifestReaders)
	for i := 0; i < len(errs) && failed.Err() == nil; i++ {
		pool.Go(func() error {
			errs[i] = finding.Guarded(func() error { return r.compare(ctx, undecided.Slice(starts[i], starts[i+1])) })()
			return errs[i]
		})
	}
	err = pool.Wait()
	return cmp.Or(cmp.Or(errs...), err, ctx.Err())
}

// compare decides the suspects of one manifest, which holds no fewer entries than that.
func (r *verifier) compare(ctx context.Context, group spill.Run[pending]) error {
	var m *history.Manifest
	waiting := make(map[storedFile][]inspect.File, group.Len())
	err := group.Each(func(p *pending) error {
		key := storedFile{p.entry.Path, p.entry.Size, p.entry.StoredRows()}
		m, waiting[key] = p.entry.Manifest, append(waiting[key], p.file)
		return nil
	})
	if err != nil {
		return err
	}
	encoded, err := r.table.ReadManifest(ctx, m.ManifestFile)
	if err != nil {
		return fmt.Errorf("the manifest %s: %w", m.FilePath(), err)
	}
	c := r.names.NewComparer()
	err = manifest.Entries(encoded, func(e *manifest.Entry) error {
		key := storedFile{e.Path, e.Size, e.Rows}
		for _, f := range waiting[key] {
			difference, err := c.Difference(e, &f)
			questions, doubtErr := c.doubts(e, &f)
			misplaced, placeErr := c.misplaced(e, &f)
			v := Verdict{Doubt: inspect.Doubt{Path: f.Path, Questions: questions}, Difference: difference, Misplaced: misplaced}
			if err = cmp.Or(err, doubtErr, placeErr, r.give(v)); err != nil {
				return err
			}
		}
		delete(waiting, key)
		return nil
	})
	if err == nil && len(waiting) > 0 {
		err = fmt.Errorf("it lacks %s that it had when it was first read", finding.Plural(len(waiting), "file"))
	}
	if err != nil {
		return fmt.Errorf("the manifest %s: %w", m.FilePath(), err)
	}
	return nil
}

type storedFile struct {
	path       string
	size, rows int64
}

// Comparer compares one file after another with its entry. It is for one goroutine.
type Comparer struct {
	names   *Names
	origins map[*format.Schema]origins
	stats   inspect.StatsReader
}

// NewComparer returns one for the entries of this table.
func (n *Names) NewComparer() *Comparer {
	return &Comparer{names: n, origins: map[*format.Schema]origins{}}
}

// HasComparableMetrics is false for Avro, which has no statistics, and for the ORC entries of Java,
// which are the ones with column sizes. That takes its figures from other places in the file.
func HasComparableMetrics(e *manifest.Entry) bool {
	hasSize := func(m entry.Metric) bool { return m.Size != format.Missing }
	return e.Format != format.Avro && (e.Format != format.ORC || !slices.ContainsFunc(e.Metrics, hasSize))
}

// Difference is "" if the file could have given this entry. It takes a file that was decoded, and leaves out its size and rows.
func (c *Comparer) Difference(e *manifest.Entry, f *inspect.File) (string, error) {
	schema := f.Facts.Schema
	switch {
	case e.Format != format.Unknown && e.Format != f.Facts.Format:
		return fmt.Sprintf("it is %s, and was %s", f.Facts.Format, e.Format), nil
	case !HasComparableMetrics(e) || f.Facts.Rows == 0:
		return "", nil
	}
	stats, err := c.stats.Read(f)
	if err != nil {
		return "", err
	}
	if _, known := c.origins[schema]; !known {
		c.origins[schema] = c.names.originsIn(schema)
	}
	return c.names.difference(recorded{e.Metrics, e.SplitOffsets}, footer{schema, c.origins[schema], stats}), nil
}
