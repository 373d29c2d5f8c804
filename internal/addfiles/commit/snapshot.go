package commit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// addSnapshot writes the metadata files of a snapshot, and adds it to the change with the table's new watermark.
func (c *Committer) addSnapshot(ctx context.Context, ch *change) error {
	if err := c.prepareDraft(ctx, ch); err != nil {
		return err
	}
	d, base := c.draft, ch.target.Metadata()
	d.attempts++
	parent := base.CurrentSnapshot()
	d.parent = 0
	snapshot := &table.Snapshot{
		SnapshotID: d.snapshotID, SchemaID: &ch.schema.ID,
		// A table's history must not run backwards, whatever this machine's clock says.
		TimestampMs:  max(time.Now().UnixMilli(), base.LastUpdatedMillis()),
		ManifestList: fmt.Sprintf("%ssnap-%d-%d-%s.avro", d.target.MetadataFolder(), d.snapshotID, d.attempts, d.name),
	}
	if c.plan.Shape.FormatVersion > 1 {
		snapshot.SequenceNumber = base.LastSequenceNumber() + 1
	}
	if parent != nil {
		snapshot.ParentSnapshotID, d.parent = &parent.SnapshotID, parent.SnapshotID
	}
	var removed tally
	inherited, err := c.inherit(ctx, parent, &removed)
	if err != nil {
		return err
	}
	snapshot.Summary, err = c.summary(parent, &removed)
	if err != nil {
		return err
	}
	list, err := encodeList(c.plan.Shape.FormatVersion, snapshot, base.NextRowID(), slices.Concat(d.added, inherited))
	if err == nil {
		d.perAttempt = append(d.perAttempt, snapshot.ManifestList)
		err = d.target.WriteFile(ctx, snapshot.ManifestList, list)
	}
	if err != nil {
		return fmt.Errorf("writing the manifest list %s: %w", snapshot.ManifestList, err)
	}

	ch.updates = append(ch.updates, table.NewAddSnapshotUpdate(snapshot), moveMain(base, snapshot.SnapshotID))
	ch.updates = append(ch.updates, watermarkUpdates(c.plan.Watermark.At(snapshot), base)...)
	return nil
}

// inherit returns the manifests that the new snapshot has of its parent, which may be nil.
func (c *Committer) inherit(ctx context.Context, parent *table.Snapshot, removed *tally) (manifests []iceberg.ManifestFile, err error) {
	if parent != nil {
		manifests, err = c.draft.target.Manifests(ctx, parent)
		if err != nil {
			return nil, fmt.Errorf("reading the current manifest list: %w", err)
		}
	}
	// Counts may be missing, so only a manifest that has counted its deleted entries is taken to have no others.
	manifests = slices.DeleteFunc(manifests, func(m iceberg.ManifestFile) bool {
		return m.AddedDataFiles() == 0 && m.ExistingDataFiles() == 0 && m.DeletedDataFiles() > 0 && (c.removes() || isOwn(m))
	})
	rewritten, untouched, err := c.remove(ctx, manifests, removed)
	if err != nil {
		return nil, err
	}
	// A merge would drop the deleted entries of those just rewritten.
	merged, err := c.merge(ctx, untouched)
	return slices.Concat(rewritten, merged), err
}

func watermarkUpdates(w history.Watermark, base table.Metadata) []table.Update {
	properties := w.Properties()
	updates := []table.Update{table.NewSetPropertiesUpdate(properties)}
	if key := history.FutureTimesKey; properties[key] == "" && base.Properties()[key] != "" {
		updates = append(updates, table.NewRemovePropertiesUpdate([]string{key}))
	}
	return updates
}

// encodeList also gives a version 3 snapshot its range of row ids.
func encodeList(version int, s *table.Snapshot, nextRowID int64, manifests []iceberg.ManifestFile) ([]byte, error) {
	var out bytes.Buffer
	if version < 3 {
		err := iceberg.WriteManifestList(version, &out, s.SnapshotID, s.ParentSnapshotID, &s.SequenceNumber, 0, manifests)
		return out.Bytes(), err
	}
	w, err := iceberg.NewManifestListWriterV3(&out, s.SnapshotID, s.SequenceNumber, nextRowID, s.ParentSnapshotID)
	if err != nil {
		return nil, err
	}
	err = errors.Join(w.AddManifests(manifests), w.Close())
	s.FirstRowID, s.AddedRows = &nextRowID, new(*w.NextRowID()-nextRowID)
	return out.Bytes(), err
}

// moveMain keeps the branch's retention settings, which the update would otherwise clear.
func moveMain(base table.Metadata, snapshotID int64) table.Update {
	var main table.SnapshotRef
	for name, ref := range base.Refs() {
		if name == table.MainBranch {
			main = ref
		}
	}
	return table.NewSetSnapshotRefUpdate(table.MainBranch, snapshotID, table.BranchRef,
		orZero(main.MaxRefAgeMs), orZero(main.MaxSnapshotAgeMs), orZero(main.MinSnapshotsToKeep))
}

func orZero[T int | int64](p *T) T {
	if p == nil {
		return 0
	}
	return *p
}
