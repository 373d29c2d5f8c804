package addfiles

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// reconciler compares the files of a listing with those that their table knows.
type reconciler struct {
	*tableRun
	run  *Run
	disk store.Store
	// like is a location that shows how this lake's paths are spelled.
	like, home string
	byPath     map[string]*plan.File
	// byTarget finds a file that was reached through a link by its own path.
	byTarget map[string]*plan.File
	// byName is made only for a table with relative paths.
	byName map[string][]*plan.File
	// resolved caches local folders without their links.
	resolved map[string]string
	missing  map[string]*plan.File
}

// markKnown sets the standing of every file, and adds those that the table has but the lake has lost.
func (t *tableRun) markKnown(ctx context.Context, run *Run) error {
	if t.base == nil || t.base.Metadata().CurrentSnapshot() == nil {
		return nil
	}
	disk, err := run.engine.stores.For(ctx, "/")
	if err != nil {
		return err
	}
	r := reconciler{
		tableRun: t, run: run, disk: disk, like: run.job.Router.Prefix(), byPath: make(map[string]*plan.File, len(t.files)),
		byTarget: map[string]*plan.File{}, resolved: map[string]string{}, missing: map[string]*plan.File{},
	}
	for _, f := range t.files {
		r.byPath[f.Path] = f
		if target := t.targets[f]; target != "" && r.byTarget[target] == nil {
			r.byTarget[target] = f
		}
	}
	if r.like == "" && len(t.files) > 0 {
		r.like = t.files[0].Path
	}
	r.home = location.Respell(strings.TrimSuffix(t.base.Metadata().Location(), "/")+"/", r.like)
	if err := t.base.KnownFiles(ctx, run.engine.cache, r.visit); err != nil {
		return err
	}
	if len(r.missing) > 0 {
		if err := r.lookAgain(ctx); err != nil {
			return err
		}
		for _, f := range r.missing {
			t.files = append(t.files, f)
		}
		slices.SortFunc(t.files, func(a, b *plan.File) int { return strings.Compare(a.Path, b.Path) })
	}
	return nil
}

// lookAgain finds the files that arrived, and that another run registered, after this one had listed the lake.
func (r *reconciler) lookAgain(ctx context.Context) error {
	const clockSkew = 10 * time.Minute
	if time.UnixMilli(r.base.Metadata().LastUpdatedMillis()).Before(r.run.began.Add(-clockSkew)) {
		return nil
	}
	paths := slices.Sorted(maps.Keys(r.missing))
	folder := location.CommonFolder(paths[0], paths[len(paths)-1])
	lake, err := r.run.engine.stores.For(ctx, folder)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	err = lake.List(ctx, folder, store.ListOptions{Fate: r.run.job.Router.Fate}, func(batch store.Batch) {
		mu.Lock()
		defer mu.Unlock()
		for _, o := range batch.Objects {
			if f := r.missing[o.Path]; f != nil && o.Err == nil && o.Size == f.Size {
				f.Standing, f.Problem, f.ModTime, f.ETag = plan.Registered, nil, o.ModTime, o.ETag
			}
		}
	})
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

var missingFile = finding.New(finding.FileMissing, "the table has this file, but storage does not, so queries that reach it fail")

func (r *reconciler) visit(known catalog.KnownFile) {
	f := r.byPath[string(known.Path)]
	if f == nil && location.IsRelative(string(known.Path)) {
		f = r.findRelative(string(known.Path), known.Size)
	}
	if f == nil {
		path := location.Respell(string(known.Path), r.like)
		if f = r.find(path); f == nil {
			r.unlisted(path, known)
			return
		}
	}
	switch {
	case f.Standing == plan.Drifted:
	case known.Live && f.Size == unknownSize && f.Problem != nil && f.Problem.Code == finding.FileNotFound:
		f.Standing, f.Problem = plan.Drifted, missingFile
	case known.Live && f.Size != unknownSize && f.Size != known.Size:
		f.Standing, f.Problem = plan.Drifted, finding.New(finding.FileChanged,
			"it had %d bytes when it was registered and has %d now, so queries that reach it fail or mislead", known.Size, f.Size)
	case known.Deletes:
		f.Standing = plan.Alias
	case f.Size != unknownSize && f.Size != known.Size:
		f.Reborn = true
	default:
		f.Standing, f.Rows = plan.Registered, known.Rows
	}
}

// find also recognises a local file that the table has under another path, by way of links.
func (r *reconciler) find(path string) *plan.File {
	if f := r.byPath[path]; f != nil || !location.IsLocal(path) {
		return f
	}
	folder := location.Folder(path)
	resolved, ok := r.resolved[folder]
	if !ok {
		var err error
		if resolved, err = r.disk.Resolve(folder); err != nil {
			resolved = folder
		}
		r.resolved[folder] = resolved
	}
	target := resolved + path[len(folder):]
	if info, err := os.Lstat(target); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		target, _ = r.disk.Resolve(target)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if f := r.byPath[target]; f != nil {
		return f
	}
	return r.byTarget[target]
}

// unlisted deals with a known file that is not among the table's listed ones.
func (r *reconciler) unlisted(path string, known catalog.KnownFile) {
	if known.Deletes {
		return
	}
	to := r.run.job.Router.Route(path)
	if to.Table != r.name || r.run.job.Files != nil || !strings.HasPrefix(path, r.folder) {
		r.holdsStrangers = r.holdsStrangers || !strings.HasPrefix(path, r.home)
	} else if known.Live {
		r.missing[path] = &plan.File{
			Path: path, Size: known.Size, Standing: plan.Drifted, HiveFrom: int32(to.HiveFrom), Facts: format.Facts{Problem: missingFile, Rows: known.Rows},
		}
	}
}

// markAliases keeps a file that is reached by several paths from going in twice.
// The path that the table knows wins, then the file's own, then the first.
func (t *tableRun) markAliases() {
	if len(t.targets) == 0 {
		return
	}
	rank := func(f *plan.File) int {
		switch {
		case f.Standing != plan.New:
			return 0
		case t.targets[f] == "":
			return 1
		}
		return 2
	}
	winners := map[string]*plan.File{}
	for _, f := range t.files {
		target := t.targets[f]
		if target == "" {
			target = f.Path
		}
		loser := f
		if winner := winners[target]; winner == nil || rank(f) < rank(winner) {
			winners[target], loser = f, winner
		}
		if loser != nil && loser.Standing == plan.New {
			loser.Standing = plan.Alias
		}
	}
}
