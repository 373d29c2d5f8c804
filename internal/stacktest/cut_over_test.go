package stacktest

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestGuideToACutOver(t *testing.T) {
	const (
		oldest, kept  = "orders/day=2024-01-14/run-1.parquet", "orders/day=2024-01-15/run-1.parquet"
		first, second = "orders/day=2024-01-16/run-1.parquet", "orders/day=2024-01-16/run-2.parquet"
		wrong         = "orders/day=2024-01-16/test.parquet"
	)
	ids := laketest.IDs
	w, s := guide(t, "cut-over", nil)
	put := func(path string, file laketest.File) {
		s.Put(files{path: file})
		for _, record := range file.Records {
			record["day"] = strings.Split(path, "/")[1][len("day="):]
		}
	}
	var printed []string
	run := func(args ...string) laketest.Result {
		result := w.Run(append(args, "-no-color")...)
		printed = append(printed, result.Stdout, result.Stderr)
		return result
	}
	edit := func(old, replacement string) {
		check.Contains(t, w.Read("main.tf"), old)
		w.Write("main.tf", strings.Replace(w.Read("main.tf"), old, replacement, 1))
	}
	python := func(script string) laketest.Result {
		return w.Exec(w.Program(t.Context(), laketest.Tool(t, "python"), script))
	}
	write := func() {
		s.Python("orders", `import datetime, pyarrow
table.append(pyarrow.Table.from_pylist([{"id": 99, "day": datetime.date(2024, 1, 17)}], table.schema().as_arrow()))`)
	}

	put(oldest, ids(1, 2))
	put(kept, ids(3, 4, 5, 6))
	put(first, ids(7, 8))
	put(wrong, ids(0))
	run("apply", "-auto-approve").OK()

	// Retention deletes a day, and the nightly job rewrites one file and overwrites another's folder.
	s.Remove(oldest, first)
	put(kept, ids(3, 4, 5, 6, 9))
	put(second, ids(7, 8, 10))
	run("apply", "-auto-approve").OK()
	s.Holds("orders", kept, second, wrong)

	lost := s.Files[kept]
	s.Remove(kept)
	run("apply", "-auto-approve").Failed()
	put(kept, lost)

	edit(`remove_files           = []`, `remove_files = ["test.parquet"]`)
	run("apply", "-auto-approve", "-var=audit=true").OK()
	check.Equal(t, "gc.enabled", s.Holds("orders", kept, second).Properties["gc.enabled"], "false")
	lake := s.Lake.Inventory(t)
	python("tag.py").OK()
	run("destroy", "-auto-approve").OK()
	check.Contains(t, python("hand_over.py").Failed().Stderr, "Wait for a commit")

	write()
	python("roll_back.py").OK()
	run("apply", "-auto-approve").OK()
	s.Holds("orders", kept, second)

	write()
	run("apply", "-auto-approve").Failed()
	edit(`"mirror"`, `"overwrite"`)
	run("apply", "-auto-approve", "-var=audit=true").OK()
	s.Holds("orders", kept, second)

	write()
	python("hand_over.py").OK()
	s.Python("orders", `assert len(table.snapshots()) == 1 and table.properties["gc.enabled"] == "true"
assert sorted(table.scan().to_arrow()["id"].to_pylist()) == [3, 4, 5, 6, 7, 8, 9, 10, 99]`)
	check.Equal(t, "the lake", s.Lake.Inventory(t), lake)
	wantQuoted(t, "cut-over", w, printed...)
}
