package delta

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
)

const topicPartition = "A Delta table has a partition value that cannot be followed"

// partitioner turns the log's partition values into the table's. Folders play no part: they may have any name.
type partitioner struct {
	declared *source.Declaration
	zone     *time.Location
	// fields are the partition columns, and keys their physical names.
	fields []*column.Field
	keys   []string
	known  map[source.Partition]source.Partition
}

func newPartitioner(declared *source.Declaration, zone *time.Location) *partitioner {
	p := &partitioner{declared: declared, zone: zone, known: map[source.Partition]source.Partition{}}
	for _, name := range declared.Partitioning {
		field := declared.Root.Child(name)
		p.fields, p.keys = append(p.fields, field), append(p.keys, declared.StoredName(field))
	}
	return p
}

func (p *partitioner) of(e *entry) (source.Partition, error) {
	const remembered = 4096
	if partition, isKnown := p.known[e.values]; isKnown {
		return partition, nil
	}
	values, err := p.values(e)
	if err != nil {
		return "", err
	}
	partition, refusal := p.declared.Partition(values, p.zone)
	if refusal != nil {
		return "", logfile.Refuse(refusal)
	}
	if len(p.known) == remembered {
		clear(p.known)
	}
	p.known[e.values] = partition
	return partition, nil
}

// values are in the order of the partition columns. One that the log leaves out is null.
func (p *partitioner) values(e *entry) ([]*string, error) {
	values, stray, given := make([]*string, len(p.fields)), "", 0
	for _, v := range e.values.Values() {
		at := location.MatchKey(v.Key, p.keys)
		if at < 0 {
			stray = v.Key
			continue
		}
		given++
		if v.Null {
			continue
		}
		field := p.fields[at]
		text, fits := canonical(field.Type, v.Value)
		if !fits {
			return nil, refuse(topicPartition, "its Delta log gives %s the value %.100q in the partition column %q, which is not surely one %s. "+
				"Rewrite that partition with another value, or partition the Delta table by another column", e.path, v.Value, field.Name, field.Type)
		}
		values[at] = &text
	}
	if stray != "" && given < len(p.fields) {
		return nil, refuse(topicPartition, "its Delta log gives %s a value for %q, but the table is partitioned by %s. Rewrite that file with the table's writer",
			e.path, stray, strings.Join(p.declared.Partitioning, ", "))
	}
	return values, nil
}

// escapedBytes is how delta-rs spells a binary value. Spark takes the same text for its own bytes.
var escapedBytes = regexp.MustCompile(`^(\\u[0-9A-Fa-f]{4})+$`)

// canonical returns a value in a form that the type parses.
func canonical(t column.Type, text string) (string, bool) {
	switch {
	case t.IsFloating():
		// Java prints some numbers with more digits than they need.
		bits := 64
		if t.Kind == column.Float {
			bits = 32
		}
		if number, err := strconv.ParseFloat(text, bits); err == nil {
			text = strconv.FormatFloat(number, 'g', -1, bits)
		}
	case t.IsTimestamp() && len(text) == len(time.DateOnly):
		text += " 00:00:00" // The column was widened from a date.
	case t.Kind == column.Timestamp && strings.ContainsAny(text[min(len(text), len(time.DateOnly)):], "+-"):
		return "", false
	case t.Kind == column.Binary && (escapedBytes.MatchString(text) || strings.ContainsRune(text, utf8.RuneError)):
		// Spark writes the bytes as UTF-8, and loses those that are none.
		return "", false
	}
	_, fits := t.Parse(text)
	return text, fits
}
