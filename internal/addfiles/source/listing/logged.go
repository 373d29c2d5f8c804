package listing

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

const topicMixed = "A table with a log would be mixed with other files"

var logIsGone = finding.New(finding.TableRefused, "the plan read it by its log, which is no longer there. Plan again").About("A table's log no longer has the planned version")

func (w *walk) isPinned(t *table) bool { return w.tables.selection.Pinned[t.name] != "" }

// readLog gives a table the files that a log names, and sends it unless something is already known to stand against that.
func (w *walk) readLog(ctx context.Context, log source.Log, root, sample, name string) error {
	selection := w.tables.selection
	query := source.LogQuery{Root: root, Pinned: selection.Pinned[name], AsOf: selection.AsOf}
	if w.ZoneOf != nil {
		query.Zone = w.ZoneOf(name)
	}
	space := w.Space.Child()
	value, err := log.Read(ctx, space, query)
	value.Name, value.Origin.Route = name, sample
	if err == nil {
		w.Listed(value.Files.Len())
		err = w.routeLogged(space, &value)
	}
	if errors.As(err, new(*spill.Error)) {
		value = source.Table{Name: name, Origin: value.Origin, Err: err}
	} else if err != nil {
		return err
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	t := w.tables.named(name)
	w.tables.matched = true
	t.logged = append(t.logged, value)
	t.current = len(t.logged) == 1 && !value.Edition().IsLate && w.claimAbove(value) == nil
	if t.current {
		w.send(value)
	}
	return nil
}

// routeLogged takes the excluded files out of a table, and refuses it if the pattern leaves out any other. A file outside
// its folder, as a shallow clone has, is the table's wherever the pattern would send it.
func (w *walk) routeLogged(space *spill.Space, t *source.Table) error {
	sequence, excluded := w.Router.Sequence(), 0
	stray, err := t.Files.Find(func(f *source.File) bool {
		to := sequence.RouteLogged(f.Path)
		if to.Skip {
			excluded++
		}
		if w.tables.selection.Only == nil {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.tables.misses.See(f.Path, to.Skip)
		}
		return !to.Skip && to.Table != t.Name && strings.HasPrefix(f.Path, t.Origin.Root)
	})
	if stray != nil {
		t.Refusal = finding.New(finding.TableRefused, "path_pattern takes only a part of %s: its log also has %s. End the pattern in /** at the table's folder, "+
			"and leave files out with exclude", t.Origin.Name, stray.Path).About("path_pattern takes only a part of a table with a log")
		return nil
	}
	if err != nil || excluded == 0 {
		return err
	}
	all := t.Files
	t.Origin.Skipped += excluded
	t.Files, err = spill.Write(space, func(add func(source.File) error) error {
		return all.Each(func(f *source.File) error {
			if sequence.RouteLogged(f.Path).Skip {
				return nil
			}
			return add(*f)
		})
	})
	return err
}

// claimAbove refuses a table with a log that itself lies in the folder of another table.
func (w *walk) claimAbove(t source.Table) *finding.Finding {
	return cmp.Or(w.logs.unknown, w.logs.claimOnFolder(t.Name, location.Parent(t.Origin.Root)))
}

// finishLogged sends a table with a log that had to wait, and again if anything else has turned out to go to it.
func (w *walk) finishLogged(t *table) error {
	slices.SortFunc(t.logged, func(a, b source.Table) int { return cmp.Compare(a.Origin.Root, b.Origin.Root) })
	value, sent := t.logged[0], t.current
	listed := w.tables.value(t)
	plain, err := listed.Files.Find(func(f *source.File) bool { return !strings.HasPrefix(f.Path, value.Origin.Root) })
	if err != nil {
		return err
	}
	refusal := cmp.Or(w.claimAbove(value), listed.Refusal)
	switch {
	case len(t.logged) > 1:
		refusal = finding.New(finding.TableRefused, "path_pattern gives it both %s and %s, and a table can follow only one log. "+
			"Give each a table of its own, with a placeholder for the folder in which they differ", value.Origin.Name, t.logged[1].Origin.Name).About(topicMixed)
	case plain != nil:
		refusal = finding.New(finding.TableRefused, "path_pattern gives it both %s and files outside that folder, such as %s. "+
			"Exclude those, or give them a table of their own", value.Origin.Name, plain.Path).About(topicMixed)
	}
	switch {
	case refusal != nil:
		value.Refusal = refusal
	case listed.Err != nil:
		value = source.Table{Name: t.name, Origin: value.Origin, Err: listed.Err}
	case value.Edition().IsLate:
		w.tables.leftovers.Late++
		if selection := w.tables.selection; selection.Only == nil && !slices.Contains(selection.Remembered, t.name) {
			return nil
		}
	case sent:
		return nil
	}
	w.send(value)
	return nil
}

// traceLogged goes by the log alone: a file that it has removed stays in storage until VACUUM.
func (s Folders) traceLogged(ctx context.Context, space *spill.Space, query source.Query) (source.Traces, error) {
	sequence := s.Router.Sequence()
	return s.Identify(ctx, space, query, func(path string) source.Trace {
		trace := source.Trace{File: source.File{Path: path}}
		below, inside := strings.CutPrefix(path, query.Table.Origin.Root)
		if !inside || sequence.RouteLogged(path).Table != query.Table.Name {
			return trace
		}
		trace.Whereabouts = source.Absent
		if query.Table.Declared() == nil {
			trace.File.Partition = source.NewPartition(location.HiveFolders(below))
		}
		return trace
	})
}
