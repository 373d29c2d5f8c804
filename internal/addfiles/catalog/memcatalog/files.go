package memcatalog

import (
	"slices"
	"sync"

	icebergio "github.com/apache/iceberg-go/io"
)

// files remembers the names in a MemFS, whose own walk cannot start above the buckets.
type files struct {
	content *icebergio.MemFS
	names   sync.Map
}

func (f *files) Open(name string) (icebergio.File, error) { return f.content.Open(name) }

func (f *files) Create(name string) (icebergio.FileWriter, error) {
	f.names.Store(name, true)
	return f.content.Create(name)
}

func (f *files) WriteFile(name string, content []byte) error {
	f.names.Store(name, true)
	return f.content.WriteFile(name, content)
}

func (f *files) Remove(name string) error {
	f.names.Delete(name)
	return f.content.Remove(name)
}

func (f *files) list() []string {
	var names []string
	for name := range f.names.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}
