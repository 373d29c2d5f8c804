package commit

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// repartitioned puts a plan's additions where a column, which may be new, is 7.
func (s *site) repartitioned(p *plan.Plan, name string) *plan.Plan {
	if root := p.Shape.Root; root.Find(name) == nil {
		root.Children = append(root.Children, &column.Field{ID: p.Base.LastColumnID() + 1, Name: name, Type: column.Of(column.Long)})
		p.Shape.Changes = []evolve.Change{{}}
	}
	var err error
	p.Shape.Spec, p.Shape.Repartitions, err = entry.Respec(p.Shape.Root, []entry.Term{entry.Identity(name)}, p.Base)
	p.Additions = spilltest.Of(s.t, spilltest.Map(s.t, must(p.Additions, err), func(a plan.Addition) plan.Addition {
		a.Tuple = make([]column.Value, len(p.Shape.Spec.Fields))
		for i, f := range p.Shape.Spec.Fields {
			if !f.IsVoid() {
				a.Tuple[i] = column.LongValue(7)
			}
		}
		return a
	})...)
	return p
}

func TestATableIsRepartitionedWithItsFiles(t *testing.T) {
	inEachVersion(t, 1, func(s *site, version int) {
		partition := func(e iceberg.ManifestEntry) any { return fmt.Sprint(e.DataFile().SpecID(), e.DataFile().Partition()) }
		s.mustAdd("a")
		must(s.carryOut(s.repartitioned(s.changing("-a a"), "n")))
		check.Equal(s.t, "the entries by a new column", s.entries(partition), "a+2/1 map[1000:7] a-2/0 map[]")
		check.Equal(s.t, "the summary", s.figures("count"), "overwrite changed-partition-count=2")

		must(s.carryOut(s.repartitioned(s.changing("-a n=1/a"), "m")))
		want := "a+3/2 map[1001:7] a-3/1 map[1000:7]"
		if version == 1 {
			want = strings.Replace(want, "1001", "1000:<nil> 1001", 1)
		}
		check.Equal(s.t, "the entries by another", s.entries(partition), want)

		must(s.carryOut(s.repartitioned(s.changing("-n=1/a m=1/a"), "n")))
		metadata, specs := s.load().Metadata(), map[bool]string{true: "3 of 4", false: "1 of 3"}[version == 1]
		check.Equal(s.t, "the spec by the first again", fmt.Sprint(metadata.DefaultPartitionSpec(), " of ", len(metadata.PartitionSpecs())), specs)
		check.Equal(s.t, "the commits", s.Commits("db.t"), 4)
	})
}

func TestASpecThatAnotherWriterAddsMeanwhileIsNoticed(t *testing.T) {
	for name, c := range map[string]struct {
		theirs  []iceberg.PartitionField
		unknown bool
	}{
		"a new field fails the requirement":    {theirs: []iceberg.PartitionField{{SourceIDs: []int{1}, FieldID: 1001, Name: "b", Transform: iceberg.BucketTransform{NumBuckets: 2}}}},
		"a spec without one takes our spec id": {unknown: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.mustAdd("k=1/a")
			s.BeforeCommit(func(string) {
				s.BeforeCommit(nil)
				spec := iceberg.NewPartitionSpecID(1, c.theirs...)
				_, _, err := s.Engine().CommitTable(t.Context(), table.Identifier{"db", "t"}, nil, []table.Update{table.NewAddPartitionSpecUpdate(&spec, false)})
				must(0, err)
			})
			_, err := s.carryOut(s.repartitioned(s.changing("-k=1/a k=1/b"), "id"))
			if errors.Is(err, ErrUnknown) != c.unknown || (s.live() == "k=1/b") != c.unknown {
				t.Errorf("the table has %s: %v", s.live(), err)
			}
		})
	}
}
