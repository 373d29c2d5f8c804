package faulttest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
)

// rewrite is one snapshot of the other engine. iceberg-go's transactions cannot name the operation, nor write to an earlier spec.
type rewrite struct {
	id        int64
	operation table.Operation
	// removed are locations. added has one file at most.
	removed []string
	added   []iceberg.DataFile
}

// snapshotWriter makes a snapshot as Java does.
type snapshotWriter struct {
	rewrite
	table     *table.Table
	files     icebergio.WriteFileIO
	manifests []iceberg.ManifestFile
	counts    map[string]int64
}

// commit fails if the table has moved on.
func (o *otherEngine) commit(t *table.Table, change rewrite) error {
	parent := t.CurrentSnapshot()
	files, err := t.FS(o.ctx)
	if err != nil {
		return err
	}
	before, err := o.manifestsOf(t, parent)
	if err != nil {
		return err
	}
	w := &snapshotWriter{rewrite: change, table: t, files: files.(icebergio.WriteFileIO), counts: map[string]int64{}}
	for _, f := range change.added {
		err = errors.Join(err, w.add(f))
	}
	for _, m := range before {
		err = errors.Join(err, w.carry(m))
	}
	snapshot, listErr := w.finish(parent)
	if err = errors.Join(err, listErr); err != nil {
		return err
	}
	_, _, err = o.catalog.CommitTable(o.ctx, t.Identifier(), []table.Requirement{table.AssertRefSnapshotID(table.MainBranch, &parent.SnapshotID)},
		[]table.Update{table.NewAddSnapshotUpdate(snapshot), table.NewSetSnapshotRefUpdate(table.MainBranch, change.id, table.BranchRef, 0, 0, 0)})
	return err
}

func (w *snapshotWriter) add(f iceberg.DataFile) error {
	w.count("added", f)
	w.count("total", f)
	content := iceberg.ManifestContentData
	if f.ContentType() != iceberg.EntryContentData {
		content = iceberg.ManifestContentDeletes
	}
	return w.write(f.SpecID(), content, func(out *iceberg.ManifestWriter) error {
		return out.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &w.id, nil, nil, f))
	})
}

// carry drops a manifest without live files, and writes anew one that loses any.
func (w *snapshotWriter) carry(m listedManifest) error {
	live := slices.DeleteFunc(slices.Clone(m.entries), func(e iceberg.ManifestEntry) bool { return e.Status() == iceberg.EntryStatusDELETED })
	goes := func(e iceberg.ManifestEntry) bool { return slices.Contains(w.removed, e.DataFile().FilePath()) }
	for _, e := range live {
		w.count(map[bool]string{true: "deleted", false: "total"}[goes(e)], e.DataFile())
	}
	if !slices.ContainsFunc(live, goes) {
		if len(live) > 0 {
			w.manifests = append(w.manifests, m.ManifestFile)
		}
		return nil
	}
	return w.write(m.PartitionSpecID(), m.ManifestContent(), func(out *iceberg.ManifestWriter) (err error) {
		for _, e := range live {
			if goes(e) {
				err = errors.Join(err, out.Delete(e))
			} else {
				err = errors.Join(err, out.Existing(e))
			}
		}
		return err
	})
}

func (w *snapshotWriter) count(verb string, f iceberg.DataFile) {
	if f.ContentType() == iceberg.EntryContentData {
		w.counts[verb+"-data-files"]++
		w.counts[verb+"-records"] += f.Count()
		return
	}
	if verb == "deleted" {
		verb = "removed"
	}
	w.counts[verb+"-delete-files"]++
	w.counts[verb+"-position-deletes"] += f.Count()
}

func (w *snapshotWriter) write(specID int32, content iceberg.ManifestContent, fill func(*iceberg.ManifestWriter) error) error {
	var encoded bytes.Buffer
	metadata := w.table.Metadata()
	out, err := iceberg.NewManifestWriter(metadata.Version(), &encoded, *metadata.PartitionSpecByID(int(specID)), w.table.Schema(), w.id,
		iceberg.WithManifestWriterContent(content))
	if err != nil {
		return err
	}
	if err := errors.Join(fill(out), out.Close()); err != nil {
		return err
	}
	location := fmt.Sprintf("%s/metadata/engine-%d-m%d.avro", w.table.Location(), w.id, len(w.manifests))
	m, err := out.ToManifestFile(location, int64(encoded.Len()))
	if err != nil {
		return err
	}
	w.manifests = append(w.manifests, m)
	return w.files.WriteFile(location, encoded.Bytes())
}

func (w *snapshotWriter) finish(parent *table.Snapshot) (*table.Snapshot, error) {
	metadata := w.table.Metadata()
	s := &table.Snapshot{
		SnapshotID: w.id, ParentSnapshotID: &parent.SnapshotID, TimestampMs: max(time.Now().UnixMilli(), parent.TimestampMs),
		ManifestList: fmt.Sprintf("%s/metadata/snap-%d-engine.avro", w.table.Location(), w.id), SchemaID: &w.table.Schema().ID,
		Summary: &table.Summary{Operation: w.operation, Properties: iceberg.Properties{
			"total-records": "0", "total-data-files": "0", "total-delete-files": "0", "total-position-deletes": "0", "total-equality-deletes": "0",
		}},
	}
	for key, n := range w.counts {
		s.Summary.Properties[key] = strconv.FormatInt(n, 10)
	}
	if metadata.Version() > 1 {
		s.SequenceNumber = metadata.LastSequenceNumber() + 1
	}
	var encoded bytes.Buffer
	if err := iceberg.WriteManifestList(metadata.Version(), &encoded, w.id, &parent.SnapshotID, &s.SequenceNumber, 0, w.manifests); err != nil {
		return nil, err
	}
	return s, w.files.WriteFile(s.ManifestList, encoded.Bytes())
}
