package delta

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// liveFiles returns the files that have rows, and counts the others.
func (r *reading) liveFiles(space *spill.Space, s *snapshot, declared *source.Declaration) (files spill.Run[source.File], empty int, err error) {
	partitions := newPartitioner(declared, r.query.Zone)
	files, err = spill.Write(space, func(add func(source.File) error) error {
		return r.eachLive(s.entries, func(e *entry) (err error) {
			if e.rows == e.vector.Rows {
				empty++
				return nil
			}
			file := r.Record(e.path, e.size, e.modified)
			if file.Partition, err = partitions.of(e); err != nil {
				return err
			}
			if e.vector.Rows > 0 {
				file.Vector = new(e.vector)
			}
			return add(file)
		})
	})
	return files, empty, err
}

// lastWord is the newest action on one path with one vector.
type lastWord struct {
	entry
	// isContested is set if its commit both adds and removes that. The order within a commit means nothing.
	isContested bool
}

// eachLive visits the additions that nothing later has removed.
func (r *reading) eachLive(entries spill.Run[entry], visit func(*entry) error) error {
	current, byVector := "", map[string]lastWord{}
	settle := func() error {
		var live *entry
		for _, word := range byVector {
			if word.isContested || !word.isRemoval && live != nil {
				return refuse(topicInvalid, "the Delta log %s adds and removes %s in one commit, or has it live with two deletion vectors, so readers differ on its rows. "+
					"Rewrite that file with the table's writer, as OPTIMIZE does", r.Path, current)
			}
			if !word.isRemoval {
				live = &word.entry
			}
		}
		clear(byVector)
		if live == nil {
			return nil
		}
		return visit(live)
	}
	err := entries.Each(func(e *entry) error {
		if e.path != current {
			if err := settle(); err != nil {
				return err
			}
			current = e.path
		}
		switch last, known := byVector[e.vectorID]; {
		case !known || e.version > last.version:
			byVector[e.vectorID] = lastWord{entry: *e}
		case e.version == last.version:
			byVector[e.vectorID] = lastWord{*e, last.isContested || e.isRemoval != last.isRemoval}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return settle()
}
