package commit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
)

// Expire takes the snapshots that history.Expirable names out of a table, and then deletes the manifest lists and manifests
// that only they reached. It does nothing if the table is missing, or if its catalog hides branches. No error bears on the table's rows.
func Expire(ctx context.Context, options Options, name string, olderThan time.Time) error {
	base, err := options.Catalog.Load(ctx, name)
	if err != nil {
		return fmt.Errorf("loading the table to expire its snapshots: %w", err)
	}
	if base == nil || options.Catalog.HidesBranches(base) {
		return nil
	}
	e := expiry{Options: options, name: name, waits: retry.New(retryPolicy(base.Metadata().Properties()))}
	for {
		ids, _ := history.Expirable(base.Metadata(), olderThan)
		if len(ids) == 0 {
			return nil
		}
		if e.failure != nil && !e.worthAnotherTry() {
			return fmt.Errorf("expiring %d snapshots: %w", len(ids), e.failure)
		}
		current, err := e.attempt(ctx, base, ids)
		if err != nil || current == nil || e.failure == nil {
			return err
		}
		base = current
	}
}

// expiry is all attempts at expiring one table's snapshots.
type expiry struct {
	Options
	name  string
	waits *retry.Backoff
	// failure is that of the last attempt.
	failure         *catalog.WriteError
	unknownOutcomes int
	// singly is set once the catalog has rejected several snapshots in one update, as servers on older Java libraries do.
	singly bool
}

// attempt commits, and believes only a new load as to what has expired: the answer may be lost, and others may have
// committed since. It returns that load, or nil if the table has been dropped.
func (e *expiry) attempt(ctx context.Context, base *catalog.Table, ids []int64) (*catalog.Table, error) {
	e.failure = nil
	_, err := e.send(ctx, e.name, &change{target: base, requirements: base.Unmoved(), updates: e.updates(base.Metadata(), ids)})
	if err != nil && !errors.As(err, &e.failure) {
		return nil, err
	}
	if f := e.failure; f != nil && (f.Stale || f.OutcomeUnknown) && !f.Throttled {
		if err := e.waits.Sleep(ctx); err != nil {
			return nil, errors.Join(err, f)
		}
	}
	current, loadErr := e.Catalog.Load(ctx, e.name)
	if loadErr != nil {
		return nil, errors.Join(err, fmt.Errorf("loading the table after expiring its snapshots, whose files therefore stay: %w", loadErr))
	}
	if current == nil || current.Metadata().TableUUID() != base.Metadata().TableUUID() {
		return nil, nil
	}
	expired := slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return current.Metadata().SnapshotByID(id) != nil })
	if len(expired) == 0 {
		return current, nil
	}
	if e.failure != nil {
		base.RemoveOldMetadata(ctx, current.Metadata())
	}
	if err := checkRefs(ctx, base, current, expired); err != nil {
		return nil, err
	}
	return current, sweep(ctx, base, current, expired)
}

func (e *expiry) updates(base table.Metadata, ids []int64) []table.Update {
	size := len(ids)
	if e.singly {
		size = 1
	}
	var updates []table.Update
	for chunk := range slices.Chunk(ids, size) {
		// iceberg-go's own clean-up would delete data files.
		const cleanUp = false
		updates = append(updates, table.NewRemoveSnapshotsUpdate(chunk, cleanUp))
	}
	if properties := history.AfterExpiry(base, ids); len(properties) > 0 {
		updates = append(updates, table.NewSetPropertiesUpdate(properties))
	}
	return updates
}

func (e *expiry) worthAnotherTry() bool {
	f := e.failure
	if f.OutcomeUnknown {
		e.unknownOutcomes++
	}
	mayPass := f.Stale || f.OutcomeUnknown && e.unknownOutcomes < unknownOutcomesAllowed
	if f.Rejected && !e.singly {
		e.singly, mayPass = true, true
	}
	return mayPass && !f.Throttled && e.waits.Retry()
}

// checkRefs looks for a branch or tag that was put on an expiring snapshot between our load and our commit. The REST protocol
// has no requirement against that, and servers drop such a ref in silence. With its files kept it can still be recovered.
func checkRefs(ctx context.Context, base, current *catalog.Table, expired []int64) error {
	for location, between := range current.VersionsSince(ctx, base) {
		for name, ref := range between.Refs() {
			if slices.Contains(expired, ref.SnapshotID) {
				return fmt.Errorf("the %s %q was put on snapshot %d while that was expiring, and the catalog dropped both; "+
					"no manifest was deleted, so the snapshot can still be read through %s", ref.SnapshotRefType, name, ref.SnapshotID, location)
			}
		}
	}
	return nil
}
