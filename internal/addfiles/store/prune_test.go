package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestAPrunedListingFollowsPagesAndOwnsUpToEachFolderThatFails(t *testing.T) {
	levels := map[string]level{
		"b/":      {objects: []Object{{Path: "b/1"}}, folders: []string{"b/denied/"}, next: "more"},
		"b/more":  {folders: []string{"b/db/"}},
		"b/db/":   {folders: []string{"b/db/broken/", "b/db/whole/"}},
		"broken/": {next: "denied"},
	}
	p := pruner{
		level: func(_ context.Context, folder, token string) (level, error) {
			if page, known := levels[folder+token]; known {
				return page, nil
			}
			return level{}, ErrDenied
		},
		flat: func(_ context.Context, folder string, emit func(Batch)) error {
			emit(Batch{Objects: []Object{{Path: folder + "2"}}})
			return map[string]error{"b/db/broken/": errors.New("503")}[folder]
		},
	}
	var (
		mu     sync.Mutex
		listed []string
	)
	options := ListOptions{PruneDepth: 2, Prune: func(string) bool { return false }}
	check.NoError(t, p.list(t.Context(), "b/", options, func(batch Batch) {
		mu.Lock()
		defer mu.Unlock()
		for _, o := range batch.Objects {
			listed = append(listed, fmt.Sprint(o.Path, " ", o.Err))
		}
		for _, folder := range batch.Done {
			listed = append(listed, folder+" done")
		}
	}))
	slices.Sort(listed)
	check.Equal(t, "the listing", listed, []string{
		"b/1 <nil>", "b/db/broken/ 503", "b/db/broken/2 <nil>", "b/db/whole/ done", "b/db/whole/2 <nil>", "b/denied/ access denied",
	})
	check.Equal(t, "whether a failure at the top is the listing's", errors.Is(p.list(t.Context(), "broken/", options, func(Batch) {}), ErrDenied), true)
}
