package delta

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

const (
	sidecarFolder = "_sidecars/"
	hintName      = "_last_checkpoint"
)

// Compacted logs and checksums are optional for readers, and match neither.
var (
	commitName     = regexp.MustCompile(`^(0\d{19})\.json$`)
	checkpointName = regexp.MustCompile(`^(0\d{19})\.checkpoint(?:\.parquet|\.(\d{10})\.(\d{10})\.parquet|\.[^./]+\.(?:json|parquet))$`)
)

// index is what the log's folder holds.
type index struct {
	// commits are in the order of their versions.
	commits []logfile.Step
	// checkpoints have all their parts. The newest is first.
	checkpoints []checkpoint
	// sidecars go by their names.
	sidecars map[string]store.Object
	hint     *store.Object
}

// checkpoint is the whole table at one version.
type checkpoint struct {
	version int64
	parts   []store.Object
}

// partSet is what the parts of one checkpoint have in common. name is only that of a checkpoint in one file.
type partSet struct {
	version, parts int64
	name           string
}

func (r *reading) list(ctx context.Context) (index, error) {
	x := index{sidecars: map[string]store.Object{}}
	sets := map[partSet][]store.Object{}
	err := r.List(ctx, func(name string, o store.Object) bool {
		if sidecar, is := strings.CutPrefix(name, sidecarFolder); is {
			x.sidecars[sidecar] = o
		} else if name == hintName {
			x.hint = &o
		} else if version, is := commitOf(name); is {
			x.commits = append(x.commits, logfile.Step{Version: version, Object: o})
		} else if set, is := partSetOf(name); is && o.Size > 0 { // A writer that fails may leave an empty one.
			sets[set] = append(sets[set], o)
		} else {
			return false
		}
		return true
	})
	logfile.Order(x.commits)
	for set, parts := range sets {
		if int64(len(parts)) == set.parts {
			slices.SortFunc(parts, func(a, b store.Object) int { return cmp.Compare(a.Path, b.Path) })
			x.checkpoints = append(x.checkpoints, checkpoint{set.version, parts})
		}
	}
	slices.SortFunc(x.checkpoints, func(a, b checkpoint) int {
		return cmp.Or(cmp.Compare(b.version, a.version), cmp.Compare(a.parts[0].Path, b.parts[0].Path))
	})
	return x, err
}

func commitOf(name string) (version int64, is bool) {
	m := commitName.FindStringSubmatch(name)
	if m == nil {
		return 0, false
	}
	return parseVersion(m[1])
}

// parseVersion leaves room to count on from any version.
func parseVersion(digits string) (int64, bool) {
	version, err := strconv.ParseInt(digits, 10, 63)
	return version, err == nil && version >= 0
}

func partSetOf(name string) (set partSet, is bool) {
	m := checkpointName.FindStringSubmatch(name)
	if m == nil {
		return set, false
	}
	set.version, is = parseVersion(m[1])
	if m[2] == "" {
		set.parts, set.name = 1, name
		return set, is
	}
	part, _ := strconv.ParseInt(m[2], 10, 64) // Ten digits fit.
	set.parts, _ = strconv.ParseInt(m[3], 10, 64)
	return set, is && part >= 1 && part <= set.parts
}

// versions has each version of which the log has a commit or a checkpoint, in order. One without
// a commit has no Path, and the time of its checkpoint as far as that fits between its neighbours.
func (x index) versions() []logfile.Step {
	steps := slices.Clone(x.commits)
	for _, c := range x.checkpoints {
		at, found := logfile.Find(steps, c.version)
		if found {
			continue
		}
		step := logfile.Step{Version: c.version, Time: c.parts[0].ModTime}
		if at > 0 {
			step.Time = max(step.Time, steps[at-1].Time)
		}
		if at < len(steps) {
			step.Time = min(step.Time, steps[at].Time)
		}
		steps = slices.Insert(steps, at, step)
	}
	return steps
}
