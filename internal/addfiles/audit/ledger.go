package audit

import (
	"cmp"
	"fmt"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/engines"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// topic is something that was compared, or could not be, for a number of files.
type topic int

const (
	fileSets topic = iota
	sizes
	footers
	partitions
	everyValue
	someValues
	totalsByPartition
	totalsOfTable
	totalsOfStatistics
	totalsOfValues
	retiredEntries
	copiesByFooters
	copiesByValues
	vectors
	declaredColumns
	snapshotTotals

	// From here on, what could not be compared.
	lateFiles
	unreadValues
	unconfirmed
	unprovenPartitions
	otherFormats
	undecoded
	unknownCodec
	otherUnits
	droppedColumns
	ignoredColumns
	copiesUnread
	unknownSpec
	unprobed
	compactedUnread
	expiredHistory
	vectorisedInt96
	unmappedGroups
	topics
)

var wordings = [topics]string{
	fileSets:           "the source's list against the table's: %s in the source",
	sizes:              "sizes and row counts: %s",
	footers:            "columns, name mapping and metrics against the footers: %s",
	partitions:         "partitions and their summaries in the manifest list: %s",
	everyValue:         "row counts, metrics and partitions against all values: %s",
	someValues:         "metrics and partitions against the values of the columns in doubt: %s",
	totalsByPartition:  "compacted rows by their number in each partition: %s of the source",
	totalsOfTable:      "compacted rows by their number in the whole table, since their partitions cannot be matched: %s of the source",
	totalsOfStatistics: "compacted rows by minimum, maximum and null count, where both sides have them: %s of the source",
	totalsOfValues:     "compacted rows by a checksum of each column's values: %s of the source",
	retiredEntries:     "footers against the entries from before compaction: %s",
	copiesByFooters:    "copies against their originals by version, rows, and the null counts and bounds that both footers have: %s of the source",
	copiesByValues:     "copies against their originals by a checksum of each column's values: %s of the source",
	vectors:            "deletion vectors, byte for byte: %s",
	declaredColumns:    "the table's columns against the source's schema: %s",
	snapshotTotals:     "the totals in the snapshot and its manifest list: %s in the table",

	lateFiles:          "files newer than as_of: %s",
	unreadValues:       `values, which only read_data = "always" reads: %s`,
	unconfirmed:        `metrics or partitions that the footer cannot confirm, and read_data = "when_needed" would: %s`,
	unprovenPartitions: "partitions that neither a folder nor a column shows: %s",
	otherFormats:       "values of ORC and Avro files, and the metrics that other tools gave them: %s",
	undecoded:          "all but the size of files that are encrypted or have an unsupported type: %s",
	unknownCodec:       "values compressed with LZO: %s",
	otherUnits:         "metrics of columns that readers convert to another unit: %s",
	droppedColumns:     "columns that the table has dropped: %s",
	ignoredColumns:     "columns that the table ignores: %s",
	copiesUnread:       "the content of copies that cannot be read, whose entries are believed: %s",
	unknownSpec:        "partitions of a spec with a dropped column or an unknown transform: %s",
	unprobed:           "whether files that compaction wrote still exist, since they cannot be looked for: %s",
	compactedUnread:    "the content of files that compaction wrote, whose entries are believed: %s",
	expiredHistory:     "whether the compacted rows came from these very files, since that history has expired: %s",
	vectorisedInt96:    "INT96 as Spark reads it before Iceberg 1.12, which needs the table property " + engines.VectorisationKey + " = false: %s",
	unmappedGroups:     "lists as DuckDB reads them, which needs the name of their repeated group in the name mapping: %s",
}

// ledger collects what is found in one table. It is safe for concurrent use.
type ledger struct {
	table string

	mu       sync.Mutex
	findings *spill.Sorter[Finding]
	// shared are the findings that hold for every file of a schema, and are given once.
	shared map[finding.Finding]*spread
	counts [topics]int
	// err is the first failure to keep a finding.
	err error
}

type spread struct {
	first string
	files int
}

func (l *ledger) find(file string, code finding.Code, cause string, args ...any) {
	l.add(file, finding.New(code, cause, args...))
}

func (l *ledger) add(file string, f *finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, l.findings.Add(NewFinding(l.table, file, f)))
}

// addShared counts one more file for a finding, which is given for the first of them.
func (l *ledger) addShared(file string, f *finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.shared[*f] == nil {
		l.shared[*f] = &spread{first: file}
	}
	s := l.shared[*f]
	s.first, s.files = min(s.first, file), s.files+1
}

func (l *ledger) count(t topic, files int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.counts[t] += files
}

func (l *ledger) countIf(t topic, applies bool) {
	if applies {
		l.count(t, 1)
	}
}

// finish completes a result.
func (l *ledger) finish(r Result) (_ Result, err error) {
	for f, s := range l.shared {
		if s.files > 1 {
			f.Cause += fmt.Sprintf(" (also in %s)", finding.Plural(s.files-1, "other file"))
		}
		l.add(s.first, &f)
	}
	for t, files := range l.counts {
		list := &r.Compared
		if topic(t) >= lateFiles {
			list = &r.NotCompared
		}
		if files > 0 {
			*list = append(*list, fmt.Sprintf(wordings[t], finding.Plural(files, "file")))
		}
	}
	r.Findings, err = l.findings.Finish()
	return r, cmp.Or(l.err, err)
}
