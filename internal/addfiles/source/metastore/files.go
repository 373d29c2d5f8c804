package metastore

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// walk is the listing of one table's folders.
type walk struct {
	*search
	*layout
	name route.TableName

	mu     sync.Mutex
	files  *spill.Sorter[source.File]
	strays strays
	// empty has a hash of each path whose file has no bytes, as Hive leaves for a bucket without rows. Its readers pass over those.
	empty map[uint64]bool
	// skipped counts the paths that are no data, and deeper those in a subfolder of a partition.
	skipped, deeper int
	markers         map[string]route.Marker
	// refusal is the one about the least path, so that it does not depend on the order of the listing.
	refusal   *finding.Finding
	refusedAt string
	// overflow is set if the lists could not be kept.
	overflow error
}

// folders returns those to list: the table's own once for all the partitions in it, and each partition that lies elsewhere.
func (l *layout) folders() []string {
	outside := slices.DeleteFunc(slices.Sorted(maps.Keys(l.parts)), l.isInRoot)
	if l.root == "" || slices.ContainsFunc(outside, func(folder string) bool { return strings.HasPrefix(l.root, folder) }) {
		return outside
	}
	return append([]string{l.root}, outside...)
}

func (w *walk) listAll(ctx context.Context) error {
	var pool errgroup.Group
	for _, folder := range w.folders() {
		if w.listings.Acquire(ctx, 1) != nil {
			break
		}
		pool.Go(finding.Guarded(func() error {
			defer w.listings.Release(1)
			w.list(ctx, folder)
			return nil
		}))
	}
	return cmp.Or(pool.Wait(), ctx.Err())
}

func (w *walk) list(ctx context.Context, folder string) {
	lake, err := w.Stores.For(ctx, folder)
	if err != nil {
		w.refuseAt(folder, w.cannotList(folder, err))
		return
	}
	isEmpty := true
	err = lake.List(ctx, folder, store.ListOptions{Fate: w.fateOfFolder}, func(batch store.Batch) {
		w.Listed(len(batch.Objects))
		w.mu.Lock()
		defer w.mu.Unlock()
		isEmpty = isEmpty && len(batch.Objects) == 0
		w.take(folder, batch.Objects)
	})
	if isEmpty && (err == nil || location.IsLocal(folder) && !errors.Is(err, store.ErrDenied)) {
		err = w.examineEmpty(ctx, lake, folder, err)
	}
	if err != nil {
		w.refuseAt(folder, w.cannotList(folder, err))
	}
	w.lookAbove(ctx, lake, folder)
}

// fateOfFolder lets a walk follow links into any partition, and towards one. All other folders are alike.
func (w *walk) fateOfFolder(folder string) string {
	if at := w.placeOf(folder); at.folder != "" {
		return at.folder
	}
	if below := strings.TrimPrefix(folder, w.root); strings.Count(below, "/") <= len(w.declared.Partitioning) {
		return folder
	}
	return ""
}

var errNotAFolder = errors.New("nothing is there, and engines take its wildcards or doubled slashes to mean other folders")

// examineEmpty tells an empty or missing folder from a location that only looks like one. listErr is that of its listing.
func (w *walk) examineEmpty(ctx context.Context, lake store.Store, folder string, listErr error) error {
	if _, key, _ := strings.Cut(folder, "://"); strings.ContainsAny(folder, "*?[{") || strings.Contains(key, "//") {
		return errNotAFolder
	}
	if location.Parent(folder) == "" {
		return listErr
	}
	file, err := lake.Stat(ctx, strings.TrimSuffix(folder, "/"))
	switch {
	case err == nil && file.Size > 0:
		w.mu.Lock()
		defer w.mu.Unlock()
		w.take(folder, []store.Object{file})
		return nil
	case errors.Is(listErr, store.ErrNotFound):
		// Where the folder above is missing too, the location is more likely one of another machine.
		_, err = lake.Resolve(location.Parent(aboveAnyKeys(folder)))
		return err
	case listErr != nil, err == nil, errors.Is(err, store.ErrNotFound), errors.Is(err, store.ErrIrregular), errors.Is(err, store.ErrDenied):
		return listErr
	}
	return err
}

func (w *walk) cannotList(folder string, err error) *finding.Finding {
	remedy := "Check its location in the metastore, the storage properties in the provider block, and that the store is up"
	if errors.Is(err, store.ErrDenied) {
		remedy = "Check the storage credentials, and that they may list that folder"
	}
	return refuse("A folder cannot be listed", "has the folder %s, which cannot be listed: %s %s", folder, finding.Sentence(w.Redactor.Text(err)), remedy)
}

func (w *walk) refuseAt(path string, refusal *finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.noteRefusal(path, refusal)
}

func (w *walk) noteRefusal(path string, refusal *finding.Finding) {
	if w.refusal == nil || path < w.refusedAt {
		w.refusal, w.refusedAt = refusal, path
	}
}

// take sorts some entries of a listed folder, in which those of one folder come together.
func (w *walk) take(listed string, objects []store.Object) {
	var (
		last string
		at   place
	)
	for _, o := range objects {
		if folder := location.Folder(o.Path); folder != last || strings.HasSuffix(folder, "/"+route.IcebergMetadata+"/") {
			last, at = folder, w.placeOf(folder)
			w.noteMarker(o.Path, len(cmp.Or(at.folder, listed)))
		}
		if o.Err != nil && !errors.Is(o.Err, store.ErrNotFound) && !errors.Is(o.Err, store.ErrIrregular) {
			w.takeUnexamined(o)
		}
		if o.Err == nil || !strings.HasSuffix(o.Path, "/") {
			w.takeFile(o, at)
		}
	}
}

// takeUnexamined is for a folder whose content is unknown, or an entry that may be a link to one.
func (w *walk) takeUnexamined(o store.Object) {
	folder := strings.TrimSuffix(o.Path, "/") + "/"
	fate, _ := w.fateOf(folder+"file", w.placeOf(folder))
	switch {
	case fate == data, w.leadsToPartition(folder, fate):
		w.noteRefusal(folder, w.cannotList(folder, o.Err))
	case fate != passedOver && folder == o.Path:
		w.overflow = cmp.Or(w.overflow, w.strays.add(folder, 0, notAPartition(w.name, fate)))
	}
}

func (l *layout) leadsToPartition(folder string, fate fate) bool {
	if l.byFolders {
		return fate == stray
	}
	for own := range l.parts {
		if strings.HasPrefix(own, folder) {
			return true
		}
	}
	return false
}

func (w *walk) takeFile(o store.Object, at place) {
	fate, at, below := w.fateOfFile(o.Path, at)
	isBlank := o.Err == nil && o.Size == 0
	w.watch(o.Path, below, fate == passedOver)
	unfit := route.Unfit(o.Path)
	var err error
	switch {
	case fate == passedOver, slices.Contains(w.OwnFiles, o.Path), (fate != data || unfit != nil) && w.Router.Removes(o.Path):
		w.skipped++
	case isBlank:
		w.skipped++
		w.empty[xxh3.HashString(o.Path)] = true
	case fate != data:
		if fate == inSubfolder {
			w.deeper++
		}
		err = w.strays.add(o.Path, o.ModTime, notAPartition(w.name, fate))
	case unfit != nil:
		err = w.strays.add(o.Path, o.ModTime, unfit)
	case at.refusal != nil:
		w.noteRefusal(o.Path, at.refusal)
	default:
		file := w.Record(o)
		file.Partition = at.values
		err = w.files.Add(file)
	}
	w.overflow = cmp.Or(w.overflow, err)
}
