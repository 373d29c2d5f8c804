package follow

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// owner is this source's place in a table's record.
type owner struct {
	// Source is the table's entry for it if isKnown, and else that of its first commit.
	history.Source
	isKnown bool
	// arguments is today's value of Source.Arguments.
	arguments uint64
	// rival is the tag of a list of files that may be this one before its state was lost, or 0.
	rival history.Tag
}

// identify goes by the resource's id, then by its arguments, and for a resource without state by the files that it names.
func identify(in *Input, record history.Record) (o owner, err error) {
	o.arguments, err = argumentsOf(in)
	if err != nil {
		return o, err
	}
	for _, matches := range []func(history.Source) bool{
		func(s history.Source) bool { return s.Owner == in.Identity.ID },
		func(s history.Source) bool { return slices.Contains(in.Identity.Predecessors, s.Owner) },
		func(s history.Source) bool { return s.Pattern == in.Scope.Pattern && s.Arguments == o.arguments },
	} {
		if i := slices.IndexFunc(record.Sources, matches); i >= 0 {
			o.Source, o.isKnown = record.Sources[i], true
			return o, nil
		}
	}
	for _, s := range slices.Backward(record.Sources) {
		if s.Pattern != in.Scope.Pattern {
			continue
		}
		shared, err := filesWithTag(in.Diff, s.Tag)
		if err != nil {
			return o, err
		}
		lacking, err := unlistedWithTag(in.Diff, s.Tag)
		switch {
		case err != nil:
			return o, err
		case shared == 0:
		// Of two lists, one that has nothing of its own would be pointless.
		case in.Identity.IsNewTo(in.Source.Name) && (!in.Scope.Named || shared == in.Diff.Files.Len() || lacking == 0):
			o.Source, o.isKnown = s, true
			return o, nil
		case in.Scope.Named:
			o.rival = s.Tag
		}
	}
	o.Source = history.Source{Tag: history.Tag(xxh3.HashString(in.Identity.ID)), Pattern: in.Scope.Pattern}
	for o.Tag == 0 || record.Index(o.Tag) >= 0 {
		o.Tag++
	}
	return o, nil
}

func argumentsOf(in *Input) (uint64, error) {
	sum := in.Scope.Exclude
	if !in.Scope.Named {
		return sum, nil
	}
	err := in.Diff.Files.Each(func(f *diff.File) error {
		sum += xxh3.HashString(f.Path)
		return nil
	})
	return sum, err
}

// filesWithTag counts the files that the source lists and that commits with a tag added.
func filesWithTag(d diff.Diff, tag history.Tag) (n int, err error) {
	hasTag := func(e diff.Entry) bool { return history.TagOf(e.AddedBy) == tag }
	retired := d.Retired.Lookup()
	err = spill.Join(d.Files, d.Live, func(f *diff.File, live []diff.Entry) error {
		earlier, err := retired.Find(f.Path)
		if f.IsKnown() && (slices.ContainsFunc(live, hasTag) || slices.ContainsFunc(earlier, hasTag)) {
			n++
		}
		return err
	})
	return n, err
}

// unlistedWithTag counts the entries that commits with a tag added, that we did not take out, and whose files the source does not list.
func unlistedWithTag(d diff.Diff, tag history.Tag) (n int, err error) {
	count := func(e *diff.Entry, listed []diff.File) error {
		if len(listed) == 0 && history.TagOf(e.AddedBy) == tag && !e.IsWithdrawn() {
			n++
		}
		return nil
	}
	err = cmp.Or(spill.Join(d.Live, d.Files, count), spill.Join(d.Retired, d.Files, count))
	return n, err
}
