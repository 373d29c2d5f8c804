package route

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// MaxPatternLength is the most bytes in a pattern, a template or a glob.
const MaxPatternLength = 4096

var captureName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// Pattern selects files by path and captures parts of it.
type Pattern struct {
	// Prefix is the absolute folder that a listing must cover.
	Prefix string
	// rest is what follows it, as it was written.
	rest  string
	names []string
	// whole matches what follows Prefix.
	whole *expression
	// head matches the part of that up to the last placeholder's folder.
	head *regexp.Regexp
	// capturesSpellFolder is set if the last placeholder is in a folder's name, and that folder's path has no wildcard.
	capturesSpellFolder bool
	// byFolder is set if only a path's folder decides how it matches, as when the pattern ends in "/**".
	byFolder bool
}

// ParsePattern checks a path pattern. A relative one is taken from workDir.
func ParsePattern(text, workDir string) (*Pattern, error) {
	text = strings.TrimSpace(text)
	if err := checkText(text); err != nil {
		return nil, err
	}
	if strings.HasSuffix(text, "/") {
		return nil, fmt.Errorf("it ends in a slash, so it names a folder and no file; write %q", text+"**")
	}
	fixed, rest := splitFixed(text, "*?{}")
	if strings.HasSuffix(fixed, "://") && !strings.HasPrefix(strings.ToLower(fixed), "file:") {
		return nil, errors.New("the bucket must be spelled out and followed by a slash, as in s3://bucket/{table}/**")
	}
	prefix, err := location.Absolute(fixed, workDir)
	if err != nil {
		return nil, err
	}
	p := &Pattern{Prefix: prefix, rest: rest}
	return p, p.compile(rest)
}

// String is the pattern with its absolute prefix.
func (p *Pattern) String() string { return p.Prefix + p.rest }

func checkText(text string) error {
	switch {
	case text == "":
		return errors.New("it is empty")
	case len(text) > MaxPatternLength:
		return fmt.Errorf("it has %d bytes, and the limit is %d", len(text), MaxPatternLength)
	case !utf8.ValidString(text):
		return errors.New("it is not valid UTF-8")
	}
	return nil
}

// splitFixed cuts text after the last slash before its first special character.
func splitFixed(text, special string) (fixed, rest string) {
	end := strings.IndexAny(text, special)
	if end < 0 {
		end = len(text)
	}
	fixed = location.Folder(text[:end])
	return fixed, text[len(fixed):]
}

func (p *Pattern) compile(rest string) error {
	parts, err := splitPlaceholders(rest)
	if err != nil {
		return err
	}
	expr := "(?s)^"
	for i := 0; i+1 < len(parts); i += 2 {
		name := parts[i+1]
		if strings.Contains(parts[i], "**") {
			return fmt.Errorf("** stands before {%s}, so it is unclear which folder is meant; write one */ for each level instead", name)
		}
		if slices.Contains(p.names, name) {
			return fmt.Errorf("{%s} is used twice; give each placeholder its own name", name)
		}
		p.names = append(p.names, name)
		expr += globExpr(parts[i]) + "([^/]+)"
	}
	tail := parts[len(parts)-1]
	if p.whole, err = compileExpression(expr + globExpr(tail) + "$"); err != nil {
		return err
	}
	p.byFolder = tail == "/**" || rest == "**"
	if len(p.names) > 0 {
		// The last placeholder's folder ends at the next slash, or wherever a ** reaches one.
		segment, _, slash := strings.Cut(tail, "/")
		folder := rest[:len(rest)-len(tail)] + segment
		p.capturesSpellFolder = slash && !strings.ContainsAny(folder, "*?")
		before, _, anyDepth := strings.Cut(segment, "**")
		if anyDepth {
			before += "*"
		}
		if slash || anyDepth {
			p.head, err = regexp.Compile(expr + globExpr(before) + "/")
		}
	}
	return err
}

// splitPlaceholders returns literal, name, literal, name ... literal.
func splitPlaceholders(text string) ([]string, error) {
	var parts []string
	for {
		literal, after, opened := strings.Cut(text, "{")
		name, rest, closed := strings.Cut(after, "}")
		switch {
		case strings.Contains(literal, "}"), opened && !closed, strings.Contains(name, "{"):
			return nil, errors.New("its braces are unbalanced; write a placeholder as {name}")
		case !opened:
			return append(parts, literal), nil
		case strings.Contains(name, ","):
			return nil, fmt.Errorf("%q has a bad name, and braces offer no alternatives; write * and leave files out with exclude", "{"+name+"}")
		case !captureName.MatchString(name):
			return nil, fmt.Errorf("%q has a bad name; a placeholder's name consists of letters, digits, _ and -", "{"+name+"}")
		}
		parts = append(parts, literal, name)
		text = rest
	}
}

var wildcards = strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\\`, `\\`)

func globExpr(glob string) string {
	return wildcards.Replace(regexp.QuoteMeta(strings.ReplaceAll(glob, "**/*", "**")))
}

// match returns the captures, and the offset in location from which folders may be Hive folders.
func (p *Pattern) match(expr *regexp.Regexp, path string) (captures []string, hiveFrom int, ok bool) {
	below, ok := strings.CutPrefix(path, p.Prefix)
	if !ok {
		return nil, 0, false
	}
	at := expr.FindStringSubmatchIndex(below)
	if at == nil {
		return nil, 0, false
	}
	for i := 2; i < len(at); i += 2 {
		captures = append(captures, below[at[i]:at[i+1]])
	}
	hiveFrom = len(p.Prefix)
	if len(captures) > 0 {
		_, deeper, _ := strings.Cut(below[at[len(at)-1]:], "/")
		hiveFrom = len(path) - len(deeper)
	}
	return captures, hiveFrom, true
}
