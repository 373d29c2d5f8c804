package store

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// folderTracker finds the folders that a sorted, flat listing has left behind. It is for one goroutine.
type folderTracker struct {
	// root is the listed folder, which is never reported.
	root string
	// shared is the first path of a range that starts in mid-listing. Its folders may have begun in another range.
	shared string
	// disabled is set for a listing in no known order, which may return to any folder.
	disabled bool

	last string
	done []string
}

// pass takes the next path of the listing.
func (f *folderTracker) pass(path string) {
	f.leaveFor(path)
	f.last = path
}

// leaveFor ends the folders of the last path that do not hold the next, which is "" at the end of the listing.
func (f *folderTracker) leaveFor(next string) {
	if next != "" && !inOrder(f.last, next) {
		f.disabled = true
	}
	for folder := location.Folder(f.last); len(folder) > len(f.root); folder = location.Folder(folder[:len(folder)-1]) {
		if strings.HasPrefix(next, folder) || strings.HasPrefix(f.shared, folder) {
			return
		}
		f.done = append(f.done, folder)
	}
}

// take returns the folders that have ended since it was last called. It is called once
// a page, so a store that does not sort gives itself away before any is reported.
func (f *folderTracker) take() []string {
	done := f.done
	f.done = nil
	if f.disabled {
		return nil
	}
	return done
}

// inOrder accepts the two orders that keep a folder's keys together: bytewise, and folder by folder.
func inOrder(a, b string) bool {
	return a <= b || slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) <= 0
}
