// Command bench measures the provider beside its peers. `make bench` runs it, and the performance guide
// explains the method. It needs Linux, and fails if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

var scenarios = map[string]func(*bench, context.Context) error{
	"local":       (*bench).local,
	"s3":          (*bench).s3,
	"s3-fast":     (*bench).s3Fast,
	"million":     (*bench).million,
	"idle":        (*bench).idle,
	"increment":   (*bench).increment,
	"one-table":   (*bench).oneTable,
	"many-tables": (*bench).manyTables,
	"wide":        (*bench).wide,
	"row-groups":  (*bench).rowGroups,
	"convert":     (*bench).convert,
	"delta":       (*bench).delta,
	"applies":     (*bench).applies,
	"metastore":   (*bench).metastore,
	"ten-million": (*bench).tenMillion,

	"audit":              (*bench).audit,
	"mirror":             (*bench).mirror,
	"three-million":      (*bench).threeMillion,
	"ten-million-in-one": (*bench).tenMillionInOne,

	"own-columns":     (*bench).ownColumns,
	"files-list":      (*bench).filesList,
	"files-from":      (*bench).filesFrom,
	"exclusions":      (*bench).exclusions,
	"encoded-folders": (*bench).encodedFolders,
}

// bench is one run of the benchmark.
type bench struct {
	dir, plugins string
	repeats      int
	shrink       int
	peers        []string
	// runs holds catalogs, warehouses and working folders, and is removed at the end.
	runs string

	// Results that later scenarios compare with.
	hundredTables, thousandTables *series
}

func main() {
	log.SetFlags(0)
	var b bench
	names := flag.String("scenarios", "local,s3,s3-fast,million,idle,audit,increment,one-table,mirror,three-million,many-tables,wide,row-groups,convert,delta,metastore,applies,"+
		"own-columns,files-list,files-from,exclusions,encoded-folders",
		"what to run; ten-million and ten-million-in-one run only when named")
	peers := flag.String("peers", "floor,iceberg-go,pyiceberg,spark,beam", "who runs beside the provider")
	flag.StringVar(&b.dir, "dir", ".tools/bench", "where lakes are generated, and kept for the next run")
	flag.StringVar(&b.plugins, "plugins", ".tools/plugins", "the provider, as for `terraform init -plugin-dir`")
	flag.IntVar(&b.repeats, "repeats", 3, "measured runs of each contender")
	flag.IntVar(&b.shrink, "shrink", 1, "divide every lake's size by this, to try the benchmark out")
	flag.Parse()
	b.peers = strings.Split(*peers, ",")
	if err := b.run(strings.Split(*names, ",")); err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(names []string) (err error) {
	if runtime.GOOS != "linux" || b.repeats < 1 || b.shrink < 1 {
		return errors.New("needs Linux, and -repeats and -shrink of at least 1")
	}
	for _, name := range names {
		if scenarios[name] == nil {
			return fmt.Errorf("no scenario is called %q: see -help", name)
		}
	}
	for _, name := range b.peers {
		if name != "" && !slices.ContainsFunc(peers, func(p peer) bool { return p.name == name }) {
			return fmt.Errorf("no peer is called %q: see -help", name)
		}
	}
	for _, path := range []*string{&b.dir, &b.plugins} {
		if *path, err = filepath.Abs(*path); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	if b.runs, err = os.MkdirTemp(b.dir, "run"); err != nil {
		return err
	}
	defer os.RemoveAll(b.runs)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	built := b.plugins
	b.plugins = filepath.Join(b.runs, "plugins")
	if err := terraform.CopyPlugins(b.plugins, built); err != nil {
		return err
	}
	fmt.Printf("%d cores; medians of %d runs, with their range; sizes divided by %d\n", runtime.NumCPU(), b.repeats, b.shrink)
	var misses []error
	for _, name := range names {
		fmt.Printf("\n## %s\n", name)
		if err := scenarios[name](b, ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		misses = append(misses, takeMisses(name)...)
	}
	return errors.Join(misses...)
}

// lake returns a local lake of the given full size.
func (b *bench) lake(ctx context.Context, shape lake.Shape, tables, files int) (lake.Lake, error) {
	shape.Distinct = max(shape.Distinct/b.shrink, 1)
	if files >= b.shrink*10 {
		files /= b.shrink
	} else {
		tables = max(tables/b.shrink, 1)
	}
	return lake.Generate(ctx, b.dir, shape, tables, files)
}
