package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestADamagedPackMissesButNeverMisleads(t *testing.T) {
	dir := Dir(t.TempDir())
	values := map[string]string{"a": "first", "b": "other", "c": "the third"}
	w := dir.Create("pack")
	for key, value := range values {
		w.Put(KeyOf(key), []byte(value))
	}
	w.Close()
	whole, err := os.ReadFile(dir.path("pack"))
	if err != nil {
		t.Fatal(err)
	}
	hits := func(content []byte) (n int) {
		if err := os.WriteFile(dir.path("pack"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		p := dir.Open("pack")
		defer p.Close()
		for key, want := range values {
			if got, ok := p.Get(KeyOf(key), nil); ok && string(got) != want {
				t.Fatalf("%s is %q, want %q or a miss", key, got, want)
			} else if ok {
				n++
			}
		}
		return n
	}
	if n := hits(whole); n != len(values) {
		t.Fatalf("the whole pack gives %d values", n)
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 0x41
		if hits(flipped) == len(values) || hits(whole[:i]) == len(values) {
			t.Errorf("damage at byte %d went unnoticed", i)
		}
	}
}

func TestAFullPackKeepsItsFirstRecords(t *testing.T) {
	dir := Dir(t.TempDir())
	w := dir.Create("pack")
	for i := range MaxRecords + 1 {
		w.Put(KeyOf(strconv.Itoa(i)), []byte{1})
	}
	w.Close()
	p := dir.Open("pack")
	defer p.Close()
	_, last := p.Get(KeyOf(strconv.Itoa(MaxRecords-1)), nil)
	_, beyond := p.Get(KeyOf(strconv.Itoa(MaxRecords)), nil)
	if !last || beyond {
		t.Errorf("the last record that fits is kept: %t, and the next: %t", last, beyond)
	}
}

func TestTrimDropsTheOldestPacksAndNothingElse(t *testing.T) {
	dir := Dir(t.TempDir())
	unrelated, longAgo := filepath.Join(string(dir), "notes.txt"), time.Now().Add(-100*time.Hour)
	dir.Put("old", []byte("x"))
	dir.Put("new", []byte("y"))
	for _, err := range []error{os.WriteFile(unrelated, nil, 0o600), os.Chtimes(unrelated, longAgo, longAgo), os.Chtimes(dir.path("old"), longAgo, longAgo)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir.Trim(diskBlock)
	_, old := dir.Get("old")
	_, recent := dir.Get("new")
	if _, err := os.Stat(unrelated); old || !recent || err != nil {
		t.Errorf("old kept: %t, new kept: %t, the unrelated file: %v", old, recent, err)
	}
}

func TestAPackAppearsWholeWhenItIsClosed(t *testing.T) {
	dir := Dir(filepath.Join(t.TempDir(), "not", "yet"))
	dir.Put("name", []byte("old"))
	w := dir.Create("name")
	w.Put(KeyOf("name"), []byte("new"))
	before, _ := dir.Get("name")
	w.Close()
	after, _ := dir.Get("name")
	if left, _ := os.ReadDir(string(dir)); string(before) != "old" || string(after) != "new" || len(left) != 1 {
		t.Errorf("the value is %q and then %q, and the folder holds %v", before, after, left)
	}
}

func TestAFolderThatCannotBeUsedKeepsNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []Dir{"", Dir(file)} {
		dir.Put("name", []byte("x"))
		dir.Trim(0)
		if value, ok := dir.Get("name"); ok {
			t.Errorf("%q kept %q", dir, value)
		}
	}
}

func backdate(t *testing.T, path string, age time.Duration) {
	t.Helper()
	then := time.Now().Add(-age)
	if err := os.Chtimes(path, then, then); err != nil {
		t.Fatal(err)
	}
}

func TestReadingAPackSavesItFromTrim(t *testing.T) {
	dir := Dir(t.TempDir())
	dir.Put("read", []byte("x"))
	dir.Put("idle", []byte("y"))
	backdate(t, dir.path("read"), 100*time.Hour)
	backdate(t, dir.path("idle"), 50*time.Hour)
	dir.Get("read")
	dir.Trim(diskBlock)
	_, read := dir.Get("read")
	_, idle := dir.Get("idle")
	if !read || idle {
		t.Errorf("read kept: %t, idle kept: %t", read, idle)
	}
}

func TestTrimRemovesOnlyTheDraftsThatWereAbandoned(t *testing.T) {
	dir := Dir(t.TempDir())
	for name, age := range map[string]time.Duration{"abandoned": abandonedAfter + time.Hour, "in use": time.Hour} {
		w := dir.Create(name)
		w.Put(KeyOf(name), []byte("x"))
		backdate(t, w.draft.Name(), age)
		dir.Trim(MaxSize)
		w.Close()
		if _, kept := dir.Get(name); kept != (name == "in use") {
			t.Errorf("the draft that was %s is published: %t", name, kept)
		}
	}
}
