package metastore

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// place is where a path lies in a table.
type place struct {
	// folder is that of the partition which holds the path at some depth, or "" if none does.
	folder string
	part
	// refusal is set if the folder's name gives a value that cannot be used.
	refusal *finding.Finding
}

// placeOf takes the folder of a file.
func (l *layout) placeOf(folder string) place {
	if l.byFolders {
		return l.placeByName(folder)
	}
	for ; folder != ""; folder = location.Parent(folder) {
		if p, found := l.parts[folder]; found {
			return place{folder: folder, part: p}
		}
	}
	return place{}
}

func (l *layout) placeByName(folder string) place {
	keys := l.declared.Partitioning
	below, inside := strings.CutPrefix(folder, l.root)
	levels := strings.SplitAfterN(below, "/", len(keys)+1)
	if !inside || len(levels) <= len(keys) {
		return place{}
	}
	own := strings.Join(levels[:len(keys)], "")
	var texts []string
	matches := slices.EqualFunc(location.HiveFolders(own), keys, func(h location.HiveFolder, key string) bool {
		texts = append(texts, h.Value)
		return strings.EqualFold(h.Key, key)
	})
	if !matches {
		return place{}
	}
	values, refusal := l.pack(texts)
	return place{folder: l.root + own, part: part{name: strings.TrimSuffix(own, "/"), values: values}, refusal: refusal}
}

// fate is what becomes of a path.
type fate uint8

const (
	data fate = iota
	// passedOver is a path that is hidden or excluded.
	passedOver
	// stray is a path in no partition's folder, and inSubfolder one that is not directly in it.
	stray
	inSubfolder
)

// ownSubfolders are those in which Hive itself writes the branches of a UNION ALL.
var ownSubfolders = regexp.MustCompile(`^(HIVE_UNION_SUBDIR_\d+/)*$`)

// fateOf also returns where relative entries of exclude apply.
func (l *layout) fateOf(path string, at place) (_ fate, below string) {
	if at.folder == "" && !l.isInRoot(path) {
		return stray, ""
	}
	below = l.below(path, at.folder, at.name)
	rest := path[len(cmp.Or(at.folder, l.root)):]
	switch {
	case route.IsHidden(rest), l.excludes(path, below):
		return passedOver, below
	case at.folder == "":
		return stray, below
	case strings.Contains(rest, "/") && !ownSubfolders.MatchString(location.Folder(rest)):
		return inSubfolder, below
	}
	return data, below
}

// fateOfFile also knows the location that is one file, and no folder.
func (l *layout) fateOfFile(path string, at place) (fate, place, string) {
	if at.folder == "" {
		if p, isLocation := l.parts[path+"/"]; isLocation {
			name := path[len(location.Folder(path)):]
			if l.excludes(path, name) {
				return passedOver, at, name
			}
			return data, place{folder: path + "/", part: p}, name
		}
	}
	fate, below := l.fateOf(path, at)
	return fate, at, below
}

// describe lets an origin answer for paths that were not listed. empty has the hashes of the files without bytes.
func (l *layout) describe(origin *source.Origin, empty map[uint64]bool) {
	unfiltered := *l
	unfiltered.excludes = func(string, string) bool { return false }
	find := func(in *layout, path string) (place, bool) {
		path = location.Respell(path, l.root)
		fate, at, _ := in.fateOfFile(path, in.placeOf(location.Folder(path)))
		return at, fate == data && route.Unfit(path) == nil && !empty[xxh3.HashString(path)]
	}
	isDataIn := func(in *layout) func(string) bool {
		return func(path string) bool {
			_, isData := find(in, path)
			return isData
		}
	}
	origin.Root, origin.Declared, origin.Claims, origin.Covers = l.root, l.declared, isDataIn(l), isDataIn(&unfiltered)
	origin.PartitionOf = func(path string) source.Partition {
		at, _ := find(l, path)
		return at.values
	}
}
