package delta

import (
	"context"
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// LogFolder is the one in which a table keeps its log.
const LogFolder = "_delta_log"

// Log is the source.Log of Delta Lake.
type Log struct {
	Stores   store.Opener
	Redactor finding.Redactor
}

// Read implements source.Log.
func (l Log) Read(ctx context.Context, space *spill.Space, query source.LogQuery) (table source.Table, err error) {
	origin := &source.Origin{Name: "the Delta table " + query.Root, Root: query.Root}
	var files spill.Run[source.File]
	table.Refusal, err = logfile.Attempt(ctx, func() (err error) {
		scratch := space.Scratch()
		defer scratch.Release()
		folder, err := logfile.Open(ctx, l.Stores, l.Redactor, query.Root, LogFolder)
		if err != nil {
			return err
		}
		r := &reading{Folder: folder, query: query, scratch: scratch}
		files, err = r.read(ctx, space, origin)
		return err
	})
	table.Origin = origin
	if table.Refusal == nil && err == nil {
		table.Files, table.Complete = files, !origin.Edition.IsLate
	}
	return table, err
}

// reading is one attempt at a table.
type reading struct {
	*logfile.Folder
	query   source.LogQuery
	scratch *spill.Space
	index   index
}

// read fills in the origin as far as it gets.
func (r *reading) read(ctx context.Context, space *spill.Space, origin *source.Origin) (files spill.Run[source.File], err error) {
	if r.index, err = r.list(ctx); err != nil {
		return files, err
	}
	s, err := r.choose(ctx)
	if err != nil {
		return files, err
	}
	if s == nil {
		origin.Edition = source.Edition{IsLate: true}
		return files, nil
	}
	origin.Edition = source.Edition{Version: pin{s.metadata.ID, s.version}.String(), Label: fmt.Sprint("Delta version ", s.version), Time: s.time}
	if err := checkFeatures(s.protocol, s.metadata); err != nil {
		return files, err
	}
	if origin.Declared, err = declare(s.protocol, s.metadata); err != nil {
		return files, err
	}
	files, origin.Skipped, err = r.liveFiles(space, s, origin.Declared)
	return files, err
}

// The topics under which the summary counts refused tables.
const (
	topicGap     = "A table's log lacks a version"
	topicFeature = "A Delta table needs a feature that cannot be followed"
	topicInvalid = "A Delta log breaks the rules of its format"
)

func refuse(topic, format string, args ...any) error {
	return logfile.Refuse(finding.New(finding.TableRefused, format, args...).About(topic))
}
