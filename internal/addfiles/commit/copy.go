package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/convert"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/parquet/values"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// CopyBudget bounds, over all tables, the memory of the files that are being copied at once. Each takes a share by its size.
type CopyBudget struct{ *semaphore.Weighted }

const leastCopyShare = 16 << 20

// NewCopyBudget has room for two large files.
func NewCopyBudget() CopyBudget { return CopyBudget{semaphore.NewWeighted(2 * convert.Memory)} }

// copier puts the copies of one commit in its table's location.
type copier struct {
	lake     store.Opener
	redactor finding.Redactor
	target   *catalog.Table
	// readsValues is set if the metrics that a copy's footer lacks are to come from its values.
	readsValues bool
	schemas     detect.Schemas

	mu      sync.Mutex
	binder  plan.Binder
	stats   *spill.BlobWriter
	entries *spill.Sorter[plan.Addition]
}

// withCopies returns the files that the manifests are to name: the plan's, with its copies in place of their originals.
func (c *Committer) withCopies(ctx context.Context, space *spill.Space, target *catalog.Table) (spill.Run[plan.Addition], error) {
	if c.plan.Copied.Files == 0 {
		return c.plan.Additions, nil
	}
	k := &copier{
		lake: c.Lake, redactor: c.Redactor, target: target, readsValues: c.plan.Evidence.Options.ReadData == inspect.Always,
		binder: c.plan.NewBinder(), stats: spill.NewBlobWriter(space), entries: spill.NewSorter[plan.Addition](space),
	}
	pool, running := errgroup.WithContext(ctx)
	err := c.plan.Additions.Each(func(next *plan.Addition) error {
		a := *next
		if a.Copy == nil {
			k.mu.Lock()
			defer k.mu.Unlock()
			return k.entries.Add(a)
		}
		// Values take several times the room of their pages.
		share := min(max(8*a.Size, leastCopyShare), convert.Memory)
		if err := c.Copying.Acquire(running, share); err != nil {
			return err
		}
		pool.Go(finding.Guarded(func() error {
			defer c.Copying.Release(share)
			if err := k.copy(running, &a); err != nil {
				return fmt.Errorf("copying %s: %w", a.Path, err)
			}
			if c.Copied != nil {
				c.Copied(1)
			}
			return nil
		}))
		return nil
	})
	if err = cmp.Or(pool.Wait(), err, k.stats.Flush()); err != nil {
		return spill.Run[plan.Addition]{}, err
	}
	return k.entries.Finish()
}

func (k *copier) pathOf(a *plan.Addition, part int) string {
	folder := k.target.Metadata().Location()
	if local := location.Respell(folder, ""); location.IsLocal(local) {
		folder = local
	}
	return a.NameOf(part).In(folder)
}

// copy writes only the parts that no earlier attempt has left.
func (k *copier) copy(ctx context.Context, a *plan.Addition) error {
	var missing []int
	for part := range a.Parts {
		err := k.enter(ctx, a, part)
		// Who may not list a bucket is denied what does not exist.
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrDenied) {
			missing = append(missing, part)
		} else if err != nil {
			return err
		}
	}
	for parts := range slices.Chunk(missing, convert.PartsAtOnce) {
		err := k.write(ctx, a, parts)
		for i := 0; i < len(parts) && err == nil; i++ {
			err = k.enter(ctx, a, parts[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (k *copier) write(ctx context.Context, a *plan.Addition, parts []int) error {
	lake, err := k.lake.For(ctx, a.Path)
	if err != nil {
		return err
	}
	recipe := a.Copy.Recipe
	if a.Vector != nil {
		deleted, problem := a.ReadVector(ctx, k.lake, k.redactor)
		if problem != nil {
			return errors.New(problem.Cause)
		}
		recipe = recipe.Without(deleted.Deletes)
	}
	drafts, into := make([]*catalog.Draft, len(parts)), map[int]io.Writer{}
	for i, part := range parts {
		if drafts[i], err = k.target.NewDraft(k.pathOf(a, part)); err != nil {
			return err
		}
		defer func() { _ = drafts[i].Close() }()
		into[part] = drafts[i]
	}
	err = recipe.Write(ctx, store.ContentOf(ctx, lake, a.Object()), a.Divisions(), into)
	if problem := recipe.ProblemOf(err); problem != nil {
		return errors.New(problem.Message())
	}
	for i := 0; i < len(drafts) && err == nil; i++ {
		err = drafts[i].Publish(ctx)
	}
	return err
}

// enter makes an entry from a copy as the store has it, whoever wrote it.
func (k *copier) enter(ctx context.Context, a *plan.Addition, part int) error {
	const tail = 64 << 10
	path := k.pathOf(a, part)
	stored, err := k.target.OpenDataFile(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = stored.Close() }()
	file := &store.Ranges{Content: stored}
	facts, err := (&detect.Reader{Schemas: &k.schemas}).Read(file, tail)
	if err != nil {
		return err
	}
	unfit := func(cause any) error {
		return fmt.Errorf("its copy %s is damaged, so delete that and apply again: %v", path, cause)
	}
	switch want := a.Parts[part].Rows; {
	case facts.Unsupported() != nil:
		return unfit(facts.Unsupported().Cause)
	case facts.Rows != want:
		return unfit(fmt.Sprintf("it has %s, and should have %d", finding.Plural(int(facts.Rows), "row"), want))
	case k.readsValues:
		if facts.Stats, err = withValues(file, facts); err != nil {
			return err
		}
	}

	k.mu.Lock()
	defer k.mu.Unlock()
	entry := plan.Addition{Tuple: a.Parts[part].Tuple}
	entry.Path, entry.Size = path, stored.Size()
	if entry.Binding, err = k.binder.Bind(facts.Schema); err != nil {
		return unfit(err)
	}
	if entry.Stats, err = k.stats.Put(facts.Stats); err != nil {
		return err
	}
	entry.Facts, entry.Facts.Stats = facts, nil
	return k.entries.Add(entry)
}

// withValues returns a copy's statistics with the bounds and counts that its footer lacks.
func withValues(file format.File, facts format.Facts) ([]byte, error) {
	var (
		stats     format.Stats
		questions []format.Question
	)
	if err := stats.Decode(facts.Stats); err != nil {
		return nil, err
	}
	for i, leaf := range facts.Schema.Leaves {
		if c := &stats.Columns[i]; !leaf.Repeated && (c.Min == nil || c.Nulls == format.Missing || leaf.Path.Field().Type.IsFloating()) {
			questions = append(questions, format.Question{Leaf: i})
		}
	}
	readings, problem, err := values.Answer(file, facts, questions)
	if problem != nil {
		return nil, errors.New(problem.Cause)
	}
	stats.Take(readings)
	compact := format.AppendSplitOffsets(nil, stats.SplitOffsets)
	for i := range stats.Columns {
		compact = stats.Columns[i].AppendTo(compact)
	}
	return compact, err
}
