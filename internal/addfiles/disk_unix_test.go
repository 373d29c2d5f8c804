//go:build unix

package addfiles

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// There is room for the temporary files of any one large table, and not for those of all four.
func TestADiskThatFillsUpRefusesTheSameTablesEveryTime(t *testing.T) {
	var limit syscall.Rlimit
	must(0, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 400 << 10, Max: limit.Max}))
	defer func() { must(0, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	inWorld(t, func(w *world) {
		w.memory = 24 << 10
		w.put("small/1")
		wide := laketest.Parquet("a string, b string, c string", laketest.Row{strings.Repeat("a", 30), strings.Repeat("b", 30), strings.Repeat("c", 30)})
		for i := range 400 {
			w.lake.Put(fmt.Sprintf("%sa/%d-%040d", lakeURL, i, i), wide.Data, time.Now())
		}
		w.want("the plan with one large table", gist(w.plan().Review), "a registered 0+400, small registered 0+1")
		for i := range 1200 {
			w.lake.Put(fmt.Sprintf("%s%c/%d-%040d", lakeURL, 'b'+i%3, i, i), wide.Data, time.Now())
		}
		w.lake.Fail(func(memstore.Op, string) error {
			time.Sleep(rand.N(time.Second))
			return nil
		})
		first := w.plan().Review
		w.want("the plan with four", gist(first), "a refused 0+0, b refused 0+0, c refused 0+0, d refused 0+0, small registered 0+1")
		for range 5 {
			w.want("a later review", string(must(json.Marshal(w.plan().Review))), string(must(json.Marshal(first))))
		}
	})
}
