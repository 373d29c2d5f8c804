package streaming

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// LogFolder is the one in which a sink keeps its log.
const LogFolder = "_spark_metadata"

const compactSuffix = ".compact"

var batchName = regexp.MustCompile(`^(0|[1-9]\d{0,17})(\.compact)?$`)

// Log is the source.Log of Spark's file sink.
type Log struct {
	Stores   store.Opener
	Redactor finding.Redactor
}

// Read implements source.Log.
func (l Log) Read(ctx context.Context, space *spill.Space, query source.LogQuery) (table source.Table, err error) {
	origin := &source.Origin{Name: "the streaming sink " + query.Root, Root: query.Root}
	var files spill.Run[source.File]
	table.Refusal, err = logfile.Attempt(ctx, func() error {
		folder, err := logfile.Open(ctx, l.Stores, l.Redactor, query.Root, LogFolder)
		if err != nil {
			return err
		}
		batches, err := list(ctx, folder)
		if err != nil {
			return err
		}
		if batches, err = upTo(folder, batches, query); err != nil {
			return err
		}
		if len(batches) == 0 {
			origin.Edition = source.Edition{IsLate: true}
			return nil
		}
		last := batches[len(batches)-1]
		origin.Edition = source.Edition{Version: fmt.Sprint(last.Version), Label: fmt.Sprint("streaming batch ", last.Version), Time: last.Time}
		needed, err := sinceCompaction(folder, batches)
		if err != nil {
			return err
		}
		files, err = committed(ctx, space, folder, needed)
		return err
	})
	table.Origin = origin
	if table.Refusal == nil && err == nil {
		table.Files, table.Complete = files, !origin.Edition.IsLate
	}
	return table, err
}

const topicGap = "A table's log lacks a version"

func refuse(topic, format string, args ...any) error {
	return logfile.Refuse(finding.New(finding.TableRefused, format, args...).About(topic))
}

func isCompact(batch logfile.Step) bool { return strings.HasSuffix(batch.Path, compactSuffix) }

// list returns the batches in order.
func list(ctx context.Context, folder *logfile.Folder) (batches []logfile.Step, err error) {
	err = folder.List(ctx, func(name string, o store.Object) bool {
		m := batchName.FindStringSubmatch(name)
		if m != nil {
			number, _ := strconv.ParseInt(m[1], 10, 64) // Eighteen digits fit.
			batches = append(batches, logfile.Step{Version: number, Object: o})
		}
		return m != nil
	})
	if err != nil {
		return nil, err
	}
	if len(batches) == 0 {
		return nil, refuse(topicGap, "%s holds no batch, so the streaming query has committed no file yet. Plan again once it has, or exclude its folder", folder.Path)
	}
	logfile.Order(batches)
	for i := 1; i < len(batches); i++ {
		if batches[i].Version == batches[i-1].Version {
			return nil, refuse("A streaming log has a batch twice", "%s holds batch %d twice, so two queries have written to it. Restore the log, or exclude its folder",
				folder.Path, batches[i].Version)
		}
	}
	return batches, nil
}

// upTo returns the batches up to the one that the query asks for. There are none if the cut-off excludes even the first.
func upTo(folder *logfile.Folder, batches []logfile.Step, query source.LogQuery) ([]logfile.Step, error) {
	// Spark deletes old batches, and what is left before the first compaction is of no use without them.
	earliest := 0
	if batches[0].Version > 0 {
		earliest = max(slices.IndexFunc(batches, isCompact), 0)
	}
	if query.Pinned != "" {
		number, err := strconv.ParseInt(query.Pinned, 10, 64)
		at, found := logfile.Find(batches, number)
		if err != nil || !found || at < earliest {
			return nil, refuse("A table's log no longer has the planned version", "%s no longer has batch %s, which the plan showed. Plan again", folder.Path, query.Pinned)
		}
		return batches[:at+1], nil
	}
	excluded := slices.IndexFunc(batches, func(batch logfile.Step) bool { return query.AsOf.Excludes(batch.Time) })
	switch {
	case excluded < 0:
		return batches, nil
	case batches[excluded].Version == 0:
		return nil, nil
	case excluded <= earliest:
		return nil, refuse("as_of is older than a table's log", "as_of is %s, but %s reaches back only to batch %d, which is later. Set a later as_of, or none",
			query.AsOf.UTC().Format(time.RFC3339), folder.Path, batches[earliest].Version)
	case batches[excluded].Version != batches[excluded-1].Version+1:
		return nil, gap(folder, batches[excluded-1].Version+1)
	}
	return batches[:excluded], nil
}

// sinceCompaction returns the files that together name all that the last batch has.
func sinceCompaction(folder *logfile.Folder, batches []logfile.Step) ([]store.Object, error) {
	first := int64(0)
	for _, batch := range batches {
		if isCompact(batch) {
			first = batch.Version
		}
	}
	files, missing := logfile.Span(batches, first, batches[len(batches)-1].Version)
	if missing >= 0 {
		return nil, gap(folder, missing)
	}
	return files, nil
}

func gap(folder *logfile.Folder, missing int64) error {
	return &logfile.Refusal{MayPass: true, Finding: finding.New(finding.TableRefused, "the streaming log %s has a gap: batch %d is missing, and no compacted batch covers it, "+
		"so it is not known which files are committed. Restore that file, or finish copying the folder", folder.Path, missing).About(topicGap)}
}
