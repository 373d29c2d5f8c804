package property

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Ignored says, in the order of their names, which properties have no effect on a type of catalog and its storage.
// It never quotes a value.
func Ignored(properties map[string]string, catalogType string) []string {
	return ignored("properties", properties, []Use{Storage, Writing, AnyCatalog, Use(catalogType)})
}

// IgnoredForLake is Ignored for the properties of the source alone.
func IgnoredForLake(properties map[string]string) []string {
	return ignored("lake_properties", properties, []Use{Storage})
}

func ignored(argument string, properties map[string]string, uses []Use) (sentences []string) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if why := whyIgnored(name, properties, uses); why != "" {
			sentences = append(sentences, fmt.Sprintf("%q in %s has no effect: %s.", withoutValue(name), argument, why))
		}
	}
	return sentences
}

// withoutValue is for a line such as key=value that was pasted as a name.
func withoutValue(name string) string {
	if at := strings.IndexAny(name, "=:"); at >= 0 {
		return name[:at+1] + "..."
	}
	return name
}

func whyIgnored(name string, properties map[string]string, uses []Use) string {
	// Several types of catalog may have one name.
	at := slices.IndexFunc(Known, func(g Group) bool { return g.has(name) && slices.Contains(uses, g.Use) })
	if at < 0 && slices.ContainsFunc(Known, func(g Group) bool { return g.ReachesSource && g.has(name) && g.hasItsNeeds(properties) }) {
		// Which resources have a metastore is not known when the provider is configured.
		return whyValueIsIgnored(name, properties, uses)
	}
	if at < 0 {
		at = slices.IndexFunc(Known, func(g Group) bool { return g.has(name) })
	}
	if at < 0 {
		if why := unhonoured[name]; why != "" {
			return why
		}
		return fmt.Sprintf("the provider does not know it; the nearest name that it knows is %q", nearest(name, uses))
	}
	switch g := Known[at]; {
	case slices.Contains(uses, g.Use):
		if !g.hasItsNeeds(properties) {
			return "it needs " + strings.Join(g.Needs, " or ")
		}
		return whyValueIsIgnored(name, properties, uses)
	case g.Use == Writing:
		return "nothing is written to the lake; move it to properties"
	case !slices.Contains(uses, AnyCatalog):
		return "it is about the catalog; move it to properties"
	default:
		return fmt.Sprintf("only a catalog of type %q uses it", g.Use)
	}
}

// whyValueIsIgnored is for a name that has a use here.
func whyValueIsIgnored(name string, properties map[string]string, uses []Use) string {
	_, notBool := strconv.ParseBool(properties[name])
	encryption := strings.ToLower(properties["s3.sse.type"])
	switch {
	case slices.Contains(switches, name) && notBool != nil:
		return "its value is neither true nor false"
	case !strings.HasPrefix(name, "s3.sse.") || encryption == "custom":
	case !slices.Contains(uses, Writing):
		return "only the type custom bears on reading, and nothing is written to the lake; move it to properties"
	case name == "s3.sse.md5", name == "s3.sse.key" && encryption == "none":
		return "s3.sse.type does not use it"
	}
	return ""
}

func (g Group) hasItsNeeds(properties map[string]string) bool {
	return g.Needs == nil || slices.ContainsFunc(g.Needs, func(needed string) bool { return properties[needed] != "" })
}

func (g Group) has(name string) bool {
	return slices.ContainsFunc(g.Names, func(known string) bool {
		prefix, _, isOpen := strings.Cut(known, "<")
		return known == name || isOpen && len(name) > len(prefix) && strings.HasPrefix(name, prefix)
	})
}

// nearest returns the known name, of those with a use here, that takes the fewest edits. Case and the kind of separator count for nothing.
func nearest(name string, uses []Use) (best string) {
	plain := strings.NewReplacer("_", ".", "-", ".")
	name = plain.Replace(strings.ToLower(name))
	fewest := -1
	for _, g := range Known {
		if !slices.Contains(uses, g.Use) {
			continue
		}
		for _, known := range g.Names {
			stem, _, isOpen := strings.Cut(plain.Replace(strings.ToLower(known)), "<")
			typed := name
			if isOpen {
				typed = firstParts(name, strings.Count(stem, "."))
			}
			edits := distance(typed, stem)
			// A name that only lacks its prefix, or has Spark's before it, is as near as a slip of one letter.
			if strings.HasSuffix(stem, "."+name) || strings.HasSuffix(name, "."+stem) && strings.Contains(stem, ".") {
				edits = min(edits, 1)
			}
			if fewest < 0 || edits < fewest {
				best, fewest = known, edits
			}
		}
	}
	return best
}

// firstParts cuts a name after its nth dot, if it has one.
func firstParts(name string, n int) string {
	parts := strings.SplitAfter(name, ".")
	return strings.Join(parts[:min(n, len(parts))], "")
}

// distance is Levenshtein's.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
