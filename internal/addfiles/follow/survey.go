package follow

import (
	"cmp"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// survey is one pass over a table's files and entries.
type survey struct {
	*provenance
	// items are all entries but the ordinary ones: live, this source's, and named by it as they are.
	items spill.Run[item]
	notes spill.Run[Note]

	tableRows int64
	// live and held are the files of each tag that are live, and that engines retired and a retained snapshot still has.
	// This source's include those that it claims, except that the ones which came after its last commit are recent.
	live, held map[history.Tag]history.Digest
	recent     history.Digest
	// unheld are the files of this source that the oldest snapshot retired, and present those of them that the source still has.
	unheld, present history.Digest
	// unheldDiffers is set if the source has another file at the path of one of them, and unheldIsUnread if it has one there that could not be examined.
	unheldDiffers, unheldIsUnread bool
	// forgotten are those that only an older DELETED entry names.
	forgotten history.Digest
	// old are the source's files that may have been retired in expired commits. oldUnwanted are such files that remove_files has.
	old, oldUnwanted history.Digest
	// rewritten counts the files that would be old, but for isRewritten. stillDiffers is set if an old file is that of history.Source.Differs.
	rewritten    int
	stillDiffers bool
	// twin is another source with the same pattern that gave a file which this one lists, and so may be this one, or 0.
	twin history.Tag
	// versions are those of the files that agree with their entries, and newest is their latest modification time.
	versions history.Digest
	newest   int64
	// unwanted counts the files that remove_files has.
	unwanted int
	// isAmongOrphans is set if this source's files lie in the table's location, where orphan clean-up deletes those that no snapshot has.
	// That is asked of its retired files and of the first, after which hasOwn is set.
	isAmongOrphans, hasOwn bool
	// hasClaimed is set if an entry that says who added it is this source's.
	hasClaimed bool
}

// Ask surveys a table.
func Ask(space *spill.Space, in Input) (q Questions, err error) {
	var (
		lineage    history.Lineage
		unreadable error
	)
	if in.Metadata != nil {
		lineage, unreadable = history.LineageOf(in.Metadata)
	}
	if unreadable != nil {
		// The plan refuses such a table, so it is only described.
		in.Mode, in.Repartitions = Append, false
	}
	p, err := newProvenance(&in, lineage)
	if err == nil {
		// Two sources would each give the table their own partitioning in turn.
		in.Repartitions = in.Repartitions && (in.Mode == Overwrite || !p.isShared())
		q.survey, err = p.survey(space, spill.Run[Note]{})
	}
	if err != nil || unreadable != nil {
		return q, err
	}
	q.Unlisted, err = q.survey.unlisted(space)
	if err == nil {
		q.Suspects.Entries, q.Suspects.Footers, err = q.survey.suspects(space)
	}
	if err == nil {
		q.lookalikes, err = q.survey.lookalikes(space)
	}
	if err == nil {
		q.Copies, err = copyQuestion(space, q.lookalikes)
	}
	return q, err
}

func (p *provenance) survey(space *spill.Space, notes spill.Run[Note]) (s *survey, err error) {
	s = &survey{provenance: p, notes: notes, live: map[history.Tag]history.Digest{}, held: map[history.Tag]history.Digest{}}
	d := p.in.Diff
	if p.in.Metadata == nil && p.in.Scope.Removes == nil {
		return s, nil
	}
	s.items, err = spill.Sort(space, func(add func(item) error) error {
		var ordinary history.Digest
		isLookedUp := func(f *diff.File) bool {
			if !s.isPlainlyOrdinary(f) {
				return true
			}
			ordinary = ordinary.Plus(digestOf(&f.File, f.RegisteredRows))
			s.versions, s.newest = s.versions.Plus(versionOf(&f.File)), max(s.newest, f.ModTime)
			return false
		}
		err := s.eachFileIf(isLookedUp, func(f *diff.File, live, retired []diff.Entry, note Note) error {
			return s.takeListed(f, live, retired, note, add)
		})
		s.live[s.owner.Tag], s.tableRows = s.live[s.owner.Tag].Plus(ordinary), s.tableRows+ordinary.Rows
		if err != nil || d.Unmatched == 0 {
			return err
		}
		return cmp.Or(s.takeUnlisted(d.Live, true, add), s.takeUnlisted(d.Retired, false, add))
	})
	return s, err
}

func (s *survey) takeListed(f *diff.File, live, retired []diff.Entry, note Note, add func(item) error) error {
	unwanted := s.in.isUnwanted(f.Path)
	if unwanted {
		s.unwanted++
	}
	switch {
	case !s.isOld(f, retired), note.IsBlank:
	case s.isRewritten(f, note):
		s.rewritten++
	case unwanted:
		s.oldUnwanted = s.oldUnwanted.Plus(digestOf(&f.File, 0))
	default:
		s.old = s.old.Plus(digestOf(&f.File, 0))
	}
	s.stillDiffers = s.stillDiffers || s.onceDiffered(f) && s.isOld(f, retired)
	if agreesInSize(f) {
		s.versions, s.newest = s.versions.Plus(versionOf(&f.File)), max(s.newest, f.ModTime)
	}
	take := func(it item) error {
		it.standing, it.twice = standingOf(f, &it, note), it.live && len(live) > 1
		// Nothing says who wrote it, but a missing file that the pattern covers has no rows to protect.
		if it.live && it.origin == expired && it.standing == gone {
			it.origin = fromLake
		}
		return s.take(&it, add)
	}
	for i := range live {
		if err := take(s.itemOf(&live[i], true, true)); err != nil {
			return err
		}
	}
	for i := range retired {
		// An entry that we replaced without a trace has no bearing on the live one.
		if e := &retired[i]; len(live) == 0 || !e.IsWithdrawn() || e.Marked {
			if err := take(s.itemOf(e, false, true)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *survey) takeUnlisted(entries spill.Run[diff.Entry], live bool, add func(item) error) error {
	return spill.Join(entries, s.in.Diff.Files, func(e *diff.Entry, listed []diff.File) error {
		if len(listed) > 0 || !live && e.IsWithdrawn() {
			return nil
		}
		it := s.itemOf(e, live, false)
		switch path, table := e.Key(), s.in.Source; {
		case !it.isLakeFile() || !s.in.isRouted(path):
			it.standing = unnamed
		case live || table.Folder != "" && !location.Within(table.Folder, path):
			it.standing = unexamined
		case table.Complete:
			it.standing = gone
		default:
			it.standing = unseen
		}
		return s.take(&it, add)
	})
}

// take adds an entry to the sums, and keeps it unless it is ordinary.
func (s *survey) take(it *item, add func(item) error) error {
	if it.live && !it.IsDeleteFile {
		s.tableRows += it.Rows
	}
	tag := it.tag
	if tag != 0 && !it.own && it.listed && !it.IsWithdrawn() && s.record.Sources[s.record.Index(tag)].Pattern == s.in.Scope.Pattern {
		s.twin = tag
	}
	if it.own {
		tag, s.hasClaimed = s.owner.Tag, s.hasClaimed || it.AddedBy != 0
		if !it.live || !s.hasOwn {
			s.hasOwn = true
			s.isAmongOrphans = s.isAmongOrphans || location.Within(s.in.Metadata.Location(), it.Key())
		}
	}
	switch {
	case tag == 0, !it.live && it.IsWithdrawn():
	case it.recent && (it.live || it.Held):
		s.recent = s.recent.Plus(it.digest())
	case it.live:
		s.live[tag] = s.live[tag].Plus(it.digest())
	case it.Held:
		s.held[tag] = s.held[tag].Plus(it.digest())
	case it.Fate == history.Forgotten:
		s.forgotten = s.forgotten.Plus(it.digest())
	default:
		s.unheld = s.unheld.Plus(it.digest())
		if it.standing == named {
			s.present = s.present.Plus(it.digest())
		}
		s.unheldDiffers = s.unheldDiffers || it.standing == changed
		s.unheldIsUnread = s.unheldIsUnread || it.standing == unexamined && it.listed
	}
	if it.live && it.own && it.standing == named && !it.unwanted && !it.twice && !it.Vector.IsRetired && !s.in.addsAgain() {
		return nil
	}
	return add(*it)
}

// unlisted returns the files whose absence would matter, and that only storage can confirm.
func (s *survey) unlisted(space *spill.Space) (spill.Run[source.Stored], error) {
	stored := spill.NewDistinctSorter[source.Stored](space)
	err := s.items.Each(func(it *item) error {
		hasRowsInTable := it.live || it.Held && it.isInEngineFiles()
		if !it.isLakeFile() || it.standing != unnamed || !hasRowsInTable {
			return nil
		}
		return stored.Add(source.Stored{Path: it.Key(), Size: it.Size, Live: it.live})
	})
	if err != nil {
		return spill.Run[source.Stored]{}, err
	}
	return stored.Finish()
}
