package route

import (
	"regexp"
	"strings"
)

var needsQuotes = regexp.MustCompile(`[^a-z0-9_]+`)

// Normalized returns a template whose placeholders go to lower case, with one _ for each run of characters that would need quotes.
func (t *Template) Normalized() *Template { return &Template{parts: t.parts, normalizes: true} }

func normalize(capture string) string {
	return needsQuotes.ReplaceAllString(strings.ToLower(capture), "_")
}

// spelling is the captures that make a normalized name, as the lake has them. It is "" where the name itself tells them.
func (t *Template) spelling(names, captures []string) string {
	if !t.normalizes {
		return ""
	}
	return t.folders(names, captures)
}

// folders is the captures that make a name.
func (t *Template) folders(names, captures []string) string {
	var used []string
	for i, name := range names {
		if t.uses(name) {
			used = append(used, captures[i])
		}
	}
	return strings.Join(used, "/")
}

// NormalizedName is the table that a path would go to under normalize_table_names, or "".
func (r *Router) NormalizedName(path string) string {
	normalizing := *r
	normalizing.template = r.template.Normalized()
	if r.tables != nil {
		return normalizing.RouteTable(ParseTableName(path)).Table
	}
	return normalizing.Route(path).Table
}
