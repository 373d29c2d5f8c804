package plan_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan/plantest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAFolderThatEndsInAnEqualsSignIsAKeyOnlyIfSomethingShowsIt(t *testing.T) {
	const plain, tagged = "registered; id long", "registered; id long, tag string; tag"
	for name, c := range map[string]struct {
		folders []string
		schema  string
		options config.Options
		base    table.Metadata
		want    string
		warns   bool
	}{
		"names in Base64":                {folders: []string{"q83vEjRWeJA=", "3q2-7w==", "abcd/efg="}, want: plain, warns: true},
		"a single one":                   {folders: []string{"q83vEjRWeJA="}, want: plain, warns: true},
		"below real keys":                {folders: []string{"tag=a/3q2-7w==", "tag=/q83vEjRWeJA="}, want: tagged, warns: true},
		"another folder has a value":     {folders: []string{"tag=", "tag=x"}, want: tagged},
		"every file has the folder":      {folders: []string{"tag=/a", "tag=/b"}, want: tagged},
		"no Base64 ends in that letter":  {folders: []string{"customerIDx="}, want: "registered; id long, customerIDx string; customerIDx"},
		"partition_fields names it":      {folders: []string{"customerIds="}, options: config.Options{PartitionFields: []string{"customerIds"}}, want: "registered; id long, customerIds string; customerIds"},
		"the files have the column":      {folders: []string{"customerIds="}, schema: "id long, customerIds string", want: "registered; id long, customerIds string; customerIds"},
		"the table is partitioned by it": {folders: []string{"tag=", "tag=/3q2-7w=="}, base: tableWith("id long, tag string", nil, "tag"), want: "registered"},
	} {
		files := lake{}
		for _, folder := range c.folders {
			files["/l/"+folder+"/1"] = laketest.IDs(1)
			if c.schema != "" {
				files["/l/"+folder+"/1"] = parquet(c.schema, row{1, ""})
			}
		}
		p := planFor(t, c.base, plantest.Options(c.options), files)
		check.Equal(t, name, outcome(t, p), c.want)
		check.Equal(t, name+": whether it warns", strings.Contains(fmt.Sprint(p.Warnings), "taken for names in Base64"), c.warns)
	}
}

func TestFoldersMayGiveANewTableOnlySoManyKeys(t *testing.T) {
	files := lake{}
	for n := range plan.MaxFolderKeys + 1 {
		files[fmt.Sprintf("/l/k%d=v/1", n)] = laketest.IDs(1)
	}
	check.Contains(t, planFor(t, nil, allowing("all"), files).Reason, "more than the limit of 100 different keys", "hive_partitioning = false")
	p := planFor(t, nil, plantest.Options(config.Options{PartitionFields: []string{}}), files)
	check.Equal(t, "the files added without partitions", p.Additions.Len(), len(files))
	check.Equal(t, "the warnings", len(p.Warnings), 21)
}

func TestATableMayHaveOnlySoManyColumns(t *testing.T) {
	files := plantest.Files(lake{"/l/1": laketest.IDs(1), "/l/2": parquet("other long", row{1})})
	// Writing such files would take long, and a plan that is refused looks only at their schemas.
	for i := range files {
		s := files[i].Facts.Schema
		for n := range plan.MaxFields / 2 {
			c := *s.Root.Children[0]
			c.Name = fmt.Sprint(c.Name, n)
			s.Root.Children = append(s.Root.Children, &c)
		}
	}
	p := plantest.Make(t, nil, allowing("all"), files)
	check.Contains(t, p.Reason, "100002 columns and nested fields, and the limit is 100000", "ignore_columns")
	check.Equal(t, "the codes", spilltest.Map(t, p.Errors, func(e finding.Row) finding.Code { return e.Code }), []finding.Code{finding.TableRefused, finding.TableRefused})
}

func TestAPlanEndsSoonAfterItIsStopped(t *testing.T) {
	files := lake{}
	for n := range 50 {
		files[fmt.Sprint("/l/", n)] = parquet(fmt.Sprintf("id long, c%d long", n), row{1, 1})
	}
	in := plan.Input{Table: "db.t", Options: allowing("all"), Files: spilltest.Of(t, plantest.Files(files)...)}
	// While the files are checked, while their schemas are united, and while they are placed.
	for _, stopAt := range []int{25, 75, 125} {
		space, asked, timedOut := spilltest.Space(), 0, errors.New("timed out")
		space.StopWhen(func() error {
			if asked++; asked >= stopAt {
				return timedOut
			}
			return nil
		})
		if _, err := plan.Make(space, in); !errors.Is(err, timedOut) || asked > stopAt+5 {
			t.Errorf("stopped at step %d, it took %d and returned %v", stopAt, asked, err)
		}
	}
}
