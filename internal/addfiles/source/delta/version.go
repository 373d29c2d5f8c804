package delta

import (
	"context"
	"errors"
	"fmt"
	"sort"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
)

// pin is a version of one table. A table that is deleted and written anew counts from 0 again, under another id.
type pin struct {
	id      string
	version int64
}

func (p pin) String() string { return fmt.Sprintf("%s@%d", p.id, p.version) }

func parsePin(text string) (pin, bool) {
	at := strings.LastIndexByte(text, '@')
	version, ok := parseVersion(text[at+1:])
	return pin{text[:max(at, 0)], version}, ok && at >= 0
}

// choose returns the table at the version that the query asks for, or nil if the cut-off excludes even its first.
func (r *reading) choose(ctx context.Context) (*snapshot, error) {
	steps := r.index.versions()
	if len(steps) == 0 {
		return nil, refuse(topicGap, "%s holds no commit of a Delta table. If the table is still being written, plan again; otherwise exclude its folder", r.Path)
	}
	if r.query.Pinned != "" {
		return r.pinned(ctx, steps)
	}
	last := steps[len(steps)-1]
	if err := r.checkHint(ctx, last.Version); err != nil {
		return nil, err
	}
	// Only the newest version says whether commits carry their own times.
	newest, err := r.replay(ctx, last.Version)
	if err != nil {
		return nil, err
	}
	c := clock{r, newest.stampedFrom()}
	if newest.time, err = c.timeOf(ctx, last); err != nil || !r.query.AsOf.Excludes(newest.time) {
		return newest, err
	}
	return r.asOf(ctx, c, steps)
}

func (r *reading) pinned(ctx context.Context, steps []logfile.Step) (*snapshot, error) {
	const topic = "A table's log no longer has the planned version"
	wanted, isValid := parsePin(r.query.Pinned)
	at, found := logfile.Find(steps, wanted.version)
	if !isValid || !found || wanted.version < r.index.earliest() {
		return nil, refuse(topic, "the Delta log %s no longer has version %d, which the plan showed. Plan again", r.Path, wanted.version)
	}
	s, err := r.replay(ctx, wanted.version)
	if err != nil {
		return nil, err
	}
	if s.metadata.ID != wanted.id {
		return nil, refuse(topic, "the Delta table %s was created anew after the plan. Plan again", r.Root)
	}
	s.time, err = clock{r, s.stampedFrom()}.timeOf(ctx, steps[at])
	return s, err
}

// asOf takes steps whose last the cut-off excludes.
func (r *reading) asOf(ctx context.Context, c clock, steps []logfile.Step) (s *snapshot, err error) {
	excluded := sort.Search(len(steps)-1, func(i int) bool {
		at, failure := c.timeOf(ctx, steps[i])
		if err == nil {
			err = failure
		}
		return r.query.AsOf.Excludes(at)
	})
	switch {
	case err != nil, steps[excluded].Version == 0:
		return nil, err
	case excluded == 0 || steps[excluded-1].Version < r.index.earliest():
		return nil, refuse("as_of is older than a table's log", "as_of is %s, but the Delta log %s reaches back only to version %d, which is later. Set a later as_of, or none",
			r.query.AsOf.UTC().Format(time.RFC3339), r.Path, r.index.earliest())
	case steps[excluded].Version != steps[excluded-1].Version+1:
		return nil, r.gap(steps[excluded-1].Version + 1)
	}
	if s, err = r.replay(ctx, steps[excluded-1].Version); err != nil {
		return nil, err
	}
	s.time, err = c.timeOf(ctx, steps[excluded-1])
	return s, err
}

// earliest is the first version that the log can rebuild.
func (x index) earliest() int64 {
	if len(x.checkpoints) == 0 || len(x.commits) > 0 && x.commits[0].Version == 0 {
		return 0
	}
	return x.checkpoints[len(x.checkpoints)-1].version
}

func (r *reading) gap(missing int64) error {
	return &logfile.Refusal{MayPass: true, Finding: finding.New(finding.TableRefused, "the Delta log %s has a gap: version %d is missing, and no checkpoint covers it, "+
		"so it is not known which files are live. Restore %020d.json, or finish copying the table", r.Path, missing, missing).About(topicGap)}
}

// checkHint notices a log that has lost its end. The hint has no other use, since the whole folder is listed, and may be stale or damaged.
func (r *reading) checkHint(ctx context.Context, newest int64) error {
	if r.index.hint == nil {
		return nil
	}
	hinted := int64(0)
	_ = logfile.EachValue(r.File(ctx, *r.index.hint).Stream(), func(hint *struct{ Version int64 }) error {
		hinted = hint.Version
		return logfile.ErrEnough
	})
	if hinted > newest {
		return r.gap(newest + 1)
	}
	return nil
}

// clock tells when versions were committed.
type clock struct {
	*reading
	// stampedFrom is the first version whose commit states its own time, which then counts in place of its file's.
	stampedFrom int64
}

func (c clock) timeOf(ctx context.Context, step logfile.Step) (int64, error) {
	if step.Version < c.stampedFrom || step.Path == "" {
		return step.Time, nil
	}
	var stamp *int64
	file := c.File(ctx, step.Object)
	err := logfile.EachValue(file.Stream(), func(a *struct {
		CommitInfo *struct{ InCommitTimestamp *int64 }
	}) error {
		if a.CommitInfo == nil {
			return nil
		}
		stamp = a.CommitInfo.InCommitTimestamp
		return logfile.ErrEnough
	})
	if err == nil && stamp == nil {
		err = errors.New("it has no inCommitTimestamp, although the table has turned those on")
	}
	if err != nil {
		return 0, file.Blame(err)
	}
	return logfile.Nanoseconds(*stamp), nil
}
