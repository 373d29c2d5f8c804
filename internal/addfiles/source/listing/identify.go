package listing

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// A table may have stored a listed file under another path: with another scheme, by way of a symbolic
// link, or relative to some folder. So each stored path and each listed file gets the names that it
// may go by, and the two are joined by name. The first byte of a name says what kind it is.
const (
	byPath   = "p"
	byTarget = "t"
	// byEnd is a file's size and the last segments of its path. PyIceberg stores a relative path as it was
	// given, and the table does not say where that starts.
	byEnd = "e"
	// bySize is all that is left to go by where a stored path cannot be examined, and so may be a link to any file.
	bySize = "s"
)

// name ties a key to a path. Of the names of one stored path, the lowest rank that is found counts.
type name struct {
	key, path string
	rank      int64
	ambiguous bool
}

func (n *name) Key() string { return n.key }

func (n *name) Transcode(c *spill.Coder) {
	spill.Text(c, &n.key)
	spill.Text(c, &n.path)
	c.Int(&n.rank)
	c.Bool(&n.ambiguous)
}

// lastRank is that of a name by size, which proves nothing.
const lastRank = 100

var ambiguousPath = finding.New(finding.TableRefused, "it has a file under a relative path that could mean several files of the lake; "+
	"run Terraform in the folder where that file was added, or register the lake into a new table")

// Identify traces the stored paths that are listed files after all. unlisted accounts for any other, as the lake spells it.
func (l Lake) Identify(ctx context.Context, space *spill.Space, query source.Query, unlisted func(path string) source.Trace) (traces source.Traces, err error) {
	if query.Stored.Len() == 0 {
		return traces, nil
	}
	n := &namer{ctx: ctx, lake: l, like: l.Router.Prefix(), depths: map[int]bool{}}
	if n.like == "" && query.Table.Files.Len() > 0 {
		first, err := query.Table.Files.At(0)
		if err != nil {
			return traces, err
		}
		n.like = first.Path
	}
	matches, err := n.match(space, query)
	if err != nil {
		return traces, err
	}
	traces.Files, err = spill.Write(space, func(add func(source.Trace) error) error {
		return spill.Join(query.Stored, matches, func(stored *source.Stored, matches []name) error {
			if len(matches) > 0 && bestOf(matches).rank == lastRank {
				traces.Refusal = cmp.Or(traces.Refusal, finding.New(finding.TableRefused, "it has the file %s, which cannot be examined, and so may be a link "+
					"to %s, which has its size; give the provider access to that path, and plan again", stored.Path, bestOf(matches).path))
				matches = nil
			}
			if len(matches) == 0 {
				trace := unlisted(location.Respell(stored.Path, n.like))
				trace.Stored = *stored
				return add(trace)
			}
			best := bestOf(matches)
			if best.ambiguous {
				traces.Refusal = ambiguousPath
			}
			return add(source.Trace{Stored: *stored, Whereabouts: source.Listed, File: source.File{Path: best.path}})
		})
	})
	return traces, err
}

func bestOf(matches []name) name {
	best := matches[0]
	for _, m := range matches {
		if m.rank < best.rank {
			best = m
		}
	}
	return best
}

// namer names stored paths, and then gives listed files the kinds of name that were asked for.
type namer struct {
	ctx  context.Context //nolint:containedctx // It lives for one call.
	lake Lake
	// like is a location that shows how this lake's paths are spelled.
	like string

	anyByPath, anyBySize bool
	// depths are the numbers of segments in the relative paths.
	depths map[int]bool
}

// match returns, by stored path, the listed files that share a name with it.
func (n *namer) match(space *spill.Space, query source.Query) (matches spill.Run[name], err error) {
	asked, err := spill.Sort(space, func(add func(name) error) error {
		return query.Stored.Each(func(stored *source.Stored) error {
			return cmp.Or(addNames(add, stored.Path, n.ofStored(stored)), n.ctx.Err())
		})
	})
	if err != nil || asked.Len() == 0 {
		return matches, err
	}
	listed, err := spill.Sort(space, func(add func(name) error) error {
		return query.Table.Files.Each(func(f *source.File) error { return addNames(add, f.Path, n.ofListed(f)) })
	})
	if err != nil {
		return matches, err
	}
	return spill.Sort(space, func(add func(name) error) error {
		return spill.Join(asked, listed, func(stored *name, files []name) error {
			if len(files) == 0 {
				return nil
			}
			return add(name{key: stored.path, path: files[0].path, rank: stored.rank, ambiguous: len(files) > 1 && strings.HasPrefix(stored.key, byEnd)})
		})
	})
}

func addNames(add func(name) error, path string, keys []string) error {
	for rank, key := range keys {
		if strings.HasPrefix(key, bySize) {
			rank = lastRank
		}
		if err := add(name{key: key, path: path, rank: int64(rank)}); err != nil {
			return err
		}
	}
	return nil
}

// ofStored returns the names of a stored path, the surest first.
func (n *namer) ofStored(stored *source.Stored) (keys []string) {
	if location.IsRelative(stored.Path) {
		if here, err := filepath.Abs(stored.Path); err == nil {
			keys = n.ofPath(filepath.ToSlash(here), stored)
		}
		end := path.Clean("/" + stored.Path)
		n.depths[strings.Count(end, "/")] = true
		keys = append(keys, endKey(stored.Size, end))
	}
	return append(keys, n.ofPath(location.Respell(stored.Path, n.like), stored)...)
}

// ofPath returns the names of an absolute path that a stored one may mean. That the stored one itself is not listed is known already.
func (n *namer) ofPath(absolute string, stored *source.Stored) (keys []string) {
	if absolute != stored.Path {
		keys = append(keys, byPath+absolute)
	}
	target, err := n.resolve(absolute)
	if target != "" && target != absolute {
		keys = append(keys, byPath+target)
	}
	n.anyByPath = n.anyByPath || len(keys) > 0
	switch {
	case target != "":
		keys = append(keys, byTarget+target)
	case err != nil && !errors.Is(err, store.ErrNotFound):
		n.anyBySize = true
		keys = append(keys, sizeKey(stored.Size))
	}
	return keys
}

// resolve returns a local file's own path, and "" for an object.
func (n *namer) resolve(absolute string) (string, error) {
	if !location.IsLocal(absolute) {
		return "", nil
	}
	disk, err := n.lake.Stores.For(n.ctx, absolute)
	if err != nil {
		return "", err
	}
	target, err := disk.Resolve(absolute)
	if err != nil {
		return "", err
	}
	return target, nil
}

func (n *namer) ofListed(f *source.File) (keys []string) {
	if n.anyByPath {
		keys = append(keys, byPath+f.Path)
	}
	if f.Target != "" {
		keys = append(keys, byTarget+f.Target)
	}
	if n.anyBySize {
		keys = append(keys, sizeKey(f.Size))
	}
	for depth, start := 1, len(f.Path); len(n.depths) > 0; depth++ {
		start = strings.LastIndexByte(f.Path[:start], '/')
		if start < 0 {
			break
		}
		if n.depths[depth] {
			keys = append(keys, endKey(f.Size, f.Path[start:]))
		}
	}
	return keys
}

func sizeKey(size int64) string { return bySize + strconv.FormatInt(size, 10) }

func endKey(size int64, end string) string { return byEnd + strconv.FormatInt(size, 10) + end }
