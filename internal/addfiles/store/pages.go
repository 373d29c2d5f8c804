package store

import (
	"context"
	"errors"
	"strings"
)

// pages lists a store that can only be asked for one page after another. The first token is "", and so is the one after the last page.
type pages func(ctx context.Context, folder, token string) (objects []Object, next string, err error)

func (page pages) listFlat(ctx context.Context, folder string, emit func(Batch)) error {
	folders := folderTracker{root: folder}
	for token := ""; ; {
		objects, next, err := page(ctx, folder, token)
		if err != nil {
			return err
		}
		for _, o := range objects {
			// Azure sorts a folder's own entry by its name without the slash, so "a-b/c" comes between it and "a/c".
			if !strings.HasSuffix(o.Path, "/") {
				folders.pass(o.Path)
			}
		}
		if next == "" {
			folders.leaveFor("")
		}
		emit(Batch{Objects: objects, Done: folders.take()})
		if next == "" {
			return nil
		}
		token = next
	}
}

func (page pages) Peek(ctx context.Context, folder string) ([]string, error) {
	// Both stores may send an empty page before the end.
	for token := ""; ; {
		objects, next, err := page(ctx, folder, token)
		if errors.Is(err, ErrNotFound) {
			return nil, nil
		}
		if err != nil || len(objects) > 0 || next == "" {
			return paths(objects), err
		}
		token = next
	}
}

func (page pages) isMissing(ctx context.Context, folder string) bool {
	_, _, err := page(ctx, folder, "")
	return errors.Is(err, ErrNotFound)
}

func (pages) Resolve(path string) (string, error) { return path, nil }
