package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

const (
	// checkpointsTried is the most that are read, should the newest be damaged.
	checkpointsTried = 3
	// unsortedAtOnce bounds the entries in memory, since many tables are read side by side.
	unsortedAtOnce = 16 << 10
)

// snapshot is all that a log has said up to one version.
type snapshot struct {
	version, time int64
	protocol      *protocol
	metadata      *metadata
	// entries have the file actions since the checkpoint, and its files.
	entries spill.Run[entry]
}

// replay reads the table at one version. A damaged checkpoint gives way to an older one, or to the first commit, if the log still has all that follows.
func (r *reading) replay(ctx context.Context, version int64) (*snapshot, error) {
	var starts []checkpoint
	for _, c := range r.index.checkpoints {
		if c.version <= version && len(starts) < checkpointsTried {
			starts = append(starts, c)
		}
	}
	var damage error
	for _, start := range append(starts, checkpoint{version: -1}) {
		commits, missing := logfile.Span(r.index.commits, start.version+1, version)
		if missing >= 0 {
			return nil, cmp.Or(damage, r.gap(missing))
		}
		p := &player{reading: r, sorter: spill.NewSorter[entry](r.scratch)}
		err := p.playCheckpoint(ctx, start)
		var refusal *logfile.Refusal
		if errors.As(err, &refusal) && refusal.IsDamage {
			damage = cmp.Or(damage, err)
			continue
		}
		if err == nil {
			err = p.playCommits(ctx, start.version+1, commits)
		}
		if err != nil {
			return nil, err
		}
		return p.finish(version)
	}
	return nil, damage
}

// player takes the actions of a log in any order, from several goroutines.
type player struct {
	*reading

	mu       sync.Mutex
	sorter   *spill.Sorter[entry]
	added    int
	protocol newest[protocol]
	metadata newest[metadata]
}

// newest keeps the action of the highest version.
type newest[T any] struct {
	action  *T
	version int64
}

func (n *newest[T]) offer(action *T, version int64) {
	if action != nil && (n.action == nil || version >= n.version) {
		n.action, n.version = action, version
	}
}

func (p *player) playCommits(ctx context.Context, first int64, commits []store.Object) error {
	return p.EachFile(ctx, commits, func(i int, file *logfile.File) error {
		isEmpty := true
		err := eachAction(file, func(a *action) error {
			isEmpty = false
			return p.take(a, first+int64(i))
		})
		if err == nil && isEmpty {
			return errors.New("it is empty")
		}
		return err
	})
}

func (p *player) playCheckpoint(ctx context.Context, c checkpoint) error {
	if len(c.parts) == 0 {
		return nil
	}
	var (
		sidecars []store.Object
		isV2     bool
	)
	err := p.EachFile(ctx, c.parts, func(_ int, file *logfile.File) error {
		return eachAction(file, func(a *action) error {
			a.Remove = nil
			if a.Sidecar == nil && a.CheckpointMetadata == nil {
				return cmp.Or(ctx.Err(), p.take(a, c.version))
			}
			if len(c.parts) > 1 || a.CheckpointMetadata != nil && a.CheckpointMetadata.Version != c.version {
				return errors.New("its content does not fit its name")
			}
			isV2 = isV2 || a.CheckpointMetadata != nil
			if a.Sidecar == nil {
				return nil
			}
			found, err := p.sidecar(a.Sidecar.Path, len(sidecars))
			sidecars = append(sidecars, found)
			return err
		})
	})
	switch {
	case err != nil:
		return err
	case p.protocol.action == nil || p.metadata.action == nil:
		return logfile.Damaged(c.parts[0].Path, errors.New("it lacks the table's protocol or metaData"))
	case !isV2 && strings.HasSuffix(c.parts[0].Path, ".json"):
		return logfile.Damaged(c.parts[0].Path, errors.New("it lacks its checkpointMetadata"))
	}
	return p.EachFile(ctx, sidecars, func(_ int, file *logfile.File) error {
		return eachAction(file, func(a *action) error { return cmp.Or(ctx.Err(), p.take(&action{Add: a.Add}, c.version)) })
	})
}

// sidecar finds the one that a checkpoint names after some others. It lies in the table's own folder, wherever the table was when it was named.
func (p *player) sidecar(uri string, others int) (store.Object, error) {
	name, err := logfile.Decode(uri)
	if err != nil {
		return store.Object{}, err
	}
	found, exists := p.index.sidecars[path.Base(name)]
	switch {
	case !exists:
		return found, fmt.Errorf("its sidecar %s is missing", sidecarFolder+path.Base(name))
	case others >= len(p.index.sidecars):
		return found, errors.New("it names a sidecar twice")
	}
	return found, nil
}

func (p *player) take(a *action, version int64) error {
	if err := cmp.Or(p.takeFile(a.Add, version, false), p.takeFile(a.Remove, version, true)); err != nil {
		return err
	}
	if a.Protocol != nil || a.MetaData != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.protocol.offer(a.Protocol, version)
		p.metadata.offer(a.MetaData, version)
	}
	return nil
}

func (p *player) takeFile(a *fileAction, version int64, isRemoval bool) error {
	if a == nil {
		return nil
	}
	e, err := newEntry(p.Folder, a, version, isRemoval)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.added++
	if p.added%unsortedAtOnce == 0 {
		if err := p.sorter.Flush(); err != nil {
			return err
		}
	}
	return p.sorter.Add(e)
}

func (p *player) finish(version int64) (*snapshot, error) {
	if p.protocol.action == nil || p.metadata.action == nil {
		return nil, refuse(topicInvalid, "the Delta log %s has no protocol or no metaData up to version %d. Restore its first commit, or exclude the table", p.Path, version)
	}
	entries, err := p.sorter.Finish()
	return &snapshot{version: version, protocol: p.protocol.action, metadata: p.metadata.action, entries: entries}, err
}
