package follow

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

func (in *Input) followsLog() bool { return in.Source.Edition().Version != "" }

// keepToTheLog is for a source that has versions. One version may move rows from any file to any other, so the table takes all of it or nothing.
func (d *decider) keepToTheLog() error {
	if !d.in.followsLog() {
		d.refuseLostLog()
		return nil
	}
	d.out.IsWhole = d.out.IsWhole || d.out.Changes.Len() > 0
	if d.in.Mode == Overwrite {
		return nil
	}
	if d.in.Mode == Append && d.past.verdict != intact && d.census.whole.engineFiles > 0 {
		d.refuseRemoval("files that an engine has compacted")
	}
	return d.items.Each(func(it *item) error {
		switch {
		case !d.hasLeftItsOrigin(it):
		case d.in.Mode == Append && it.standing == changed:
			d.refuseRemoval("rows of the registered file " + it.Key())
		case d.in.Mode == Append:
			d.refuseRemoval("the registered file " + it.Key())
		case it.live && d.census.of(d.partitionOf(it)).deleteFiles > 0:
			d.refuse("%s has changed or removed %s, and an engine has deleted rows in that partition, which might come back. "+
				`Set mode = "overwrite" to make the table exactly the source`, d.in.Source.Edition().Label, it.Key())
		}
		return nil
	})
}

// refuseLostLog is for a folder whose log is gone. It still has the files that the log had removed.
func (d *decider) refuseLostLog() {
	if !d.owner.Logged || d.in.Mode == Overwrite || d.in.Source.Files.Len() == 0 {
		return
	}
	d.refuse("its files were last read by a log, and now they are not, so rows that the log had deleted could come back. " +
		`Restore the log and table_logs, or set mode = "overwrite" to make the table exactly these files`)
}

func (d *decider) refuseRemoval(what string) {
	if d.out.Refusal == nil {
		mirror := finding.Set("mode", "mirror")
		d.out.Refusal = finding.New(finding.TableRefused, `%s no longer has %s, and mode = "append" removes nothing, so rows would be wrong or in the table twice`, d.in.Source.Edition().Label, what).
			About("The source's log has removed registered files").CuredBy(mirror, ". Set "+mirror.String())
	}
}
