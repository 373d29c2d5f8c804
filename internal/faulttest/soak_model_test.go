package faulttest

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

// fileModel is what must be true of one file, be it the lake's or the other engine's.
type fileModel struct {
	// reviewed is set once a plan that showed the file has been applied, and allowed unless each such apply
	// said that it certainly failed.
	reviewed, allowed bool
	// owed is set once the file was seen in its table, or a commit of it was acknowledged.
	owed bool
	// retired is set once the other engine has compacted or deleted it.
	retired bool
}

// model is what the tables of one soak run must hold, by full table name and location.
type model struct {
	mu      sync.Mutex
	files   map[string]map[string]*fileModel
	columns map[string][]string
	// expired tables may hold back a file as possibly retired.
	expired map[string]bool
}

func (m *model) file(table, location string) *fileModel {
	if m.files[table] == nil {
		m.files[table] = map[string]*fileModel{}
	}
	if m.files[table][location] == nil {
		m.files[table][location] = &fileModel{}
	}
	return m.files[table][location]
}

// change updates files from any goroutine.
func (m *model) change(table string, locations []string, update func(*fileModel)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, location := range locations {
		update(m.file(table, location))
	}
}

// noteApply takes in what an apply claimed. A crashed one has no outcomes, and claims nothing.
func (m *model) noteApply(d dryRun, outcomes map[string]*failure) {
	for table, locations := range d.additions {
		failed, claimed := outcomes[table]
		m.change(table, locations, func(f *fileModel) {
			f.reviewed = true
			f.allowed = f.allowed || failed == nil || failed.code == "commit_unknown"
			f.owed = f.owed || claimed && failed == nil
		})
	}
}

// violation is a broken promise. Its kind is counted.
type violation struct{ kind, what string }

const (
	lost       = "lost"
	doubled    = "doubled"
	unreviewed = "unreviewed"
	untrue     = "untrue"
)

// judge compares a table at rest with the model.
func (m *model) judge(reader *otherEngine, table string) (found []violation) {
	t, live, err := reader.read(table)
	if err != nil {
		return []violation{{lost, fmt.Sprintf("%s cannot be read: %v", table, err)}}
	}
	times := map[string]int{}
	for _, f := range live {
		times[f.FilePath()]++
		m.file(table, f.FilePath())
	}
	for location, f := range m.files[table] {
		blame := func(kind, what string) {
			found = append(found, violation{kind, table + ": " + path.Base(location) + " " + what})
		}
		switch n := times[location]; {
		case n > 1:
			blame(doubled, fmt.Sprintf("is in the table %d times", n))
		case n == 1 && f.retired:
			blame(doubled, "came back after it was retired")
		case n == 1 && !f.reviewed:
			blame(unreviewed, "is in the table, but no plan showed it")
		case n == 1 && !f.allowed:
			blame(untrue, "is in the table, but its commit was reported as failed")
		case n == 0 && f.owed && !f.retired:
			blame(lost, "was committed, but is not in the table")
		case n == 1:
			f.owed = true
		}
	}
	for _, name := range m.columns[table] {
		if _, ok := t.Schema().FindFieldByName(name); !ok {
			found = append(found, violation{lost, table + ": the other engine's column " + name + " is gone"})
		}
	}
	return found
}

// judgePlan checks that a plan accounts for each of the files in the lake, and
// raises no false alarm: the soak removes and changes no file.
func judgePlan(s *laketest.Site, d dryRun) (found []violation) {
	for _, row := range d.errors {
		if slices.Contains([]string{"file_missing", "file_changed", "corrupt_file", "unknown_format"}, row.Code) {
			found = append(found, violation{untrue, fmt.Sprintf("a plan calls %s %s", row.File, row.Code)})
		}
	}
	listed := map[string]int{}
	for file := range s.Files {
		name, _, _ := strings.Cut(file, "/")
		listed[s.Table(name)]++
	}
	for table, want := range listed {
		if t := d.tables[table]; t.accounted < want {
			found = append(found, violation{lost, fmt.Sprintf("%s: a plan accounts for fewer than its %d files: %+v", table, want, t)})
		}
	}
	return found
}
