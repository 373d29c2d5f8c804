package catalog

import (
	"context"
	"errors"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// previousVersions is how many old metadata files a new table keeps. Each lists all snapshots, so Iceberg's own 100 weigh much.
const previousVersions = "20"

// withUpkeep joins a new table's properties, of which the later win, and adds those that keep its metadata folder small.
func (c *Catalog) withUpkeep(staged *Table, given ...map[string]string) map[string]string {
	properties := map[string]string{}
	for _, layer := range given {
		maps.Copy(properties, layer)
	}
	if c.HidesBranches(staged) {
		return properties
	}
	if _, set := properties[table.MetadataDeleteAfterCommitEnabledKey]; !set {
		properties[table.MetadataDeleteAfterCommitEnabledKey] = "true"
	}
	// Where a commit is the creation of the next numbered file, old files are what makes a slow writer fail, so more of them stay.
	if _, set := properties[table.MetadataPreviousVersionsMaxKey]; !set && deletesOldMetadata(properties) && !c.traits.NamesAreFolders {
		properties[table.MetadataPreviousVersionsMaxKey] = previousVersions
	}
	return properties
}

func deletesOldMetadata(properties map[string]string) bool {
	return strings.EqualFold(properties[table.MetadataDeleteAfterCommitEnabledKey], "true")
}

// RemoveOldMetadata deletes the metadata files that t's log has and that of a later, committed version has not, if the table asks
// for that and no server sees to it. It does its best: orphan clean-up takes what it leaves. t may be nil.
func (t *Table) RemoveOldMetadata(ctx context.Context, committed table.Metadata) {
	if t == nil || committed == nil || t.catalog.traits.WritesMetadata || t.catalog.HidesBranches(t) ||
		!deletesOldMetadata(committed.Properties()) || committed.TableUUID() != t.Metadata().TableUUID() {
		return
	}
	logged, owns := map[string]bool{t.MetadataLocation(): true}, t.OwnsMetadata()
	for entry := range committed.PreviousFiles() {
		logged[entry.MetadataFile] = true
	}
	for entry := range t.Metadata().PreviousFiles() {
		if file := entry.MetadataFile; !logged[file] && owns(file) && strings.HasSuffix(strings.TrimSuffix(file, ".gz"), ".metadata.json") {
			_ = t.RemoveFile(ctx, file)
		}
	}
}

// OwnsMetadata returns a test for files that lie directly in the table's metadata folder, or in the one that it would have
// without write.metadata.path. A table that was cloned from another names files of that one, which are not its to delete.
func (t *Table) OwnsMetadata() func(file string) bool {
	folders := []string{t.MetadataFolder(), strings.TrimSuffix(t.Metadata().Location(), "/") + "/metadata/"}
	return func(file string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool {
			// The inner call leaves a location that starts as the folder does, and the outer one gives both the usual spelling.
			return location.Respell(location.Respell(location.Folder(file), folder), "") == location.Respell(folder, "")
		})
	}
}

// Unmoved are the requirements that the table is still this one, with each branch and tag where it was. Unless a
// server checks them, they also fail on a new branch or tag and on another expiry, for which the protocol has no words.
func (t *Table) Unmoved() []table.Requirement {
	m := t.Metadata()
	requirements := []table.Requirement{table.AssertTableUUID(m.TableUUID())}
	refs := maps.Collect(m.Refs())
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		requirements = append(requirements, table.AssertRefSnapshotID(name, new(refs[name].SnapshotID)))
	}
	if t.catalog.traits.WritesMetadata {
		return requirements
	}
	return append(requirements, sameHistory{refs: refs, snapshots: len(m.Snapshots())})
}

type sameHistory struct {
	refs      map[string]table.SnapshotRef
	snapshots int
}

func (sameHistory) GetType() string { return "assert-same-history" }

func (h sameHistory) Validate(m table.Metadata) error {
	if m == nil || len(m.Snapshots()) != h.snapshots || !reflect.DeepEqual(maps.Collect(m.Refs()), h.refs) {
		return errors.New("requirement failed: the table's branches, tags or snapshots have changed")
	}
	return nil
}

// VersionsSince yields the location and content of each version that t's log has after an earlier one. It is for
// diagnosis, and passes over those that it cannot read.
func (t *Table) VersionsSince(ctx context.Context, earlier *Table) iter.Seq2[string, table.Metadata] {
	return func(yield func(string, table.Metadata) bool) {
		log := slices.Collect(t.Metadata().PreviousFiles())
		start := slices.IndexFunc(log, func(e table.MetadataLogEntry) bool { return e.MetadataFile == earlier.MetadataLocation() })
		for _, entry := range log[start+1:] {
			if entry.TimestampMs < earlier.Metadata().LastUpdatedMillis() {
				continue
			}
			if version, err := t.readVersion(ctx, entry.MetadataFile); err == nil && !yield(entry.MetadataFile, version) {
				return
			}
		}
	}
}

func (t *Table) readVersion(ctx context.Context, file string) (table.Metadata, error) {
	version, err := table.NewFromLocation(ctx, t.loaded.Identifier(), file, t.files, nil)
	if err != nil {
		return nil, err
	}
	return version.Metadata(), nil
}
