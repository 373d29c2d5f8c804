package finding

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Advice is what the summary of a plan says about a finding or a warning.
type Advice struct {
	// Topic is the cause in a few words that fit any table. It never has a name from the lake. "" stands for that of the code.
	Topic string `json:"topic,omitempty"`
	Cure  Cure   `json:"cure,omitempty"`
	// If completes "If ...," for a cure that only the user can judge, and is "" for one that is always right. It has no name from the lake either.
	If string `json:"if,omitempty"`
}

// Cure is some arguments of the resource, as a JSON object. The empty Cure sets none.
type Cure string

// Copying is the commonest cure.
var Copying = Set("convert_files", true)

// Set is the cure that gives one argument a value: a string, number or bool, or a slice or map of those.
func Set(argument string, value any) Cure { return CureOf(map[string]any{argument: value}) }

// Ignoring is the cure that leaves a column out.
func Ignoring(dotted string) Cure { return Set("ignore_columns", []string{dotted}) }

// Typing is the cure that gives a column a type.
func Typing(dotted, typeName string) Cure {
	return Set("column_types", map[string]string{dotted: typeName})
}

// CureOf packs arguments.
func CureOf(arguments map[string]any) Cure {
	if len(arguments) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(arguments) // They are plain data.
	return Cure(encoded)
}

// Arguments unpacks the cure.
func (c Cure) Arguments() map[string]any {
	arguments := map[string]any{}
	_ = json.Unmarshal([]byte(c), &arguments) // The empty cure leaves none.
	return arguments
}

// And is the cure that does both. Lists and maps are united, and of two other values the later one counts.
func (c Cure) And(later Cure) Cure {
	if c == "" || later == "" || c == later {
		return max(c, later)
	}
	return CureOf(unite(c.Arguments(), later.Arguments()).(map[string]any))
}

func unite(earlier, later any) any {
	switch later := later.(type) {
	case map[string]any:
		if united, isMap := earlier.(map[string]any); isMap {
			for key, value := range later {
				united[key] = unite(united[key], value)
			}
			return united
		}
	case []any:
		united, _ := earlier.([]any)
		for _, item := range later {
			if !slices.Contains(united, item) {
				united = append(united, item)
			}
		}
		return append([]any{}, united...)
	case string:
		// Of two types for one column, text holds the values of both.
		if earlier == "string" {
			return earlier
		}
	}
	return later
}

// Lines writes each argument as a configuration has it.
func (c Cure) Lines() []string { return assignments(c.Arguments()) }

// String is the cure as part of a sentence.
func (c Cure) String() string { return strings.Join(c.Lines(), " with ") }

func assignments(object map[string]any) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		lines = append(lines, Key(name)+" = "+expression(object[name]))
	}
	return lines
}

func expression(value any) string {
	switch value := value.(type) {
	case string:
		return Quote(value)
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = expression(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		if len(value) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(assignments(value), ", ") + " }"
	}
	encoded, _ := json.Marshal(value) // It is a number or a bool.
	return string(encoded)
}

var (
	bareKey   = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	templates = strings.NewReplacer("${", "$${", "%{", "%%{")
)

// Key writes the key of a map for a line that is to be pasted into a configuration. A map that opens with a bare "for" is a loop.
func Key(key string) string {
	if bareKey.MatchString(key) && key != "for" {
		return key
	}
	return Quote(key)
}

// Quote writes a string for such a line, with only the escapes that Terraform knows.
func Quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			hex := strconv.FormatInt(int64(r), 16)
			b.WriteString(`\U` + strings.Repeat("0", 8-len(hex)) + hex)
		}
	}
	return `"` + templates.Replace(b.String()) + `"`
}
