package convert

import (
	"encoding/json"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/file"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// Rehearsal is what a conversion would come to. It encodes as JSON, for a cache.
type Rehearsal struct {
	// Parts are set unless there is a problem.
	Parts   []Part           `json:",omitempty"`
	Problem *finding.Finding `json:",omitempty"`
}

// Rehearse reads the columns that may lose a value, and those of the divisions. An error is one of the file's.
func (r *Recipe) Rehearse(original Original, divisions []format.Division) (Rehearsal, error) {
	d := newDivider(divisions)
	err := r.read(original, func(o *opened) error {
		return o.eachGroup(func(group *file.RowGroupReader) error {
			for i := range r.steps {
				if s := &r.steps[i]; s.mayLose(false) {
					if err := o.visit(group, s, func(column.Value) {}); err != nil {
						return err
					}
				}
			}
			defer d.end()
			err := d.begin(o, r, group)
			for left := int(group.NumRows()); left > 0 && err == nil; left -= batchSize {
				_, err = d.next(min(left, batchSize))
			}
			return err
		})
	})
	if problem := r.ProblemOf(err); problem != nil {
		return Rehearsal{Problem: problem}, nil
	}
	return Rehearsal{Parts: d.parts}, err
}

// ProblemOf returns what an error says about the file itself, or nil.
func (r *Recipe) ProblemOf(err error) *finding.Finding {
	var (
		loss   *Loss
		damage Damage
	)
	switch {
	case errors.As(err, &loss) && loss.Nanos:
		drop := finding.Typing(loss.Column.String(), loss.Column.Field().Type.InMicros().String())
		return finding.New(finding.LossyCast, "%v", loss).About("Timestamps that use their nanoseconds").CuredIf("nanoseconds may be dropped", drop, "; "+drop.String()+" drops them")
	case errors.As(err, &loss):
		return finding.New(finding.LossyCast, "%v", loss)
	case errors.As(err, &damage):
		return format.Corrupt("it cannot be copied: %.300v", damage)
	case errors.Is(err, ErrTooManyParts):
		return finding.New(finding.PartitionSpans, "its rows fall in more than %d partitions, which is too many to split it into; choose coarser partition_fields", MostParts)
	}
	return nil
}

// Visit shows each value that a copy of the whole file has, leaf by leaf. A null, or a null or empty list, is nil. visit must not keep it.
func (r *Recipe) Visit(original Original, visitor func(leaf int) func(column.Value)) error {
	return r.read(original, func(o *opened) error {
		for i := range r.steps {
			s := &r.steps[i]
			visit := visitor(s.leaf)
			if err := o.eachGroup(func(group *file.RowGroupReader) error { return o.visit(group, s, visit) }); err != nil {
				return err
			}
		}
		return nil
	})
}

func (o *opened) visit(group *file.RowGroupReader, s *step, visit func(column.Value)) error {
	c, err := o.cursor(group, s)
	if err != nil {
		return err
	}
	defer c.close()
	err = c.eachValue(int(group.NumRows()), func(v column.Value) error {
		visit(v)
		return nil
	})
	if err != nil {
		return err
	}
	return c.finish()
}

// Probe asks for a rehearsal. Its answer is for ParseRehearsal.
func (r *Recipe) Probe(divisions []format.Division) *format.Probe {
	return &format.Probe{Key: "rehearsal " + r.Key(divisions), OfFile: func(f format.File) ([]byte, error) {
		rehearsal, err := r.Rehearse(&inTurn{File: f}, divisions)
		if err != nil {
			return nil, err
		}
		return json.Marshal(rehearsal)
	}}
}

// ParseRehearsal reads the answer to a probe.
func ParseRehearsal(answer []byte) (r Rehearsal, err error) {
	err = json.Unmarshal(answer, &r)
	return r, err
}

// inTurn is the Original of a file that serves one read at a time.
type inTurn struct {
	format.File
	mu sync.Mutex
}

func (f *inTurn) ReadAt(p []byte, offset int64) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	got, err := f.Range(offset, int64(len(p)))
	if err != nil {
		return 0, err
	}
	return copy(p, got), nil
}
