package lake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Lake is a number of table folders with equally many files. Files are numbered through the whole lake.
type Lake struct {
	Shape
	Tables int
	Files  int // in each table
	// Partitioned puts each file in a key=value folder of its own.
	Partitioned bool
	// IsOneTable names the folders as its partitions.
	IsOneTable bool
	// Encoded puts each file in a folder of its own that has a Base64 name.
	Encoded bool
	// Root is the folder or s3:// prefix that holds the table folders.
	Root string
}

// Total returns the number of files in the lake.
func (l Lake) Total() int { return l.Tables * l.Files }

// First returns the lake cut down to its first n tables.
func (l Lake) First(n int) Lake {
	l.Tables = min(l.Tables, n)
	return l
}

// Table returns the name of a table, which is also that of its folder.
func Table(t int) string { return fmt.Sprintf("t%05d", t) }

// Folder returns the location of a table's folder.
func (l Lake) Folder(t int) string {
	if l.IsOneTable {
		return fmt.Sprintf("%s/%s=%d", l.Root, PartitionKey, t)
	}
	return l.Root + "/" + Table(t)
}

// Folders returns the location of every table's folder.
func (l Lake) Folders() (folders []string) {
	for t := range l.Tables {
		folders = append(folders, l.Folder(t))
	}
	return folders
}

// Path returns the location of file n.
func (l Lake) Path(n int) string {
	if l.Encoded {
		return fmt.Sprintf("%s/%s/part-%08d.parquet", l.Folder(n/l.Files), encodedName(n), n)
	}
	if l.Partitioned {
		return fmt.Sprintf("%s/%s=%d/part-%08d.parquet", l.Folder(n/l.Files), PartitionKey, n%l.Files, n)
	}
	return fmt.Sprintf("%s/part-%08d.parquet", l.Folder(n/l.Files), n)
}

// Describe says what the lake holds, and whether it is made of hard links.
func (l Lake) Describe() string {
	text := fmt.Sprintf("%d folders of %d files, %d columns, %d row groups a file", l.Tables, l.Files, l.Columns, l.RowGroups)
	if l.Total() > l.Distinct {
		text += fmt.Sprintf(" (hard links to %d distinct files)", l.Distinct)
	}
	return text
}

// Generate returns a lake below dir, which it writes unless an earlier run has.
func Generate(ctx context.Context, dir string, shape Shape, tables, files int) (Lake, error) {
	name := fmt.Sprintf("c%d-g%d-d%d", shape.Columns, shape.RowGroups, shape.Distinct)
	pool := Lake{Shape: shape, Files: min(shape.Distinct, 1000), Root: filepath.Join(dir, name)}
	pool.Tables = (shape.Distinct + pool.Files - 1) / pool.Files
	err := pool.fill(ctx, func() func(int) error {
		w := shape.newWriter()
		return func(n int) error { return os.WriteFile(pool.Path(n), w.Write(shape.groups(n)...), 0o644) }
	})
	if err != nil || tables == pool.Tables && files == pool.Files {
		return pool, err
	}
	lake := Lake{Shape: shape, Tables: tables, Files: files, Root: fmt.Sprintf("%s-%dx%d", pool.Root, tables, files)}
	return lake, lake.fill(ctx, func() func(int) error {
		return func(n int) error { return os.Link(pool.Path(n%shape.Distinct), lake.Path(n)) }
	})
}

// Warm brings a local lake into the operating system's page cache, so that every run starts alike.
func (l Lake) Warm(ctx context.Context) error {
	if !filepath.IsAbs(l.Root) {
		return nil
	}
	return l.each(ctx, func() func(int) error {
		return func(n int) (err error) {
			if n < l.Distinct {
				_, err = os.ReadFile(l.Path(n))
			} else {
				_, err = os.Lstat(l.Path(n))
			}
			return err
		}
	})
}

// fill makes every file of the lake, unless an earlier run has.
func (l Lake) fill(ctx context.Context, newMaker func() func(n int) error) error {
	marker := l.Root + ".complete"
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "generating", l.Describe())
	if err := os.RemoveAll(l.Root); err != nil {
		return err
	}
	for _, folder := range l.Folders() {
		if err := os.MkdirAll(folder, 0o755); err != nil {
			return err
		}
	}
	if err := l.each(ctx, newMaker); err != nil {
		return fmt.Errorf("generating %s: %w", l.Root, err)
	}
	return os.WriteFile(marker, nil, 0o644)
}

// each visits every file, with one visitor for each core.
func (l Lake) each(ctx context.Context, newVisitor func() func(n int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	workers := runtime.NumCPU()
	for worker := range workers {
		group.Go(func() error {
			visit := newVisitor()
			for t := worker; t < l.Tables && ctx.Err() == nil; t += workers {
				for n := t * l.Files; n < (t+1)*l.Files; n++ {
					if err := visit(n); err != nil {
						return err
					}
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
