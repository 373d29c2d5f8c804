package commit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
)

// addSnapshot writes the metadata files of an append, and adds it to the change with the table's new watermark.
func (c *Committer) addSnapshot(ctx context.Context, ch *change) error {
	if err := c.prepareDraft(ctx, ch); err != nil {
		return err
	}
	d, base := c.draft, ch.target.Metadata()
	d.attempts++
	parent := base.CurrentSnapshot()
	d.parent = 0
	snapshot := &table.Snapshot{
		SnapshotID: d.snapshotID, SchemaID: &ch.schema.ID, Summary: c.summary(parent),
		// A table's history must not run backwards, whatever this machine's clock says.
		TimestampMs:  max(time.Now().UnixMilli(), base.LastUpdatedMillis()),
		ManifestList: fmt.Sprintf("%ssnap-%d-%d-%s.avro", d.target.MetadataFolder(), d.snapshotID, d.attempts, d.name),
	}
	if c.plan.Shape.FormatVersion > 1 {
		snapshot.SequenceNumber = base.LastSequenceNumber() + 1
	}
	var inherited []iceberg.ManifestFile
	if parent != nil {
		snapshot.ParentSnapshotID, d.parent = &parent.SnapshotID, parent.SnapshotID
		current, err := d.target.Manifests(ctx, parent)
		if err != nil {
			return fmt.Errorf("reading the current manifest list: %w", err)
		}
		inherited, err = c.merge(ctx, current)
		if err != nil {
			return err
		}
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

// fileSetKey lets a snapshot be matched with the plan that was reviewed for it.
const fileSetKey = history.PropertyPrefix + "file-set"

func (c *Committer) summary(parent *table.Snapshot) *table.Summary {
	properties := iceberg.Properties{
		history.VersionKey: strconv.Itoa(history.Version), fileSetKey: c.plan.Digest,
		"engine-name": "terraform-provider-iceberg", "changed-partition-count": strconv.Itoa(c.plan.AddedPartitions),
	}
	for what, added := range map[string]int64{
		"data-files": c.plan.Added.Files, "records": c.plan.Added.Rows, "files-size": c.plan.AddedBytes,
		"delete-files": 0, "position-deletes": 0, "equality-deletes": 0,
	} {
		if added > 0 {
			properties["added-"+what] = strconv.FormatInt(added, 10)
		}
		// Engines answer count(*) from totals, so one that the parent lacks stays unknown.
		if before, known := total(parent, what); known {
			properties["total-"+what] = strconv.FormatInt(before+added, 10)
		}
	}
	return &table.Summary{Operation: table.OpAppend, Properties: properties}
}

func total(s *table.Snapshot, what string) (n int64, known bool) {
	if s == nil || s.Summary == nil {
		return 0, s == nil
	}
	n, err := strconv.ParseInt(s.Summary.Properties["total-"+what], 10, 64)
	return n, err == nil
}
