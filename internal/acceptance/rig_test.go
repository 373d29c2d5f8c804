package acceptance

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestPyIcebergReadsWhatParquetWrote(t *testing.T) {
	laketest.Acceptance(t)
	const schema = "z long!, b boolean, f double, p decimal(12,2), d date, ts timestamptz, " +
		"at struct<zip int!, city string>, tags list<struct<n int, s list<string>>>, attrs map<string,long>"
	file := laketest.Parquet(schema,
		row{1, true, 1.5, "-12.50", "1969-12-31", "2024-01-15T09:00:00", record{"zip": 7, "city": "Oslo"},
			[]any{record{"n": 1, "s": []any{"a", nil, "b"}}, record{"n": 2, "s": []any{}}}, record{"x": 1, "y": 2}},
		row{2, nil, nil, nil, nil, nil, record{"zip": 8}, []any{}, record{}},
	)
	for _, on := range []laketest.Backend{laketest.RESTAndS3, laketest.RESTAllOnDisk, laketest.SQLiteAndDisk} {
		t.Run(on.Name, func(t *testing.T) {
			s := on.Open(t)
			s.Put(files{"t/a.parquet": file})
			s.Lacks("t")
			s.Catalog.CreateTable(t, s.Table("t"), schema, nil)
			before := s.Footprint()
			s.Python("t", "table.add_files([args[0]])", s.Lake.Location("t/a.parquet"))

			check.Equal(t, "columns", s.Holds("t", "t/a.parquet").Columns, schema)
			after := s.Footprint()
			check.Equal(t, "tables", after.Tables, []string{s.Table("t")})
			check.Equal(t, "that the footprint lists the file", after.Lake["t/a.parquet"] != "", true)
			check.Equal(t, "that the footprint shows the commit", len(after.Warehouse) > len(before.Warehouse), true)
		})
	}
}

// Race tests mean nothing on a catalog that loses commits, as some do.
func TestRESTCatalogKeepsEveryCommitThatItAcknowledges(t *testing.T) {
	laketest.Acceptance(t)
	catalog, namespace := laketest.REST(t), laketest.Unique("ns")
	catalog.CreateTable(t, namespace+".t", "id long", nil)
	url := fmt.Sprintf("%s/v1/namespaces/%s/tables/t", catalog.URI, namespace)

	statuses := make([]int, 16)
	var writers sync.WaitGroup
	for i := range statuses {
		writers.Go(func() {
			body := fmt.Sprintf(`{"requirements":[],"updates":[{"action":"set-properties","updates":{"writer%d":"x"}}]}`, i)
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
			if response, err := http.DefaultClient.Do(request); err == nil {
				statuses[i] = response.StatusCode
				_ = response.Body.Close()
			}
		})
	}
	writers.Wait()

	if !slices.Contains(statuses, http.StatusOK) {
		t.Errorf("no commit was acknowledged: %v", statuses)
	}
	properties := catalog.Describe(t, namespace+".t").Properties
	for i, status := range statuses {
		want := http.StatusConflict
		if _, kept := properties[fmt.Sprint("writer", i)]; kept {
			want = http.StatusOK
		}
		if status != want {
			t.Errorf("writer %d got status %d, but by the table it should be %d", i, status, want)
		}
	}
}
