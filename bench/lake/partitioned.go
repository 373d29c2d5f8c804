package lake

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// PartitionKey names the folders of a partitioned lake. Its values count from 0 in each table.
const PartitionKey = "p"

// InPartitions returns a lake of hard links to the files of this one, each in a partition of its own.
func (l Lake) InPartitions(ctx context.Context) (Lake, error) {
	spread := l
	spread.Partitioned, spread.Root = true, l.Root+"-partitioned"
	return spread, spread.fill(ctx, func() func(int) error {
		return func(n int) error {
			if err := os.Mkdir(filepath.Dir(spread.Path(n)), 0o755); err != nil {
				return err
			}
			return os.Link(l.Path(n), spread.Path(n))
		}
	})
}

// HiveColumns are those of the files, each as a name and a Hive type.
func (s Shape) HiveColumns() []string {
	types := map[string]string{"long": "bigint", "time": "timestamp", "string": "string", "double": "double", "int": "int", "date": "date"}
	columns := []string{"a_id bigint"}
	for c := 1; c < s.Columns; c++ {
		k := kinds[c%len(kinds)]
		columns = append(columns, fmt.Sprintf("c%04d_%s %s", c, k.name, types[k.name]))
	}
	return columns
}

// AsOneTable links the files into a table folder called "all", which is alone in a new folder below dir.
func (l Lake) AsOneTable(ctx context.Context, dir string) (Lake, error) {
	one := l
	one.IsOneTable, one.Root = true, filepath.Join(dir, "one-table", "all")
	err := one.fill(ctx, func() func(int) error {
		return func(n int) error { return os.Link(l.Path(n), one.Path(n)) }
	})
	if err != nil {
		return one, err
	}
	return one, os.Remove(one.Root + ".complete")
}
