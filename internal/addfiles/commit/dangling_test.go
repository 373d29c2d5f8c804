package commit

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func fileOf(content iceberg.ManifestEntryContent, name string, format iceberg.FileFormat) *iceberg.DataFileBuilder {
	return must(iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, content, "s3://lake/"+name, format, nil, nil, nil, 1, 1000))
}

func positionsOf(name string) *iceberg.DataFileBuilder {
	return fileOf(iceberg.EntryContentPosDeletes, name, iceberg.ParquetFile)
}

func between(b *iceberg.DataFileBuilder, first, last string) *iceberg.DataFileBuilder {
	const filePath = 2147483546
	return b.LowerBoundValues(map[int][]byte{filePath: []byte("s3://lake/" + first)}).UpperBoundValues(map[int][]byte{filePath: []byte("s3://lake/" + last)})
}

// vectorOf is one of several in one Puffin file.
func vectorOf(data string, offset int64) *iceberg.DataFileBuilder {
	return fileOf(iceberg.EntryContentPosDeletes, "vectors", iceberg.PuffinFile).ReferencedDataFile("s3://lake/" + data).ContentOffset(offset).ContentSizeInBytes(40)
}

func (s *site) deleteRows(files ...*iceberg.DataFileBuilder) {
	s.transact(func(tx *table.Transaction) error {
		delta := tx.NewRowDelta(nil)
		for _, f := range files {
			delta.AddDeletes(f.Build())
		}
		return delta.Commit(s.t.Context())
	})
}

func TestOnlyDeleteFilesAboutARemovedFileAloneGoWithIt(t *testing.T) {
	inEachVersion(t, 2, func(s *site, version int) {
		s.written.FormatVersion = new(2)
		s.mustAdd("a", "b")
		s.deleteRows(between(positionsOf("first"), "a", "a"), between(positionsOf("second"), "a", "a"), between(positionsOf("both"), "a", "b"))
		s.deleteRows(between(positionsOf("other"), "b", "b"), positionsOf("unbounded"),
			between(fileOf(iceberg.EntryContentEqDeletes, "equal", iceberg.ParquetFile), "a", "a").EqualityFieldIDs([]int{1}))
		s.upgrade(version)

		s.change("-a")
		check.Equal(s.t, "the entries", s.entries(sequenceOf), "a-4/1 b=1/1 both=2/2 equal+3/3 first-4/2 other+3/3 second-4/2 unbounded+3/3")
		check.Equal(s.t, "the summary", s.figures("delete-files", "deletes", "dvs"),
			"delete removed-delete-files=2 removed-position-delete-files=2 removed-position-deletes=2 total-delete-files=4 total-equality-deletes=1 total-position-deletes=3")

		p := s.changing("")
		p.RemovesDeleteFiles = true
		must(s.carryOut(p))
		check.Equal(s.t, "the entries without delete files", s.entries(), "a-4 b=1 both-5 equal-5 other-5 unbounded-5")
		check.Equal(s.t, "that summary", s.figures("delete-files", "deletes", "dvs"), "overwrite removed-delete-files=4 removed-equality-delete-files=1 "+
			"removed-equality-deletes=1 removed-position-delete-files=3 removed-position-deletes=3 total-delete-files=0 total-equality-deletes=0 total-position-deletes=0")
	})
}

func TestAReplacedFileLosesItsVectorAndNoOther(t *testing.T) {
	inEachVersion(t, 3, func(s *site, _ int) {
		s.mustAdd("a", "b")
		s.deleteRows(vectorOf("a", 4), vectorOf("b", 44))
		p := s.changing("-a a")
		must(s.carryOut(p))
		offset := func(e iceberg.ManifestEntry) any { return orZero(e.DataFile().ContentOffset()) }
		check.Equal(s.t, "the entries", s.entries(sequenceOf, offset), "a+3/3/0 a-3/1/0 b=1/1/0 vectors-3/2/4 vectors=2/2/44")
		check.Equal(s.t, "the summary", s.figures("delete-files", "position", "dvs"),
			"overwrite removed-delete-files=1 removed-dvs=1 removed-position-deletes=1 total-delete-files=1 total-position-deletes=1")
		summary := s.load().Metadata().CurrentSnapshot().Summary.Properties
		check.Equal(s.t, "the bytes removed besides the file", summary.GetInt("removed-files-size", 0)-int(p.AddedBytes), 40)
	})
}

func TestAFileThatIsInTwiceKeepsItsDeletesUntilBothEntriesGo(t *testing.T) {
	inEachVersion(t, 3, func(s *site, _ int) {
		s.mustAdd("a")
		s.mustAdd("a")
		s.deleteRows(vectorOf("a", 4))
		s.change("-a")
		check.Equal(s.t, "the files with one entry gone", s.live(), "a vectors")
		s.change("-a")
		check.Equal(s.t, "the files with both gone", s.live(), "")
	})
}
