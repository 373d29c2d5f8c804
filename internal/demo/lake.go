package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"

	"terraform.local/terraform-provider-iceberg/internal/rig/deltalog"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

func writeLake(dir string, out io.Writer) error {
	customer := func(id int) parquetfile.Row { return parquetfile.Row{id, fmt.Sprint("customer ", id)} }
	event := func(id int) parquetfile.Row { return parquetfile.Row{id, []string{"view", "click"}[id%2]} }
	priced := func(id int) parquetfile.Row { return parquetfile.Row{id, fmt.Sprintf("%d.99", id%50)} }
	discounted := func(id int) parquetfile.Row { return append(priced(id), "WINTER") }
	inCents := func(id int) parquetfile.Row { return parquetfile.Row{id, id%50*100 + 99} }

	listing := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	nextID := 1
	for _, file := range []struct {
		path, schema string
		rows         int
		row          func(id int) parquetfile.Row
		note         string
	}{
		{"customers/part-0.parquet", "id long, name string", 50, customer, ""},
		{"events/day=2024-01-15/part-0.parquet", "id long, kind string", 400, event, "partitioned by its folders"},
		{"events/day=2024-01-16/part-0.parquet", "id long, kind string", 600, event, ""},
		{"orders/part-0.parquet", "id long, amount decimal(9,2)", 100, priced, ""},
		{"orders/part-1.parquet", "id long, amount decimal(9,2)", 100, priced, ""},
		{"orders/part-2.parquet", "id long, amount decimal(9,2), coupon string", 100, discounted, "the schema grew"},
		{"payments/part-0.parquet", "id long, amount long", 100, inCents, ""},
		{"payments/part-1.parquet", "id long, amount long", 100, inCents, ""},
		{"payments/part-2.parquet", "id long, amount string", 100, priced, "clashes with the other two"},
		{"returns/part-0.parquet", "id long, amount decimal(9,2)", 30, priced, "removed by the Delta log"},
		{"returns/part-1.parquet", "id long, amount decimal(9,2)", 20, priced, "live in the Delta log"},
		{"stray.parquet", "id long, name string", 10, customer, "in no table's folder"},
	} {
		rows := make([]parquetfile.Row, file.rows)
		for i := range rows {
			rows[i] = file.row(nextID)
			nextID++
		}
		if err := parquetfile.New(file.schema, rows...).Save(filepath.Join(dir, file.path)); err != nil {
			return err
		}
		fmt.Fprintf(listing, "%s/%s\t%3d rows\t%s\t%s\n", dir, file.path, file.rows, file.schema, file.note)
	}
	if err := writeDeltaLog(filepath.Join(dir, "returns")); err != nil {
		return err
	}
	return listing.Flush()
}

// writeDeltaLog makes a folder a Delta table whose second version replaces its first file.
func writeDeltaLog(folder string) error {
	versions := [][]deltalog.Action{{deltalog.Create("id long, amount decimal(9,2)")}, {deltalog.Remove("part-0.parquet")}}
	for version, actions := range versions {
		added, err := os.Stat(filepath.Join(folder, fmt.Sprintf("part-%d.parquet", version)))
		if err != nil {
			return err
		}
		path, content := deltalog.Commit(version, append(actions, deltalog.Add(added.Name(), int(added.Size())))...)
		if err := (parquetfile.File{Data: []byte(content)}).Save(filepath.Join(folder, path)); err != nil {
			return err
		}
	}
	return nil
}
