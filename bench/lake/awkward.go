package lake

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

// WithOwnColumns returns a lake of as many files as this one. Each has the id column, and some columns that no other has.
func (l Lake) WithOwnColumns(ctx context.Context, own int) (Lake, error) {
	l.Shape, l.Root = Shape{Columns: 1, RowGroups: 1, Distinct: l.Total()}, fmt.Sprintf("%s-own%d", l.Root, own)
	return l, l.fill(ctx, func() func(int) error {
		return func(n int) error {
			columns, rows := []string{"a_id long"}, l.groups(n)[0]
			for c := range own {
				columns = append(columns, fmt.Sprintf("f%d_%d long", n, c))
				for r := range rows {
					rows[r] = append(rows[r], int64(r))
				}
			}
			return os.WriteFile(l.Path(n), parquetfile.NewWriter(strings.Join(columns, ", ")).Write(rows), 0o644)
		}
	})
}

// InEncodedFolders returns a lake of hard links to the files of this one, each in a folder whose name is a hash in Base64.
func (l Lake) InEncodedFolders(ctx context.Context) (Lake, error) {
	spread := l
	spread.Encoded, spread.Root = true, l.Root+"-encoded"
	return spread, spread.fill(ctx, func() func(int) error {
		return func(n int) error {
			if err := os.Mkdir(filepath.Dir(spread.Path(n)), 0o755); err != nil {
				return err
			}
			return os.Link(l.Path(n), spread.Path(n))
		}
	})
}

// encodedName ends in one = or in two, by turns.
func encodedName(n int) string {
	sum := sha256.Sum256([]byte(strconv.Itoa(n)))
	return base64.URLEncoding.EncodeToString(sum[:16+n%2])
}

// WithStrays returns a lake of hard links to the files of this one, and the names of a second link beside one file in so many.
func (l Lake) WithStrays(ctx context.Context, oneIn int) (littered Lake, names []string, err error) {
	littered = l
	littered.Root = fmt.Sprintf("%s-strays%d", l.Root, oneIn)
	for n := 0; n < l.Total(); n += oneIn {
		names = append(names, fmt.Sprintf("part-%08d-copy.parquet", n))
	}
	return littered, names, littered.fill(ctx, func() func(int) error {
		return func(n int) error {
			if err := os.Link(l.Path(n), littered.Path(n)); err != nil || n%oneIn > 0 {
				return err
			}
			return os.Link(l.Path(n), filepath.Join(littered.Folder(n/l.Files), names[n/oneIn]))
		}
	})
}
