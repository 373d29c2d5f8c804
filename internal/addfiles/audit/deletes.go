package audit

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/manifest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// The scopes of a delete file: one data file, one partition, or the table.
func fileScope(path string) string { return "f" + path }

func partitionScope(specID int, key string) string { return "p" + strconv.Itoa(specID) + " " + key }

const tableScope = "t"

// scoped is a delete file with the highest sequence number that it applies to, or a data file with the lowest that it may have.
type scoped struct {
	scope, path    string
	sequence, rows int64
}

func (s *scoped) Key() string { return s.scope }

func (s *scoped) Transcode(c *spill.Coder) {
	spill.Text(c, &s.scope)
	spill.Text(c, &s.path)
	c.Int(&s.sequence)
	c.Int(&s.rows)
}

// checkDeletes finds the delete files that may apply to a live data file, by the spec's rules for planning a scan.
func (t *tableAudit) checkDeletes(ctx context.Context, manifests []iceberg.ManifestFile) error {
	deletes, err := spill.Sort(t.scratch, func(add func(scoped) error) error {
		for _, m := range manifests {
			if err := t.readDeletes(ctx, m, add); err != nil {
				return inManifest(m, err)
			}
		}
		return nil
	})
	if err != nil || deletes.Len() == 0 {
		return err
	}
	data, err := spill.Sort(t.scratch, func(add func(scoped) error) error {
		return t.Diff.Live.Each(func(e *diff.Entry) error {
			if e.IsDeleteFile {
				return nil
			}
			in := func(scope string) error { return add(scoped{scope: scope, sequence: e.Manifest.MinSequenceNum()}) }
			return errors.Join(in(fileScope(e.Path)), in(partitionScope(e.SpecID(), e.Partition)), in(tableScope))
		})
	})
	if err != nil {
		return err
	}
	cursor, oldest := data.Cursor(), scoped{}
	next := cursor.Next()
	return deletes.Each(func(d *scoped) error {
		for ; next != nil && next.scope <= d.scope; next = cursor.Next() {
			if next.scope != oldest.scope || next.sequence < oldest.sequence {
				oldest = *next
			}
		}
		if oldest.scope == d.scope && oldest.sequence <= d.sequence {
			t.find(d.path, RowsDeleted, "this delete file, with %s, hides rows of the table's data files", rows(d.rows))
		}
		return cursor.Err()
	})
}

// filePathID is that of the column in which a file of position deletes names its data files.
const filePathID = 2147483546

func (t *tableAudit) readDeletes(ctx context.Context, m iceberg.ManifestFile, add func(scoped) error) error {
	encoded, err := t.Table.ReadManifest(ctx, m)
	if err != nil {
		return err
	}
	const discardDeleted = false
	entries, err := iceberg.ReadManifest(m, bytes.NewReader(encoded), discardDeleted)
	if err != nil {
		return err
	}
	listing, err := manifest.List(encoded)
	if err != nil {
		return err
	}
	at := -1
	for listed := range listing.All() {
		at++
		if listed.Deleted || history.VectorID(string(listed.Path)) != 0 {
			continue
		}
		f := entries[at].DataFile()
		d := scoped{scope: partitionScope(int(m.PartitionSpecID()), string(listed.Partition)), path: f.FilePath(), sequence: entries[at].SequenceNum(), rows: f.Count()}
		switch first := f.LowerBoundValues()[filePathID]; {
		case f.ContentType() == iceberg.EntryContentEqDeletes:
			d.sequence--
			if t.shape.isUnpartitioned(int(m.PartitionSpecID())) {
				d.scope = tableScope
			}
		case f.ReferencedDataFile() != nil:
			d.scope = fileScope(*f.ReferencedDataFile())
		case len(first) > 0 && slices.Equal(first, f.UpperBoundValues()[filePathID]):
			d.scope = fileScope(string(first))
		}
		if err := add(d); err != nil {
			return err
		}
	}
	return nil
}

// isUnpartitioned says yes if it cannot tell.
func (s *shape) isUnpartitioned(specID int) bool {
	known := s.specs[specID]
	return known == nil || known.ToIceberg().IsUnpartitioned()
}
