package cache

import (
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// MaxSize is the most bytes that Trim leaves.
const MaxSize = 2 << 30

const (
	// The suffixes keep Trim away from other files, should the folder be shared.
	packSuffix  = ".addfiles-pack"
	draftSuffix = ".addfiles-draft"
	// A draft this old was left by a process that died.
	abandonedAfter = 6 * time.Hour
	// Small files still take a block each.
	diskBlock = 4096
)

// Dir is a cache folder. The empty Dir keeps nothing.
type Dir string

// Key identifies a record.
type Key [16]byte

// KeyOf hashes text into a key.
func KeyOf(text string) Key { return xxh3.HashString128(text).Bytes() }

func (d Dir) path(name string) string {
	key := KeyOf(name)
	return filepath.Join(string(d), hex.EncodeToString(key[:])+packSuffix)
}

// Get returns the value stored under name by Put.
func (d Dir) Get(name string) ([]byte, bool) {
	p := d.Open(name)
	defer p.Close()
	return p.Get(KeyOf(name), nil)
}

// Put stores one value.
func (d Dir) Put(name string, value []byte) {
	w := d.Create(name)
	w.Put(KeyOf(name), value)
	w.Close()
}

// Trim removes the packs used least recently until the rest take at most limit bytes.
func (d Dir) Trim(limit int64) {
	if d == "" {
		return
	}
	entries, _ := os.ReadDir(string(d))
	var packs []fs.FileInfo
	for _, e := range entries {
		switch info, err := e.Info(); {
		case err != nil:
		case strings.HasSuffix(e.Name(), packSuffix):
			packs = append(packs, info)
		case strings.HasSuffix(e.Name(), draftSuffix) && time.Since(info.ModTime()) > abandonedAfter:
			_ = os.Remove(filepath.Join(string(d), e.Name()))
		}
	}
	slices.SortFunc(packs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range packs {
		limit -= max(info.Size(), diskBlock)
		if limit < 0 {
			_ = os.Remove(filepath.Join(string(d), info.Name()))
		}
	}
}

// Remove deletes what is stored under name.
func (d Dir) Remove(name string) {
	if d != "" {
		_ = os.Remove(d.path(name))
	}
}
