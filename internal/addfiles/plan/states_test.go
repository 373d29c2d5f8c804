package plan_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
)

func TestWhatTheStateOfAFileMakesOfIt(t *testing.T) {
	// No snapshot is left of the commit that wrote this watermark.
	expired := tableWith("id long", history.Watermark{SnapshotID: 5, Times: history.FileTimes{UpTo: 2e9, Any: true}}.Properties())
	whole := tableWith("id long", nil)
	unexamined := func(f *inspect.File) {
		f.Version, f.Facts, f.Problem = source.UnknownVersion, format.Facts{}, finding.New(finding.FileNotFound, "it cannot be read")
	}
	inState := func(state diff.FileState) func(*inspect.File) {
		return func(f *inspect.File) { f.State, f.RegisteredRows, f.Facts = state, 3, format.Facts{} }
	}
	for name, c := range map[string]struct {
		base   table.Metadata
		change func(*inspect.File)
		want   string
	}{
		"an unchanged one is counted":               {whole, inState(diff.Unchanged), "registered {1 3}"},
		"and so is a retired one":                   {whole, inState(diff.Retired), "registered {1 3}"},
		"a duplicate is skipped":                    {whole, inState(diff.Duplicate), "registered {0 0}"},
		"a changed one is an error":                 {whole, inState(diff.Changed), "registered; a file_changed {0 0}"},
		"and so is one that is gone":                {whole, inState(diff.Gone), "registered; a file_missing {0 0}"},
		"a reused path is held back":                {whole, func(f *inspect.File) { f.PathReused = true }, "registered; a possibly_retired {0 0}"},
		"and so is an old file after expiry":        {expired, func(*inspect.File) {}, "registered; a possibly_retired {0 0}"},
		"but a missing one has no age to judge by":  {expired, unexamined, "registered; a file_not_found {0 0}"},
		"and a missing one cannot create its table": {nil, unexamined, "not_created; a file_not_found {0 0}"},
	} {
		files := plantest.Files(lake{"a": parquet("id long", row{1})})
		c.change(&files[0])
		p := plantest.Make(t, c.base, allowing("all"), files)
		if got := fmt.Sprint(outcome(t, p), " ", p.AlreadyRegistered); got != c.want || p.HasWork() {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAPlanIsTheSameWhenItsRunsAreOnDisk(t *testing.T) {
	files := lake{"k=x/odd": parquet("k long, v string", row{1, "a"})}
	for i := range 1500 {
		files[fmt.Sprintf("k=%d/%04d", i%7, i)] = parquet("k long, id long", row{i % 7 * (1 - i%500/499), i})
	}
	in := plan.Input{Table: "db.t", Options: allowing("all"), Files: spilltest.Of(t, plantest.Files(files)...), Now: time.Now()}
	inMemory, onDisk := must(plan.Make(spilltest.Space(), in)), must(plan.Make(spill.NewPool(0).NewSpace(), in))
	const want = "registered; k long, id long; k; k=1/1499 partition_mismatch; k=2/0499 partition_mismatch; k=5/0999 partition_mismatch; k=x/odd partition_folder_invalid"
	for _, p := range []*plan.Plan{inMemory, onDisk} {
		if got := outcome(t, p); got != want || p.Digest != inMemory.Digest || p.Added != (plan.Volume{Files: 1497, Rows: 1497}) || p.AddedPartitions != 7 {
			t.Errorf("got %s, adding %v in %d partitions", got, p.Added, p.AddedPartitions)
		}
	}
}

func TestEachWarningHasItsCode(t *testing.T) {
	options := partitionedBy("id")
	options.AcceptUnchecked = true
	p := planFor(t, tableWith("id long", map[string]string{"write.metadata.metrics.default": "some"}), options, lake{"s3://b/k=1/a#b": parquet("id long", row{1})})
	var codes []finding.WarningCode
	for _, w := range p.Warnings {
		codes = append(codes, w.Code)
	}
	if got := fmt.Sprint(codes); got != "[bad_configuration option_ignored engine_limit folder_key_unused]" {
		t.Errorf("got %s", got)
	}
}

type withUUID struct {
	table.Metadata
	id byte
}

func (m withUUID) TableUUID() uuid.UUID { return uuid.UUID{m.id} }

func TestTwinsAreRefusedOnlyWhereTheyAreOneTable(t *testing.T) {
	for name, c := range map[string]struct {
		upper, lower table.Metadata
		foldsCase    bool
		refused      bool
	}{
		"in a catalog that folds case":  {nil, nil, true, true},
		"if both names load one table":  {withUUID{id: 1}, withUUID{id: 1}, false, true},
		"not if they load two":          {withUUID{id: 1}, withUUID{id: 2}, false, false},
		"nor if one is yet to be made ": {withUUID{id: 1}, nil, false, false},
	} {
		twins := plan.Twins([]*plan.Plan{{Table: "db.A", Base: c.upper}, {Table: "db.B"}, {Table: "db.a", Base: c.lower}}, c.foldsCase)
		if len(twins) != 2 || (twins["db.A"] != nil) != c.refused || twins["db.A"] != twins["db.a"] {
			t.Errorf("%s: got %v", name, twins)
		}
	}
}
