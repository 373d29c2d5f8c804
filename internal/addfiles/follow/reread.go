package follow

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Reread is a change of the source's columns after which the table's files no longer show all that the source's do. Its zero value is none.
type Reread struct {
	// Column is one for which copies and compactions have the wrong values, or none.
	Column string
	// All is set if the entries of the source's own files are wrong for it too.
	All bool
}

// addsAgain reports whether a file may have to be added again although it has not changed.
func (in *Input) addsAgain() bool { return in.Repartitions || in.Reread.Column != "" }

// isOutdated reports whether a lake's file has to.
func (in *Input) isOutdated(it *item) bool {
	return in.Repartitions || in.Reread.All || in.Reread.Column != "" && it.IsCopied()
}

// reread has the source's files take the place of all that was made of them, or refuses the table.
func (d *decider) reread() error {
	if d.in.Reread.Column == "" {
		return nil
	}
	var hasOutdated, hasRewritten bool
	err := d.items.Each(func(it *item) error {
		hasOutdated = hasOutdated || it.live && it.isLakeFile() && it.own && d.in.isOutdated(it)
		hasRewritten = hasRewritten || it.live && !it.isLakeFile() && !it.IsDeleteFile && it.origin != insert
		return nil
	})
	if err != nil || !hasOutdated && !hasRewritten {
		return err
	}
	const cause = "its files have to be registered again for the source's column %q to have its values"
	d.out.IsWhole = true
	switch mirror := finding.Set("mode", "mirror"); {
	case d.in.Mode == Overwrite:
	case d.in.Mode == Append && d.out.Refusal == nil:
		d.out.Refusal = finding.New(finding.TableRefused, cause+`, and mode = "append" replaces nothing`, d.in.Reread.Column).
			About("The source reads its files in another way now").CuredBy(mirror, ". Set "+mirror.String())
	case d.census.whole.deleteFiles > 0, hasRewritten && d.whyNotAll() != "":
		d.refuse(cause+`, and an engine may have changed rows, which that would undo. Set mode = "overwrite" to make the table exactly the source`, d.in.Reread.Column)
	default:
		d.rebuildsAll = d.rebuildsAll || hasRewritten
	}
	return nil
}
