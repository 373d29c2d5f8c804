package manifest

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/avrofile"
)

// scanLive is a scan of the live entries, with all that they inherit from their manifest filled in, as another manifest must spell it out.
func scanLive(container *avrofile.Reader, from iceberg.ManifestFile, visit func(*scanned) error) error {
	var nextRowID number
	if first := from.FirstRowID(); first != nil && from.ManifestContent() == iceberg.ManifestContentData {
		nextRowID = known(*first)
	}
	return scan(container, func(e *scanned) error {
		if e.status == statusDeleted {
			return nil
		}
		e.snapshot = known(e.snapshot.or(from.SnapshotID()))
		// All entries of version 1 have the number 0. Early writers of version 2 did not keep a file's own number, which is then unknown.
		if e.status == statusAdded || from.SequenceNum() == 0 {
			e.sequence, e.fileSequence = known(e.sequence.or(from.SequenceNum())), known(e.fileSequence.or(from.SequenceNum()))
		}
		if !e.sequence.valid {
			return fmt.Errorf("its entry for %s has no sequence number", e.path)
		}
		if nextRowID.valid && !e.firstRow.valid {
			e.firstRow = nextRowID
			nextRowID.value += e.rows.value
		}
		return visit(e)
	})
}

// standingFields are those with which an entry begins. They say when its file came or went.
func standingFields(version int) []string {
	status := required("status", statusID, avroInt)
	if version == 1 {
		return []string{status, required("snapshot_id", snapshotID, avroLong)}
	}
	return []string{
		status, optional("snapshot_id", snapshotID, avroLong),
		optional("sequence_number", sequenceID, avroLong), optional("file_sequence_number", fileSequenceID, avroLong),
	}
}

func appendStanding(b []byte, version int, e *scanned) []byte {
	b = binary.AppendVarint(b, e.status)
	if version == 1 {
		return binary.AppendVarint(b, e.snapshot.value)
	}
	return appendOptional(appendOptional(appendOptional(b, e.snapshot), e.sequence), e.fileSequence)
}

func appendOptional(b []byte, n number) []byte {
	if !n.valid {
		return append(b, null)
	}
	return appendPresent(b, n.value)
}
