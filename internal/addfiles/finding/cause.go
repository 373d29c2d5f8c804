package finding

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Cause is the files of one table that stay out for the same reason. Its Finding is that of the first.
type Cause struct {
	Finding
	// Files is 0 for a cause that concerns the table as a whole.
	Files int `json:"files,omitempty"`
	// Paths are the first few, and Extension is one that all of them have, or "".
	Paths     []string `json:"paths,omitempty"`
	Extension string   `json:"extension,omitempty"`
}

// Causes are in the order of their first files.
type Causes []Cause

// Past mostCauses, files are told apart only by their codes, which bounds the causes of a table.
const mostCauses = 20

// Add counts a file. file is "" for a finding about the whole table.
func (all *Causes) Add(file string, f *Finding) {
	at := slices.IndexFunc(*all, func(c Cause) bool {
		return c.Code == f.Code && (c.Advice == f.Advice || len(*all) >= mostCauses)
	})
	if at < 0 {
		at, *all = len(*all), append(*all, Cause{Finding: *f, Extension: path.Ext(file)})
	}
	if file == "" {
		return
	}
	c := &(*all)[at]
	c.Files++
	if len(c.Paths) < examplesPerCode {
		c.Paths = append(c.Paths, strings.ToValidUTF8(file, "?"))
	}
	if !strings.HasSuffix(file, c.Extension) {
		c.Extension = ""
	}
}

// Excluding returns the cause with the entries of exclude that would skip its files as its cure, if a few would do.
// An entry starts at the first of these folders that will do, each of which ends in a slash.
func (c Cause) Excluding(folders ...string) Cause {
	var globs []string
	isDataLike := slices.Contains([]string{"", ".parquet", ".parq", ".pq", ".orc", ".avro"}, strings.ToLower(c.Extension))
	switch {
	case c.Files <= len(c.Paths):
		for _, file := range c.Paths {
			globs = append(globs, below(file, folders))
		}
	case c.Code == UnknownFormat && !isDataLike:
		c.Cure, c.If = Set("exclude", []string{"*" + c.Extension}), "no file of that kind is wanted"
		return c
	}
	if len(globs) > 0 && !strings.ContainsAny(strings.Join(globs, ""), "*?") {
		c.Cure, c.If = Set("exclude", globs), "you do not want those files"
	}
	return c
}

func below(file string, folders []string) string {
	for _, folder := range folders {
		// A bare name would match in every folder.
		if rest, isBelow := strings.CutPrefix(file, folder); isBelow && strings.Contains(rest, "/") {
			return rest
		}
	}
	return file
}

// Summary is the topic of the finding.
func (f *Finding) Summary() string { return cmp.Or(f.Topic, f.Code.Topic()) }

// CausesOf stands in for the causes that an earlier release did not save.
func CausesOf(t Tally) (all Causes) {
	for _, code := range Codes() {
		if count := t[code]; count.Files > 0 {
			all = append(all, Cause{Finding: Finding{Code: code, Cause: strings.Join(count.Examples[:min(1, len(count.Examples))], "")}, Files: count.Files})
		}
	}
	return all
}
