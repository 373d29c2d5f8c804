package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
	"terraform.local/terraform-provider-iceberg/internal/rig/hivetable"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

const (
	sourceDatabase = "source"
	// snapshotTables is how many of the tables Spark gets.
	snapshotTables = 24
)

// metastore races Spark's snapshot procedure over a Hive database of 1,000 tables with 100 partitions each, and one file in each partition.
func (b *bench) metastore(ctx context.Context) error {
	from, err := b.lake(ctx, usual, 1000, 100)
	if err == nil {
		from, err = from.InPartitions(ctx)
	}
	if err != nil {
		return err
	}
	fmt.Println("Lake:", from.Describe()+", each file in a partition of its own")
	uri, running, err := startMetastore(ctx, from)
	if err != nil {
		return err
	}
	defer running.Stop()
	ours, err := b.migrations(ctx, uri, from)
	if err != nil {
		return err
	}
	idle, err := b.idlePlans(ctx, ours)
	if err != nil {
		return err
	}
	rows := []*series{ours, idle}
	if slices.Contains(b.peers, "spark") {
		spark, err := b.snapshots(ctx, uri, from.First(snapshotTables))
		if err != nil {
			return err
		}
		rows = append(rows, spark)
		defer atLeast("the lead over Spark's snapshot", ours.rate()/spark.rate(), 20)
	}
	printTable(rows...)
	atMost("the peak memory in MiB", max(ours.peak(), idle.peak()), 1024)
	return nil
}

// startMetastore serves a database of the lake's tables, which it fills unless an earlier run has.
func startMetastore(ctx context.Context, from lake.Lake) (uri string, running *server.Server, err error) {
	dir := from.Root + "-metastore"
	marker := filepath.Join(dir, "complete")
	_, err = os.Stat(marker)
	isFilled := err == nil
	if !isFilled {
		if err := os.RemoveAll(dir); err != nil {
			return "", nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", nil, err
	}
	program, err := checkout.Tool(ctx, "hive-metastore")
	if err != nil {
		return "", nil, err
	}
	port, err := server.FreePort(ctx)
	if err != nil {
		return "", nil, err
	}
	running, err = server.Start(ctx, dir, server.Spec{
		Command: []string{program, strconv.Itoa(port), dir}, Ready: server.Listens(port), Signal: syscall.SIGTERM,
		Env: []string{"HIVE_METASTORE_JAVA_OPTIONS=-Xmx2g -XX:+UseParallelGC -Dderby.storage.pageCacheSize=50000"},
	})
	uri = fmt.Sprint("thrift://127.0.0.1:", port)
	if err != nil || isFilled {
		return uri, running, err
	}
	if err = fillMetastore(ctx, uri, from); err == nil {
		err = os.WriteFile(marker, nil, 0o644)
	}
	if err != nil {
		running.Stop()
	}
	return uri, running, err
}

func fillMetastore(ctx context.Context, uri string, from lake.Lake) error {
	fmt.Fprintln(os.Stderr, "filling the metastore")
	database, err := hivetable.Create(ctx, uri, sourceDatabase, "file:"+from.Root)
	if err != nil {
		return err
	}
	defer database.Close()
	for t := range from.Tables {
		table := hivetable.Table{
			Name: lake.Table(t), Location: "file:" + from.Folder(t), Format: hivetable.Parquet,
			Columns: from.HiveColumns(), Keys: []string{lake.PartitionKey + " int"}, Partitions: map[string]string{},
		}
		for p := range from.Files {
			table.Partitions[strconv.Itoa(p)] = "file:" + filepath.Dir(from.Path(t*from.Files+p))
		}
		if err := database.Add(ctx, table); err != nil {
			return fmt.Errorf("entering %s: %w", table.Name, err)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}

// migrations measures whole applies, each with a new catalog, state and cache. One that is not counted warms the metastore up.
func (b *bench) migrations(ctx context.Context, uri string, from lake.Lake) (result *series, err error) {
	result = &series{name: "this provider", lake: from, files: from.Total()}
	for range 1 + b.repeats {
		if err := os.RemoveAll(result.site.Dir); err != nil {
			return nil, err
		}
		if result.site, err = b.providerSite(ctx, nil, from.Root, tablePerFolder); err != nil {
			return nil, err
		}
		err = result.site.Configure(result.site.catalog.Provider() + fmt.Sprintf(`resource "iceberg_file_registration" "lake" {
  metastore = { type = "hive", uri = %q, table_pattern = "%s.{table}" }
  table     = %q
  as_of     = plantimestamp()
}
`, uri, sourceDatabase, tablePerFolder))
		if err != nil {
			return nil, err
		}
		run, err := result.site.checkedApply(ctx, from)
		if err != nil {
			return nil, err
		}
		result.samples = append(result.samples, run)
	}
	result.samples = result.samples[1:]
	return result, nil
}

// snapshots is runPeer for a peer that takes its tables from the metastore.
func (b *bench) snapshots(ctx context.Context, uri string, from lake.Lake) (*series, error) {
	at, err := b.newSite(nil)
	if err != nil {
		return nil, err
	}
	at.Env = append(at.Env, "BENCH_METASTORE="+uri, "BENCH_DATABASE="+sourceDatabase)
	running, err := peer{name: "snapshot-spark"}.start(ctx, at, 1)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	result := &series{name: "spark, snapshot", lake: from, files: from.Total()}
	for i := range 1 + b.repeats {
		namespace := fmt.Sprint("run", i)
		run, _, err := running.ask(addRequest(namespace, from)...)
		if err != nil {
			return nil, err
		}
		if err := at.verify(ctx, namespace, from); err != nil {
			return nil, err
		}
		result.samples = append(result.samples, run)
	}
	// The first run loads the classes and warms the JIT compiler.
	result.samples = result.samples[1:]
	return result, nil
}
