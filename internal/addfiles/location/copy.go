package location

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// CopiesFolder is where a table keeps the copies that convert_files makes. Its underscore hides it from every listing of ours, and from Hadoop's.
const CopiesFolder = "/data/" + copiesName + "/"

const (
	copiesName = "_converted"
	// onDisk takes the place of a scheme.
	onDisk = "local"
	// escape is no percent sign, which some readers would decode.
	escape = '~'

	longestName, longestKey = 255, 1024
)

// Copy is all that the path of a corrected copy says. That path is the only record of it, and so is a stored format:
//
//	<table>/data/_converted/<scheme>/<the original's path>/<size>-<rows>-<version>-<recipe>-<part>of<parts>[-<vector>].parquet
type Copy struct {
	// Original is a location as a source spells it. Size, Rows and Version are the original's.
	Original   string
	Size, Rows int64
	Version    uint64
	// Vector is the id of the original's deletion vector, or 0. The copies, and Rows, lack the rows that it deletes.
	Vector uint64
	// Recipe stands for the conversion.
	Recipe uint64
	// Part counts from 1. An original has several parts if it spans partitions.
	Part, Parts int
}

// In returns the copy's location in a table.
func (c Copy) In(ofTable string) string {
	scheme, rest := onDisk, strings.TrimPrefix(c.Original, "/")
	if !IsLocal(c.Original) {
		scheme, rest, _ = strings.Cut(c.Original, "://")
	}
	path := []byte(strings.TrimSuffix(ofTable, "/") + CopiesFolder + scheme)
	for name := range strings.SplitSeq(rest, "/") {
		path = appendEscaped(append(path, '/'), name)
	}
	path = fmt.Appendf(path, "/%d-%d-%016x-%016x-%dof%d", c.Size, c.Rows, c.Version, c.Recipe, c.Part, c.Parts)
	if c.Vector != 0 {
		path = fmt.Appendf(path, "-%016x", c.Vector)
	}
	return string(path) + ".parquet"
}

// Conversion is the same for all parts that were made of one original in one way.
func (c Copy) Conversion() string {
	c.Part = 1
	return c.In("")
}

// appendEscaped leaves nothing to which a store or an engine gives a meaning. An empty name is the escape alone.
func appendEscaped(path []byte, name string) []byte {
	if name == "" {
		return append(path, escape)
	}
	for i := range len(name) {
		c := name[i]
		if c <= ' ' || strings.IndexByte("~%?#:+\\*<>|\"[]{}^`\x7f", c) >= 0 || c == '.' && i == len(name)-1 || i == 0 && name == copiesName {
			path = fmt.Appendf(path, "%c%02X", escape, c)
		} else {
			path = append(path, c)
		}
	}
	return path
}

// IsTooLong reports whether the stores cannot hold the copy's location.
func (c Copy) IsTooLong(ofTable string) bool {
	path := c.In(ofTable)
	for name := range strings.SplitSeq(path, "/") {
		if len(name) > longestName && IsLocal(FromStored(path)) {
			return true
		}
	}
	return len(path) > longestKey
}

var copyName = regexp.MustCompile(`^(\d{1,18})-(\d{1,18})-([\da-f]{16})-([\da-f]{16})-([1-9]\d{0,5})of([1-9]\d{0,5})(?:-([\da-f]{16}))?\.parquet$`)

// ParseCopy undoes In.
func ParseCopy(path string) (c Copy, ok bool) {
	if !strings.Contains(path, CopiesFolder) {
		return c, false
	}
	below := path[strings.LastIndex(path, CopiesFolder)+len(CopiesFolder):]
	folder := Folder(below)
	m := copyName.FindStringSubmatch(below[len(folder):])
	scheme, rest, hasPath := strings.Cut(strings.TrimSuffix(folder, "/"), "/")
	if m == nil || !hasPath {
		return c, false
	}
	// The expression allows no number that these refuse.
	c.Size, _ = strconv.ParseInt(m[1], 10, 64)
	c.Rows, _ = strconv.ParseInt(m[2], 10, 64)
	c.Version, _ = strconv.ParseUint(m[3], 16, 64)
	c.Recipe, _ = strconv.ParseUint(m[4], 16, 64)
	c.Part, _ = strconv.Atoi(m[5])
	c.Parts, _ = strconv.Atoi(m[6])
	if m[7] != "" {
		c.Vector, _ = strconv.ParseUint(m[7], 16, 64)
	}
	switch rest = unescapeCopy(rest); {
	case scheme != onDisk:
		c.Original = scheme + "://" + rest
	case driveSyntax.MatchString(rest):
		c.Original = rest
	default:
		c.Original = "/" + rest
	}
	return c, c.Part <= c.Parts
}

func unescapeCopy(path string) string {
	out := make([]byte, 0, len(path))
	for i := 0; i < len(path); i++ {
		if path[i] != escape {
			out = append(out, path[i])
		} else if decoded, err := hex.AppendDecode(out, []byte(path[i+1:min(i+3, len(path))])); err == nil {
			out, i = decoded, i+2
		}
	}
	return string(out)
}
