package memcatalog_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
)

const orders = "default.orders"

var schema = iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64})

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func withOrders(t *testing.T) (*memcatalog.Catalog, *catalog.Catalog) {
	t.Helper()
	memory := memcatalog.New()
	must(t, memory.Engine().Create(t.Context(), orders, schema))
	opened, err := memory.Open(t.Context())
	must(t, err)
	return memory, opened
}

func file(path string) memcatalog.File { return memcatalog.File{Path: path, Size: 100, Rows: 1} }

func TestAFaultIsWhatTheCallerIsToldWhateverBecameOfTheCommit(t *testing.T) {
	for name, c := range map[string]struct {
		fault   memcatalog.Fault
		commits int
	}{
		"a conflict applies nothing":          {memcatalog.Conflict, 0},
		"a commit delivered twice is applied": {memcatalog.DeliveredTwice, 1},
		"a lost request applies nothing":      {memcatalog.RequestLost, 0},
		"a lost answer is applied":            {memcatalog.AnswerLost, 1},
		"a rejection applies nothing":         {memcatalog.Rejection, 0},
	} {
		t.Run(name, func(t *testing.T) {
			memory, opened := withOrders(t)
			memory.FailNextCommits(orders, c.fault)
			updates := []table.Update{table.NewSetPropertiesUpdate(iceberg.Properties{"k": "v"})}
			_, err := opened.Commit(t.Context(), orders, nil, updates)
			var failure *catalog.WriteError
			if !errors.As(err, &failure) || *failure != c.fault.Failure {
				t.Fatalf("error = %#v, want %#v", err, c.fault.Failure)
			}
			loaded, err := opened.Load(t.Context(), orders)
			must(t, err)
			if applied := loaded.Metadata().Properties()["k"] == "v"; applied != (c.commits == 1) || memory.Commits(orders) != c.commits {
				t.Errorf("applied = %t after %d commits, want %d", applied, memory.Commits(orders), c.commits)
			}
			_, err = opened.Commit(t.Context(), orders, nil, updates)
			must(t, err)
		})
	}
}

func TestAnAppendInTheHookMakesTheCommitStale(t *testing.T) {
	memory, opened := withOrders(t)
	memory.BeforeCommit(func(name string) { must(t, memory.Engine().Append(t.Context(), name, file("s3://lake/a"))) })
	_, err := opened.Commit(t.Context(), orders, []table.Requirement{table.AssertRefSnapshotID(table.MainBranch, nil)}, nil)
	var failure *catalog.WriteError
	if !errors.As(err, &failure) || !failure.Stale || failure.OutcomeUnknown {
		t.Errorf("error = %#v, want a plain conflict", err)
	}
}

func TestOnlyTheNamedTableFailsToLoad(t *testing.T) {
	memory, opened := withOrders(t)
	broken := errors.New("broken")
	memory.FailLoads("default.other", broken)
	if _, err := opened.Load(t.Context(), "default.other"); !errors.Is(err, broken) {
		t.Errorf("error = %v, want %v", err, broken)
	}
	_, err := opened.Load(t.Context(), orders)
	must(t, err)
}

func TestAnotherEngineAppendsDeletesReplacesAndExpires(t *testing.T) {
	memory, _ := withOrders(t)
	ctx, engine := t.Context(), memory.Engine()
	must(t, engine.Append(ctx, orders, file("s3://lake/a"), file("s3://lake/b"), file("s3://lake/c")))
	must(t, engine.Delete(ctx, orders, "s3://lake/a"))
	must(t, engine.Replace(ctx, orders, []string{"s3://lake/b"}, file("s3://lake/d")))
	must(t, engine.Expire(ctx, orders))

	live, err := engine.LiveFiles(ctx, orders)
	must(t, err)
	if want := []string{"s3://lake/c", "s3://lake/d"}; !slices.Equal(live, want) {
		t.Errorf("the table holds %v, want %v", live, want)
	}
	loaded, err := engine.Table(ctx, orders)
	must(t, err)
	if snapshots := loaded.Metadata().Snapshots(); len(snapshots) != 1 {
		t.Errorf("%d snapshots are left, want 1", len(snapshots))
	}
	files := memory.Files()
	if !slices.Contains(files, loaded.MetadataLocation()) || !slices.Contains(files, loaded.CurrentSnapshot().ManifestList) ||
		!strings.HasPrefix(files[0], memcatalog.DefaultWarehouse+"/default.db/orders/metadata/") {
		t.Errorf("the catalog lists the files %v", files)
	}
}
