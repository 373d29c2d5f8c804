package audit

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// side is where the rows of a share are.
type side uint8

const (
	inCompacted side = iota
	// inKnownFile and inUnknownFile are the source's. The table's history names the one, and not the other.
	inKnownFile
	inUnknownFile
	// inVanishedFile is a file that was compacted, and that the source no longer has.
	inVanishedFile
	// inEditedFile is one that an update rewrote, or a delete file that compaction has applied.
	inEditedFile
)

// share is what one file adds to the totals of its partition.
type share struct {
	partition, path string
	side            side
	specID, rows    int64
	// columns line up with the table's leaves. A vanished or edited file has none.
	columns []tally
}

// tally sums up one column over some rows. The zero tally knows nothing.
type tally struct {
	counted, bounded, summed bool
	nulls, checksum          int64
	// lower and upper are nil in a bounded tally if there are no values.
	lower, upper column.Value
}

func (s *share) Key() string { return s.partition }

func (s *share) Transcode(c *spill.Coder) {
	spill.Text(c, &s.partition)
	spill.Text(c, &s.path)
	spill.Byte(c, &s.side)
	c.Int(&s.specID)
	c.Int(&s.rows)
	spill.List(c, &s.columns, func(c *spill.Coder, t *tally) {
		c.Bool(&t.counted)
		c.Bool(&t.bounded)
		c.Bool(&t.summed)
		c.Int(&t.nulls)
		c.Int(&t.checksum)
		spill.Bytes(c, &t.lower)
		spill.Bytes(c, &t.upper)
	})
}

func (t *tally) add(other *tally, of column.Type) {
	t.counted, t.bounded, t.summed = t.counted && other.counted, t.bounded && other.bounded, t.summed && other.summed
	t.nulls, t.checksum = t.nulls+other.nulls, t.checksum+other.checksum
	if other.lower != nil && (t.lower == nil || of.Compare(other.lower, t.lower) < 0) {
		t.lower = other.lower
	}
	if other.upper != nil && (t.upper == nil || of.Compare(other.upper, t.upper) > 0) {
		t.upper = other.upper
	}
}

// tallyOf leaves out the figures on which writers disagree: counts below the top level, and the order of UUIDs.
func tallyOf(path column.Path, c *format.Column) tally {
	t := tally{counted: len(path) == 1 && c.Nulls >= 0, nulls: c.Nulls}
	of := path.Field().Type
	isNumber := func(v column.Value) bool {
		return verify.WellFormed(of, v) && (!of.IsFloating() || !math.IsNaN(v.Real()))
	}
	switch {
	case path.Repeated() || of.Kind == column.UUID:
	case isNumber(c.Min) && isNumber(c.Max):
		t.bounded, t.lower, t.upper = true, slices.Clone(c.Min), slices.Clone(c.Max)
	default:
		t.bounded = c.AllNull()
	}
	return t
}

func (s *shape) shareOfEntry(c *claim) share {
	out := share{partition: string(c.Partition), path: c.Path, side: inCompacted, specID: int64(c.specID), rows: c.Rows, columns: make([]tally, len(s.leaves))}
	for i, path := range s.leaves {
		if at, found := slices.BinarySearchFunc(c.Metrics, path.Field().ID, func(m entry.Metric, id int) int { return cmp.Compare(m.ID, id) }); found {
			m := &c.Metrics[at]
			out.columns[i] = tallyOf(path, &format.Column{Values: m.Values, Nulls: m.Nulls, Min: m.Lower, Max: m.Upper})
		}
	}
	return out
}

func (s *shape) shareOfFile(e *evidence) share {
	out := share{path: e.path, rows: e.facts.Rows - e.deleted, columns: make([]tally, len(s.leaves))}
	if e.facts.Format != format.Parquet {
		return out
	}
	for i, path := range s.leaves {
		id := path.Field().ID
		switch leaf, held := e.layout.leafOf[id]; {
		case held:
			out.columns[i] = tallyOf(path, &e.columns[leaf])
			if read := e.read[leaf]; read != nil {
				out.columns[i].summed, out.columns[i].checksum = true, int64(read.checksum)
			}
		case !e.layout.found[id] && !s.filled[id] && len(e.layout.faults) == 0:
			out.columns[i] = tallyOf(path, &format.Column{Values: out.rows, Nulls: out.rows})
			out.columns[i].summed = e.read != nil
		}
	}
	return out
}

// shares sorts them by partition. It is safe for concurrent use.
type shares struct {
	mu     sync.Mutex
	sorter *spill.Sorter[share]
	// waiting counts the tallies in the sorter's memory.
	waiting int
	// specs are those of the compacted files.
	specs map[int]bool
}

func newShares(space *spill.Space) *shares {
	return &shares{sorter: spill.NewSorter[share](space), specs: map[int]bool{}}
}

func (all *shares) add(s share) error {
	const mostWaiting = 64 << 10
	all.mu.Lock()
	defer all.mu.Unlock()
	if s.side == inCompacted {
		all.specs[int(s.specID)] = true
	}
	err := all.sorter.Add(s)
	all.waiting += len(s.columns)
	if err != nil || all.waiting < mostWaiting {
		return err
	}
	all.waiting = 0
	return all.sorter.Flush()
}
