package review

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestTheSmallestTablesGetTheRoomForExactSets(t *testing.T) {
	shares := Share(ExactFiles, map[string]int{"idle": 0, "small": 5000, "b": 600_000, "a": 600_000, "huge": 9_000_000})
	check.Equal(t, "the shares", fmt.Sprint(shares), "map[a:600000 b:100 huge:100 idle:100 small:5000]")
}

func TestADigestTellsPathsAndVersionsApartButNotTheirOrder(t *testing.T) {
	saved := func(room int, files string) (back Files) {
		c := collector{room: room}
		for _, file := range strings.Fields(files) {
			c.add(file[:1], uint64(file[1]))
		}
		must(0, json.Unmarshal(must(json.Marshal(c.finish())), &back))
		return back
	}
	exact, digested := saved(2, "a1 b2"), saved(1, "a1 b2")
	check.Equal(t, "the exact set", fmt.Sprint(exact.isDigest(), exact.Len(), exact.exact.Has("b")), "false 2 true")
	check.Equal(t, "the digest", fmt.Sprint(digested.isDigest(), digested.Len(), len(digested.exact)), "true 2 0")
	for files, same := range map[string]bool{"b2 a1": true, "a2 b1": false, "a1 c2": false, "a1 b2 b2": false} {
		check.Equal(t, files, saved(1, files).digest == digested.digest, same)
	}
}
