package route

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Place renders a table's location from a pattern's captures.
type Place struct {
	template Template
	workDir  string
}

// ParsePlace checks the syntax of a location template. A relative one is taken from workDir.
func ParsePlace(text, workDir string) (*Place, error) {
	text = strings.TrimSpace(text)
	if err := checkText(text); err != nil {
		return nil, err
	}
	parts, err := splitPlaceholders(text)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, "*") {
		return nil, errors.New("it holds a wildcard; name one folder, as in s3://lake/export/{table}")
	}
	_, err = location.OfTable(strings.Join(parts, ""), workDir)
	return &Place{template: Template{parts: parts}, workDir: workDir}, err
}

// CheckPlace reports a placeholder that the table's name does not use, and so may differ among its files.
// A place that is shared by all tables must also use every placeholder that the name does.
func (t *Template) CheckPlace(p *Place, shared bool) error {
	for _, name := range p.template.placeholders() {
		if !t.uses(name) {
			return fmt.Errorf("it uses {%s}, but table does not; use only the placeholders of table", name)
		}
	}
	for _, name := range t.placeholders() {
		if shared && !p.template.uses(name) {
			return fmt.Errorf("it lacks {%[1]s}, which table uses, so several tables would share one folder; add {%[1]s}", name)
		}
	}
	return nil
}

func (t *Template) placeholders() (names []string) {
	for i := 1; i < len(t.parts); i += 2 {
		names = append(names, t.parts[i])
	}
	return names
}

func (t *Template) uses(placeholder string) bool {
	return slices.Contains(t.placeholders(), placeholder)
}

// Locate renders a place for the table to which a path is routed.
func (r *Router) Locate(p *Place, path string) (string, error) {
	var names, captures []string
	if len(p.template.parts) > 1 {
		var err error
		if names, captures, err = r.capturesOf(path); err != nil {
			return "", err
		}
	}
	// A normalized name does not show in the location, which may have to be the lake's own folder.
	typed := p.template.parts[0]
	for i := 1; i < len(p.template.parts); i += 2 {
		value := captures[slices.Index(names, p.template.parts[i])]
		if strings.Trim(value, ".") == "" || strings.Contains(value, "/") {
			return "", fmt.Errorf("{%s} is %q, which names no folder", p.template.parts[i], value)
		}
		typed += value + p.template.parts[i+1]
	}
	return location.OfTable(typed, p.workDir)
}

// capturesOf takes a path, or the dotted name of a metastore's table.
func (r *Router) capturesOf(path string) (names, captures []string, err error) {
	if r.tables != nil {
		captures, matches := r.tables.match(ParseTableName(path))
		if !matches {
			return nil, nil, fmt.Errorf("%s does not match table_pattern", path)
		}
		return r.tables.names, captures, nil
	}
	captures, _, matches := r.pattern.match(r.pattern.whole.Regexp, path)
	if !matches && r.pattern.head != nil {
		captures, _, matches = r.pattern.match(r.pattern.head, path)
	}
	if !matches {
		return nil, nil, fmt.Errorf("%s does not match path_pattern", path)
	}
	return r.pattern.names, captures, nil
}
