package streaming

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// unsortedAtOnce bounds the entries in memory, since many tables are read side by side.
const unsortedAtOnce = 16 << 10

// line is what a batch says about one file.
type line struct {
	Path, Action     string
	Size             *int64
	ModificationTime int64
	IsDir            bool
}

// entry is a line in the form in which it is sorted.
type entry struct {
	path string
	// batch is a position among those that are read.
	batch, size, modified int64
	isDeleted             bool
	// isMoved is set if the log names the file in another folder than the sink's.
	isMoved bool
}

func (e *entry) Key() string { return e.path }

func (e *entry) Transcode(c *spill.Coder) {
	spill.Text(c, &e.path)
	c.Int(&e.batch)
	c.Int(&e.size)
	c.Int(&e.modified)
	c.Bool(&e.isDeleted)
	c.Bool(&e.isMoved)
}

// committed returns the files that the batches name.
func committed(ctx context.Context, space *spill.Space, folder *logfile.Folder, batches []store.Object) (files spill.Run[source.File], err error) {
	scratch := space.Scratch()
	defer scratch.Release()
	entries, err := readBatches(ctx, scratch, folder, batches)
	if err != nil {
		return files, err
	}
	isMoveChecked := false
	return spill.Write(space, func(add func(source.File) error) error {
		return eachLive(entries, func(e entry) error {
			if e.isMoved && !isMoveChecked {
				isMoveChecked = true
				if err := checkMove(ctx, folder, e); err != nil {
					return err
				}
			}
			file := folder.Record(e.path, e.size, e.modified)
			file.Partition = source.NewPartition(location.HiveFolders(e.path[len(folder.Root):]))
			return add(file)
		})
	})
}

func readBatches(ctx context.Context, scratch *spill.Space, folder *logfile.Folder, batches []store.Object) (spill.Run[entry], error) {
	var mu sync.Mutex
	sorter, added := spill.NewSorter[entry](scratch), 0
	err := folder.EachFile(ctx, batches, func(i int, file *logfile.File) error {
		stream := file.Stream()
		if header, _ := stream.ReadSlice('\n'); strings.TrimSpace(string(header)) != "v1" {
			return fmt.Errorf(`it begins with %.20q, and only "v1" is known`, header)
		}
		return logfile.EachValue(stream, func(l *line) error {
			e, err := l.entry(folder, int64(i))
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			added++
			if added%unsortedAtOnce == 0 {
				if err := sorter.Flush(); err != nil {
					return err
				}
			}
			return sorter.Add(e)
		})
	})
	if err != nil {
		return spill.Run[entry]{}, err
	}
	return sorter.Finish()
}

func (l *line) entry(folder *logfile.Folder, batch int64) (e entry, err error) {
	switch {
	case l.Action != "add" && l.Action != "delete":
		return e, fmt.Errorf("its action %.20q is unknown", l.Action)
	case l.IsDir || l.Size == nil || *l.Size < 0:
		return e, fmt.Errorf("%q is no file with a size", l.Path)
	}
	e = entry{batch: batch, size: *l.Size, modified: l.ModificationTime, isDeleted: l.Action == "delete"}
	if e.path, err = folder.Locate(l.Path); err == nil && strings.HasPrefix(e.path, folder.Root) && e.path[len(folder.Root):] == belowSink(e.path[len(folder.Root):]) {
		return e, nil
	}
	// A sink writes only into its own folder, so the folder was moved or copied with its log.
	elsewhere, err := logfile.Decode(l.Path)
	below := belowSink(elsewhere)
	if err == nil && strings.Trim(below[len(location.Folder(below)):], ".") == "" {
		err = fmt.Errorf("%q names no file", l.Path)
	}
	e.path, e.isMoved = folder.Root+below, true
	return e, err
}

// belowSink returns the end of a path that a sink makes: the partition folders, and the file's name.
func belowSink(path string) string {
	start := len(location.Folder(path))
	for start > 0 {
		above := len(location.Folder(path[:start-1]))
		if !strings.Contains(path[above:start], "=") {
			break
		}
		start = above
	}
	return path[start:]
}

// eachLive visits the newest entry of each path, unless any deletes it. That is what Spark did, while it still wrote deletions.
func eachLive(entries spill.Run[entry], visit func(entry) error) error {
	last := entry{isDeleted: true}
	settle := func() error {
		if last.isDeleted {
			return nil
		}
		return visit(last)
	}
	err := entries.Each(func(e *entry) (err error) {
		switch {
		case e.path != last.path:
			err = settle()
			last = *e
		case !last.isDeleted && (e.isDeleted || e.batch >= last.batch):
			last = *e
		}
		return err
	})
	if err != nil {
		return err
	}
	return settle()
}

// checkMove looks for one file in the sink's new folder. Its name has a UUID, so with its size it is the file that was committed.
func checkMove(ctx context.Context, folder *logfile.Folder, e entry) error {
	found, err := folder.Store.Stat(ctx, e.path)
	if errors.Is(err, store.ErrNotFound) || err == nil && found.Size != e.size {
		return refuse("A streaming sink was moved without its files", "%s names files in another folder, and %s is not here with the size that it states. "+
			"Copy all files of the sink, or point path_pattern at the folder that it wrote to", folder.Path, e.path)
	}
	// Any other failure comes again when the file is read, and is then its error row.
	return nil
}
