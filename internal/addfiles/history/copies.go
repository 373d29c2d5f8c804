package history

import (
	"cmp"
	"fmt"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// A table holds the copies that convert_files made, and its history shows their originals. So all that follows
// a source sees one entry for one file, as it was listed.

// IsCopied reports whether the entry stands for a file of which the table has, or had, copies.
func (f *File) IsCopied() bool { return f.Original != "" }

// Copy is what the path of a copied file's entry says.
func (f *File) Copy() location.Copy {
	c, _ := location.ParseCopy(f.Path)
	return c
}

// IsScattered reports whether the file's rows may lie in any partition, whatever its entry says.
func (f *File) IsScattered() bool { return f.IsRemnant || f.IsCopied() && f.Copy().Parts > 1 }

// Describes reports whether the entry may be that of a file as the source has it. Only a copy knows its original's version.
func (f *File) Describes(listed *source.File) bool {
	return f.Size == listed.Size && f.Vector.ID == listed.Vector.ID() && (!f.IsCopied() || f.Copy().Version == listed.Hash())
}

// Stored returns the entries that the table's manifests have for a live file.
func (f *File) Stored() []File {
	if f.IsCopied() {
		return f.Copies
	}
	return []File{*f}
}

// part is the entry of a copy. Those of one conversion sort together.
type part struct {
	conversion string
	entry      File
	isLive     bool
}

func (p *part) Key() string { return p.conversion }

func (p *part) Transcode(c *spill.Coder) {
	spill.Text(c, &p.conversion)
	p.entry.Transcode(c)
	c.Bool(&p.isLive)
}

// withOriginals puts one entry for each original in the place of its copies.
func (files Files) withOriginals(space *spill.Space) (_ Files, err error) {
	live, retired := spill.NewSorter[File](space), spill.NewSorter[File](space)
	parts, err := spill.Sort(space, func(add func(part) error) error {
		sift := func(isLive bool, others *spill.Sorter[File]) func(*File) error {
			return func(f *File) error {
				c, isCopy := location.ParseCopy(f.Path)
				if !isCopy || f.IsDeleteFile {
					return others.Add(*f)
				}
				// What we took out has no bearing on the same copies if they were added again.
				return add(part{conversion: fmt.Sprint(c.Conversion(), !isLive && f.IsWithdrawn()), entry: *f, isLive: isLive})
			}
		}
		return cmp.Or(files.Live.Each(sift(true, live)), files.Retired.Each(sift(false, retired)))
	})
	var group []part
	if err == nil {
		err = parts.Each(func(p *part) (err error) {
			if len(group) > 0 && group[0].conversion != p.conversion {
				group, err = nil, gather(group, live, retired)
			}
			group = append(group, *p)
			return err
		})
	}
	if err == nil && len(group) > 0 {
		err = gather(group, live, retired)
	}
	var errs [2]error
	files.Live, errs[0] = live.Finish()
	files.Retired, errs[1] = retired.Finish()
	return files, cmp.Or(err, errs[0], errs[1])
}

// gather enters the original of some parts. It is live while all its parts are. Once an engine has
// retired any, it counts as retired, and the others as files that hold nothing but its rows.
func gather(parts []part, live, retired *spill.Sorter[File]) error {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(a.entry.Path, b.entry.Path) })
	var staying, left []File
	numbers := map[int]bool{}
	for _, p := range parts {
		if !p.isLive {
			left = append(left, p.entry)
			continue
		}
		f := p.entry
		// A part that is live twice has its rows twice, which a second entry shows.
		if number := f.Copy().Part; numbers[number] {
			if err := live.Add(originalOf(f, f)); err != nil {
				return err
			}
		} else {
			numbers[number], staying = true, append(staying, f)
		}
	}
	whole := parts[0].entry.Copy().Parts
	if len(staying) == whole {
		return live.Add(originalOf(staying[0], staying...))
	}
	for _, f := range staying {
		f.IsRemnant = true
		if err := live.Add(f); err != nil {
			return err
		}
	}
	return retired.Add(retiredOriginal(staying, left, whole))
}

func originalOf(first File, copies ...File) File {
	c := first.Copy()
	first.Original, first.Size, first.Rows, first.Copies = c.Original, c.Size, c.Rows, copies
	first.Vector = Vector{ID: c.Vector}
	if copies != nil {
		first.Rows = 0
		for _, f := range copies {
			first.Rows += f.Rows
		}
	}
	return first
}

// retiredOriginal has the fate that leaves the most rows in the files of engines, and the least known about them.
func retiredOriginal(staying, left []File, whole int) File {
	all, fates := slices.Concat(staying, left), map[Fate]int{}
	f := originalOf(all[0])
	for _, p := range all {
		f.AddedBy, f.Held, f.Marked = cmp.Or(f.AddedBy, p.AddedBy), f.Held || p.Held, f.Marked || p.Marked
	}
	for _, p := range left {
		fates[p.Fate]++
	}
	f.Held, f.Copies = f.Held || len(staying) > 0, staying
	switch {
	case fates[Withdrawn] > 0:
		f.Fate = Withdrawn
	case fates[OnceWithdrawn] > 0, len(staying) == 0 && fates[Forgotten] == len(left), fates[Deleted] >= whole:
	case fates[Deleted]+fates[Rewritten] > 0:
		f.Fate = Rewritten
	default:
		f.Fate = Compacted
	}
	return f
}
