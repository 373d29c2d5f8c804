package logfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// MaxEntries is the most files of a log that are kept in mind.
const MaxEntries = 1_000_000

// Folder is the one in which a table keeps its log.
type Folder struct {
	Store store.Store
	// Root is the table's folder, and Path the log's. Both end in a slash.
	Root, Path string
	// target is Root without symbolic links.
	target   string
	redactor finding.Redactor
}

// Open takes a table's folder, and the name of the log's folder in it.
func Open(ctx context.Context, stores store.Opener, redactor finding.Redactor, root, name string) (*Folder, error) {
	f := &Folder{Root: root, Path: root + name + "/", redactor: redactor}
	var err error
	if f.Store, err = stores.For(ctx, f.Path); err == nil {
		f.target, err = f.Store.Resolve(root)
	}
	if err != nil {
		return nil, f.unreadable(root, err)
	}
	return f, nil
}

// List passes on each file with its path below the folder, one at a time. keep reports whether it has kept the file.
func (f *Folder) List(ctx context.Context, keep func(name string, o store.Object) bool) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var (
		mu     sync.Mutex
		kept   int
		failed *store.Object
	)
	err := f.Store.List(ctx, f.Path, store.ListOptions{}, func(batch store.Batch) {
		mu.Lock()
		defer mu.Unlock()
		for _, o := range batch.Objects {
			if kept > MaxEntries {
				stop()
				return
			}
			if !keep(strings.TrimPrefix(o.Path, f.Path), o) {
				continue
			}
			kept++
			if o.Err != nil && (failed == nil || o.Path < failed.Path) {
				failed = &o
			}
		}
	})
	switch {
	case kept > MaxEntries:
		return Refuse(finding.New(finding.TableRefused, "its log %s has more than %d files. Have its writer clean up old entries", f.Path, MaxEntries).About(topicUnreadable))
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return f.unreadable(f.Path, err)
	case failed != nil:
		return f.unreadable(failed.Path, failed.Err)
	}
	return nil
}

const topicUnreadable = "A table's log cannot be read"

// Refusal is the error of a log that gives no table.
type Refusal struct {
	*finding.Finding
	// MayPass is set if a writer that was at work during the listing could be the cause.
	MayPass bool
	// IsDamage is set if one file is at fault, for which another may stand in.
	IsDamage bool
}

func (r *Refusal) Error() string { return r.Cause }

// Refuse makes an error of a finding.
func Refuse(f *finding.Finding) error { return &Refusal{Finding: f} }

// Damaged refuses a table for what one file of its log holds. It leaves an error that is not about the content as it is.
func Damaged(path string, cause error) error {
	if errors.As(cause, new(*Refusal)) || isFatal(cause) {
		return cause
	}
	return &Refusal{IsDamage: true, Finding: finding.New(finding.TableRefused, "its log file %s is damaged or past a limit: %s "+
		"If it is still being written, plan again; otherwise restore it", path, finding.Sentence(fmt.Sprintf("%.300v", cause))).About(topicUnreadable)}
}

func (f *Folder) unreadable(path string, cause error) error {
	remedy := "Check that the store is up, then plan again"
	if errors.Is(cause, store.ErrDenied) {
		remedy = "Let the storage credentials list and read that folder"
	}
	return &Refusal{
		Finding: finding.New(finding.TableRefused, "its log cannot be read at %s: %s %s", path, finding.Sentence(f.redactor.Text(cause)), remedy).About(topicUnreadable),
		MayPass: errors.Is(cause, store.ErrNotFound) || errors.Is(cause, store.ErrChanged),
	}
}

func isFatal(err error) bool {
	return errors.As(err, new(*spill.Error)) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Attempt runs the reading of a log, and once more if a writer may have been in its way. It sorts a failure into the table's refusal or the run's error.
func Attempt(ctx context.Context, read func() error) (*finding.Finding, error) {
	var refusal *Refusal
	err := finding.Guarded(read)()
	if errors.As(err, &refusal) && refusal.MayPass {
		err = finding.Guarded(read)()
	}
	switch {
	case err == nil, ctx.Err() != nil, isFatal(err):
		return nil, cmp.Or(ctx.Err(), err)
	case errors.As(err, &refusal):
		return refusal.Finding, nil
	}
	return finding.New(finding.TableRefused, "its log cannot be read: %v", err).About(topicUnreadable), nil
}
