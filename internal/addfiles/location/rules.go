package location

import (
	"cmp"
	"slices"
	"strings"
)

// NullWord is how DuckDB before 1.5 names the folder of a null key. It may also be a text like any other.
const NullWord = "NULL"

// MayBeNull reports whether only the file's own column can tell that the folder stands for null.
func (h HiveFolder) MayBeNull() bool { return !h.Null && h.Value == NullWord }

// FolderRules say what the key=value folders of one table mean. The plan, the modes and the audit all go by them.
type FolderRules struct {
	// Ignored is set if folders give no partition values.
	Ignored bool
	// NullValues mean null, beside Hive's own. They are compared with decoded values.
	NullValues []string
	// Keys has, in lower case, the keys that stand for a column of another name.
	Keys map[string]string
	// Placeholders, if set, give partition values even where folders are ignored.
	Placeholders Placeholders
	// IsKey, if set, decides about the folders whose names may be Base64. It takes a key in lower case.
	IsKey func(key string) bool
}

// Placeholders reads the parts of a path that a pattern captures.
type Placeholders interface {
	// In returns a slice that must not be changed.
	In(path string) []HiveFolder
}

// AreOff reports whether no path gives a partition value.
func (r FolderRules) AreOff() bool { return r.Ignored && r.Placeholders == nil }

// KeyFor returns the key that another counts as.
func (r FolderRules) KeyFor(key string) string {
	if len(r.Keys) == 0 {
		return key
	}
	return cmp.Or(r.Keys[strings.ToLower(key)], key)
}

// withCaptured puts a path's placeholders before its folders, but for those whose key a folder has.
func (r FolderRules) withCaptured(path string, folders []HiveFolder) []HiveFolder {
	if r.Placeholders == nil {
		return folders
	}
	captured := slices.DeleteFunc(slices.Clone(r.Placeholders.In(path)), func(c HiveFolder) bool {
		return slices.ContainsFunc(folders, func(h HiveFolder) bool { return strings.EqualFold(r.KeyFor(h.Key), r.KeyFor(c.Key)) })
	})
	return append(captured, folders...)
}

// Counted returns the partition values of a file, given the folders that its source counts. It may change those.
func (r FolderRules) Counted(path string, folders []HiveFolder) []HiveFolder {
	if r.Ignored {
		folders = nil
	}
	return r.interpret(r.withCaptured(path, slices.DeleteFunc(folders, r.IsPlain)))
}

// All returns every key=value folder of a path, whether it counts or not.
func (r FolderRules) All(path string) []HiveFolder {
	return r.interpret(r.withCaptured(path, slices.DeleteFunc(HiveFolders(path), r.IsPlain)))
}

func (r FolderRules) interpret(folders []HiveFolder) []HiveFolder {
	for i := range folders {
		folders[i].Key = r.KeyFor(folders[i].Key)
		folders[i].Null = folders[i].Null || slices.Contains(r.NullValues, folders[i].Value)
	}
	return folders
}

// Alike is All, in one spelling for the folders that may be those of one partition. A folder that may be Base64 may be one too.
func (r FolderRules) Alike(path string) []HiveFolder {
	r.IsKey = nil
	folders := r.All(path)
	for i, h := range folders {
		folders[i].Key = strings.ToLower(h.Key)
		if h.Null || h.MayBeNull() {
			folders[i].Value, folders[i].Null = hiveNull, true
		}
	}
	return folders
}

// MatchKey returns the position of the name that a folder's key stands for, or -1:
// the same name, or else the only one that differs from it just in letter case.
func MatchKey(key string, names []string) int {
	if i := slices.Index(names, key); i >= 0 {
		return i
	}
	alike := func(name string) bool { return strings.EqualFold(name, key) }
	i := slices.IndexFunc(names, alike)
	if slices.ContainsFunc(names[i+1:], func(name string) bool { return alike(name) && name != names[i] }) {
		return -1
	}
	return i
}

// HasKey reports whether one of some folders' keys may stand for a name.
func HasKey(keys map[string]bool, name string) bool {
	for key, has := range keys {
		if has && strings.EqualFold(key, name) {
			return true
		}
	}
	return false
}
