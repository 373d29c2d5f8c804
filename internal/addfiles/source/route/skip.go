package route

import (
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Glob is one entry of exclude or remove_files.
type Glob struct {
	// typed is the glob as the user wrote it, and workDir where a relative one may start.
	typed, workDir string
	text           string
	// prefix and rest match the glob read as a location.
	prefix string
	rest   *expression
	// relative matches the path below the listed folder; nil for an absolute glob.
	relative *expression
}

// ParseGlob checks an exclusion. A relative one is tried against the path below
// the listed folder and from workDir; one without a slash also against the file's name.
func ParseGlob(text, workDir string) (*Glob, error) {
	text = strings.TrimSpace(text)
	if err := checkText(text); err != nil {
		return nil, err
	}
	typed := text
	if strings.HasSuffix(text, "/") {
		text += "**"
	}
	fixed, rest := splitFixed(text, "*?")
	prefix, err := location.Absolute(fixed, workDir)
	if err != nil {
		return nil, err
	}
	g := &Glob{typed: typed, workDir: workDir, text: text, prefix: prefix}
	if g.rest, err = compileExpression("(?s)^" + globExpr(rest) + "$"); err != nil {
		return nil, err
	}
	if location.IsAbsolute(text) {
		g.text = prefix + rest
		return g, nil
	}
	if fixed == "" {
		// Read from workDir, "**/tmp/**" would also match folders above the lake.
		g.rest = nil
	}
	start := "(?s)^"
	if deeper, anyDepth := strings.CutPrefix(text, "**/"); anyDepth || !strings.Contains(text, "/") {
		start = "(?s)^(?:.*/)?"
		text = deeper
	}
	g.relative, err = compileExpression(start + globExpr(text) + "$")
	return g, err
}

// String is the glob in its usual spelling. A relative one stays relative.
func (g *Glob) String() string { return g.text }

func (g *Glob) matches(path, below string) bool {
	if rest, ok := strings.CutPrefix(path, g.prefix); ok && g.rest != nil && g.rest.MatchString(rest) {
		return true
	}
	return g.relative != nil && g.relative.MatchString(below)
}

// isLitter reports whether a path below the listed folder is a folder
// placeholder, or is hidden as Hadoop's readers understand it.
func isLitter(below string) bool {
	if below == "" || strings.HasSuffix(below, "/") || strings.HasSuffix(below, "_$folder$") {
		return true
	}
	for {
		name, rest, isFolder := strings.Cut(below, "/")
		if name != "" && (name[0] == '_' || name[0] == '.') && (!isFolder || !strings.Contains(name, "=")) {
			return true
		}
		if !isFolder {
			return false
		}
		below = rest
	}
}
