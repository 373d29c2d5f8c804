package streaming

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const root = "s3://b/t/"

func timeOf(batch int) time.Time { return time.Unix(100*int64(batch+1), 0) }

func batchOf(uris ...string) string {
	text := "v1"
	for _, uri := range uris {
		text += fmt.Sprintf("\n"+`{"path":%q,"size":1,"isDir":false,"modificationTime":5,"action":"add"}`, uri)
	}
	return text
}

func put(s *memstore.Store, name, content string) {
	batch := 0
	_, _ = fmt.Sscanf(name, "%d", &batch) // A name that is no batch has the time of the first.
	s.Put(root+LogFolder+"/"+name, []byte(content), timeOf(batch))
}

func read(t testing.TB, s *memstore.Store, query source.LogQuery) source.Table {
	query.Root = root
	table, err := Log{Stores: s}.Read(t.Context(), spilltest.Space(), query)
	check.NoError(t, err)
	return table
}

func describe(t testing.TB, table source.Table) string {
	if table.Refusal != nil {
		return "refused: " + table.Refusal.Cause
	}
	return fmt.Sprint(spilltest.Map(t, table.Files, func(f source.File) string {
		text := strings.TrimPrefix(f.Path, root)
		for _, v := range f.Partition.Values() {
			text += " in " + v.Value
		}
		return text
	}))
}

func asOf(at time.Time) source.LogQuery { return source.LogQuery{AsOf: source.Cutoff{Time: at}} }

func TestOnlyCommittedFilesCount(t *testing.T) {
	type log = map[string]string
	a, b := batchOf("s3a://b/t/a"), batchOf("s3://b/t/b")
	for name, c := range map[string]struct {
		log   log
		query source.LogQuery
		want  string
	}{
		"those of each batch":               {log: log{"0": a, "1": batchOf(), "2": b, ".3.tmp": batchOf("s3://b/t/c")}, want: "[a b]"},
		"with the values of their folders":  {log: log{"0": batchOf("s3://b/t/k=x%2520y+z/a")}, want: "[k=x%20y+z/a in x y+z]"},
		"from the last compaction on":       {log: log{"3": "damaged", "9.compact": a, "10": b}, want: "[a b]"},
		"without those that were deleted":   {log: log{"0": a, "1": b, "2": strings.Replace(a, "add", "delete", 1)}, want: "[b]"},
		"in the folder that they moved to":  {log: log{"0": batchOf("hdfs://old/sink/k=1/moved"), "1": b}, want: "[b k=1/moved in 1]"},
		"unless they were left behind":      {log: log{"0": batchOf("file:///old/lost")}, want: "s3://b/t/lost is not here"},
		"up to a pinned batch":              {log: log{"0": a, "1": b}, query: source.LogQuery{Pinned: "0"}, want: "[a]"},
		"unless that is gone":               {log: log{"8": a, "9.compact": a}, query: source.LogQuery{Pinned: "8"}, want: "no longer has batch 8"},
		"unless as_of is before the log":    {log: log{"8": a, "9.compact": a}, query: asOf(timeOf(8)), want: "reaches back only to batch 9"},
		"unless a batch is missing":         {log: log{"0": a, "2": b}, want: "batch 1 is missing"},
		"even one that as_of might exclude": {log: log{"0": a, "2": b}, query: asOf(timeOf(1)), want: "batch 1 is missing"},
		"unless a batch is there twice":     {log: log{"0": a, "0.compact": b}, want: "batch 0 twice"},
		"unless the format is unknown":      {log: log{"0": "v2"}, want: `only "v1" is known`},
		"unless a batch is cut off":         {log: log{"0": a[:len(a)-3]}, want: "entry 1 cannot be decoded"},
		"unless there is no batch":          {want: "holds no batch"},
	} {
		t.Run(name, func(t *testing.T) {
			s := memstore.New()
			s.Put(root+"k=1/moved", []byte("x"), timeOf(0))
			for name, content := range c.log {
				put(s, name, content)
			}
			check.Contains(t, describe(t, read(t, s, c.query)), c.want)
		})
	}
}

func TestEveryKeptBatchOfARandomLogIsWhatTheSinkHad(t *testing.T) {
	for seed := range uint64(40) {
		r, s := rand.New(rand.NewPCG(seed, 0)), memstore.New()
		interval, batches := 2+r.IntN(5), 1+r.IntN(25)
		var all, states []string
		for batch := range batches {
			var added []string
			for range r.IntN(4) {
				added = append(added, fmt.Sprintf("%s%x", root, r.Uint64()))
			}
			all = append(all, added...)
			states = append(states, strings.ReplaceAll(fmt.Sprint(slices.Sorted(slices.Values(all))), root, ""))
			if (batch+1)%interval == 0 {
				put(s, fmt.Sprint(batch, compactSuffix), batchOf(all...))
			} else {
				put(s, fmt.Sprint(batch), batchOf(added...))
			}
		}
		check.Equal(t, "before the first", read(t, s, asOf(time.Unix(1, 0))).Edition(), source.Edition{IsLate: true})
		earliest := max(r.IntN(batches/interval+1)*interval-1, 0)
		for batch := range earliest {
			s.Remove(fmt.Sprint(root, LogFolder, "/", batch))
		}
		for batch := earliest; batch < batches; batch++ {
			table := read(t, s, asOf(timeOf(batch)))
			check.Equal(t, fmt.Sprint("seed ", seed, " as of batch ", batch), describe(t, table), states[batch])
			check.Equal(t, fmt.Sprint("seed ", seed, " at batch ", batch), describe(t, read(t, s, source.LogQuery{Pinned: table.Edition().Version})), states[batch])
		}
	}
}
