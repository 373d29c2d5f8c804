package delta

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// model is a table as its writer knows it: the number of deleted rows in each live file.
type model map[string]int

func (m model) line(start func(string) line, name string) line {
	l := start(name)
	if l.Add != nil {
		l = l.in("k", map[bool]*string{true: new(name[1:])}[name < "f5"])
	}
	if m[name] > 0 {
		l = l.deleting(m[name])
	}
	return l
}

func (m model) String() string {
	var files []string
	for _, name := range slices.Sorted(maps.Keys(m)) {
		text := name + " k"
		if name < "f5" {
			text += "=" + name[1:]
		}
		if m[name] > 0 {
			text += fmt.Sprint(" -", m[name])
		}
		files = append(files, text)
	}
	return strings.Join(files, ", ")
}

// change adds, removes and restores files, and gives them other vectors, among which are earlier ones.
func (m model) change(r *rand.Rand) []line {
	lines := []line{{CommitInfo: map[string]any{"operation": "any"}}}
	for _, n := range r.Perm(30)[:r.IntN(8)] {
		name := fmt.Sprint("f", n)
		deleted, isLive := m[name]
		if isLive {
			lines = append(lines, m.line(remove, name))
			delete(m, name)
		}
		if next := r.IntN(3); !isLive || next != deleted {
			m[name] = next
			lines = append(lines, m.line(add, name))
		}
	}
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return lines
}

// checkpoint writes one of any kind.
func (m model) checkpoint(l lake, r *rand.Rand, version int) {
	head, files := []line{anyProtocol, partitionedBy("long")}, []line{remove("long gone")}
	for _, name := range slices.Sorted(maps.Keys(m)) {
		files = append(files, m.line(add, name))
	}
	put := func(path string, lines []line) {
		content := asJSON(lines...)
		if strings.HasSuffix(path, ".parquet") {
			content = asParquet(l, lines...)
		}
		l.Store.Put(path, content, timeOf(version))
	}
	half := r.IntN(len(files))
	switch r.IntN(4) {
	case 0:
		put(inLog(version, "checkpoint.parquet"), append(files, head...))
		return
	case 1:
		put(inLog(version, "checkpoint.0000000001.0000000002.parquet"), files[half:])
		put(inLog(version, "checkpoint.0000000002.0000000002.parquet"), append(head, files[:half]...))
		return
	case 2:
		head = append(head, files...)
	default:
		for i, part := range [][]line{files[:half], files[half:]} {
			put(fmt.Sprintf("%s_delta_log/_sidecars/%d %d.parquet", root, version, i), part)
			head = append(head, line{Sidecar: &sidecarLine{fmt.Sprintf("%d%%20%d.parquet", version, i)}})
		}
	}
	name := []string{"checkpoint.parquet", "checkpoint.80a083e8.parquet", "checkpoint.80a083e8.json"}[r.IntN(3)]
	put(inLog(version, name), append(head, line{Checkpoint: &versionLine{int64(version)}}))
}

func TestEveryKeptVersionOfARandomLogIsWhatItsWriterHad(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, m := rand.New(rand.NewPCG(seed, 0)), model{}
			l := newLake(t, []line{anyProtocol, partitionedBy("long")})
			states, earliest := []string{""}, 0
			for version := 1; version < 16; version++ {
				l.commit(version, m.change(r)...)
				states = append(states, m.String())
				if r.IntN(4) > 0 {
					continue
				}
				m.checkpoint(l, r, version)
				for cleans := r.IntN(2) == 0; cleans && earliest < version; earliest++ {
					l.Store.Remove(inLog(earliest, "json"))
				}
			}
			l.has(latest, m.String())
			for version := earliest; version < len(states); version++ {
				l.has(asOf(timeOf(version)), states[version])
				l.has(source.LogQuery{Pinned: fmt.Sprint("id@", version)}, states[version])
			}
		})
	}
}
