package diff

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// link is one path to a file. The paths to one file sort together, the best first.
type link struct {
	order, target, path string
}

func (l *link) Key() string { return l.order }

func (l *link) Transcode(c *spill.Coder) {
	spill.Text(c, &l.order)
	spill.Text(c, &l.target)
	spill.Text(c, &l.path)
}

// linkOf ranks the path that the table knows first, then the file's own, then the others in their order.
func linkOf(f *File) link {
	target, rank := cmp.Or(f.Target, f.Path), "2"
	if f.State != New {
		rank = "0"
	} else if f.Target == "" {
		rank = "1"
	}
	return link{order: target + "\x00" + rank, target: target, path: f.Path}
}

// markDuplicates keeps a file that is reached by several paths from going in twice.
func (c *comparison) markDuplicates(space *spill.Space) error {
	files := c.diff.Files
	links, err := spill.Sort(c.scratch, func(add func(link) error) error {
		return files.Each(func(f *File) error {
			if f.State == Late || f.State == Unadmitted {
				return nil
			}
			return add(linkOf(f))
		})
	})
	if err != nil {
		return err
	}
	losers, err := spill.Sort(c.scratch, func(add func(link) error) error {
		taken := ""
		return links.Each(func(l *link) error {
			if l.target != taken {
				taken = l.target
				return nil
			}
			return add(link{order: l.path})
		})
	})
	if err != nil {
		return err
	}
	c.diff.Files, err = spill.Write(space, func(add func(File) error) error {
		return spill.Join(files, losers, func(f *File, lost []link) error {
			marked := *f
			if f.State == New && len(lost) > 0 {
				marked.State, marked.PathReused = Duplicate, false
				c.diff.New--
				c.diff.Duplicates++
			}
			return add(marked)
		})
	})
	return err
}
