package route

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// TableName is a table of a metastore.
type TableName struct{ Database, Table string }

// A database's name may hold a dot in Glue.
var (
	hideDots   = strings.NewReplacer("%", "%25", ".", "%2E")
	revealDots = strings.NewReplacer("%25", "%", "%2E", ".")
)

// String is the dotted name. It takes the place of a path in Router.Locate and Router.NormalizedName.
func (n TableName) String() string { return hideDots.Replace(n.Database) + "." + n.Table }

// ParseTableName undoes TableName.String.
func ParseTableName(dotted string) TableName {
	database, table, _ := strings.Cut(dotted, ".")
	return TableName{Database: revealDots.Replace(database), Table: table}
}

// TablePattern selects the tables of a metastore by name, and captures parts of it. Like a metastore, it ignores letter case.
type TablePattern struct {
	text            string
	names           []string
	database, table *regexp.Regexp
	// fixed has the parts that are spelled out, and "" for the others.
	fixed TableName
}

// ParseTablePattern checks a pattern such as "sales.{table}".
func ParseTablePattern(text string) (*TablePattern, error) {
	text = strings.TrimSpace(text)
	if err := checkText(text); err != nil {
		return nil, err
	}
	database, table, _ := strings.Cut(text, ".")
	if database == "" || table == "" || strings.Contains(table, ".") || strings.Contains(text, "/") {
		return nil, errors.New(`write a database and a table with one dot between them, as in "sales.{table}" or "{db}.{table}"`)
	}
	p := &TablePattern{text: strings.ToLower(text)}
	var err error
	if p.database, p.fixed.Database, err = p.compile(database); err != nil {
		return nil, err
	}
	p.table, p.fixed.Table, err = p.compile(table)
	return p, err
}

var nameWildcards = strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\\`, `\\`)

func (p *TablePattern) compile(text string) (_ *regexp.Regexp, fixed string, _ error) {
	parts, err := splitPlaceholders(text)
	if err != nil {
		return nil, "", err
	}
	expr := ""
	for i, part := range parts {
		switch {
		case i%2 == 0:
			expr += nameWildcards.Replace(regexp.QuoteMeta(part))
		case slices.Contains(p.names, part):
			return nil, "", fmt.Errorf("{%s} is used twice; give each placeholder its own name", part)
		default:
			p.names, expr = append(p.names, part), expr+"(.+)"
		}
	}
	if !strings.ContainsAny(text, "*?{") {
		fixed = strings.ToLower(text)
	}
	compiled, err := regexp.Compile("(?is)^" + expr + "$")
	return compiled, fixed, err
}

// String is the pattern in lower case.
func (p *TablePattern) String() string { return p.text }

// Fixed has the parts of the pattern that are spelled out, and "" for the others.
func (p *TablePattern) Fixed() TableName { return p.fixed }

// MatchesDatabase reports whether a table of this database could match.
func (p *TablePattern) MatchesDatabase(name string) bool { return p.database.MatchString(name) }

func (p *TablePattern) match(name TableName) (captures []string, ok bool) {
	database, table := p.database.FindStringSubmatch(name.Database), p.table.FindStringSubmatch(name.Table)
	if database == nil || table == nil {
		return nil, false
	}
	return slices.Concat(database[1:], table[1:]), true
}

// CheckTableCaptures reports a placeholder that p does not capture.
func (t *Template) CheckTableCaptures(p *TablePattern) error {
	for _, name := range t.placeholders() {
		if !slices.Contains(p.names, name) {
			return fmt.Errorf("it uses {%[1]s}, which table_pattern never captures; add {%[1]s} to the pattern, or correct the name", name)
		}
	}
	return nil
}
