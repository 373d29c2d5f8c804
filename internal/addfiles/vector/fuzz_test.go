package vector

import "testing"

// FuzzDecode goes through an inline vector, whose checksum is always right.
func FuzzDecode(f *testing.F) {
	f.Add(inline(blobOf(f, 1, 7, 70_000), 3).Inline, int64(3))
	f.Fuzz(func(t *testing.T, bitmap string, rows int64) {
		const fileRows = 1 << 17
		v, err := (&Ref{Rows: rows, Inline: bitmap}).Decode(nil, fileRows)
		if err != nil {
			return
		}
		for position := range int64(fileRows) {
			if v.Deletes(position) {
				rows--
			}
		}
		if rows != 0 {
			t.Errorf("the count of deleted rows is off by %d", rows)
		}
	})
}
