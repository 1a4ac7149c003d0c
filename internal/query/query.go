package query

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// maxQuery bounds a query apart from its Bulk option.
const maxQuery = 1 << 20

// Set is a command's options, and what has been given so far.
type Set struct {
	options []Option
	given   map[string]string // option to where it came from
	empty   []string          // the options that were given as ""
}

// NewSet returns a set in which nothing is given.
func NewSet(options []Option) *Set { return &Set{options: options, given: map[string]string{}} }

// Flags applies each flag's uses, keyed by option name.
func (s *Set) Flags(flags map[string][]string) error {
	for _, o := range s.options {
		values := slices.DeleteFunc(slices.Clone(flags[o.Name]), func(v string) bool { return v == "" })
		if len(values) < len(flags[o.Name]) {
			s.empty = append(s.empty, o.Name)
		}
		if len(values) > 1 && !o.Repeats {
			return fault.Usage("--%s is given more than once", o.Flag()).Hint("it takes one value")
		}
		if len(values) > 0 {
			if err := s.apply(o, values, asFlag); err != nil {
				return err
			}
		}
	}
	return nil
}

// Read applies the query in r; origin names it in errors. Empty input is an empty query.
func (s *Set) Read(r io.Reader, origin string) error {
	// Escapes make a file's text longer as JSON.
	data, err := input.Stream(r, input.MaxFile*3/2)
	if err != nil {
		return fault.Usage("the query in %s: %s", origin, fault.Of(err).Cause).Hint("put large input in a file, and give its path as file")
	}
	data = bytes.TrimSpace(input.Text(data))
	if len(data) == 0 {
		return nil
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return fault.Usage("the query in %s is not UTF-8 text", origin).Hint("save it as UTF-8")
	}
	if data[0] != '{' || !json.Valid(data) {
		return notAnObject(data, origin)
	}
	size := 0
	for key, value := range gjson.Parse(string(data)).ForEach {
		i := slices.IndexFunc(s.options, func(o Option) bool { return o.Name == key.Str })
		if i < 0 {
			return Unknown("option", key.Str, s.names())
		}
		if !s.options[i].Bulk {
			size += len(key.Raw) + len(value.Raw)
		}
		if size > maxQuery {
			return fault.Usage("the query in %s is too large: the limit is 1 MiB apart from content", origin).Hint("split the call")
		}
		if value.Type == gjson.String && value.Str == "" {
			s.empty = append(s.empty, key.Str)
		}
		if v := text(value); v != "" {
			if value.Type == gjson.JSON && !s.options[i].Repeats && !s.options[i].Bulk {
				return fault.Usage("option %s takes one value, not a list or map", key.Str).Hint("give it a string")
			}
			if err := s.apply(s.options[i], []string{v}, "in "+origin); err != nil {
				return err
			}
		}
	}
	return nil
}

// Warnings are about the options that were given only as "", where that is likely to be a mistake.
func (s *Set) Warnings() (warnings []string) {
	for _, o := range s.options {
		if o.IfEmpty != "" && s.given[o.Name] == "" && slices.Contains(s.empty, o.Name) {
			warnings = append(warnings, o.Name+" is empty, "+o.IfEmpty)
		}
	}
	return warnings
}

func notAnObject(data []byte, origin string) error {
	err := fault.Usage("the query in %s is not one JSON object", origin).
		Hint(`send an object such as {"timeout":"30s"}, or use flags; a sops file is named with --file`)
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &struct{}{})); ok {
		return fault.Usage("%s: the syntax breaks at byte %d", err.Cause, bad.Offset).Hint("%s", err.Next)
	}
	return err
}

const asFlag = "as a flag"

func (s *Set) apply(o Option, values []string, where string) error {
	if before, again := s.given[o.Name]; again {
		return fault.Usage("option %s is given twice: %s and %s", o.Name, before, where).Hint("keep one of them")
	}
	s.given[o.Name] = where
	return fault.In("option "+o.Name, o.parse(values, where == asFlag))
}

func (s *Set) names() []string {
	names := make([]string, len(s.options))
	for i, o := range s.options {
		names[i] = o.Name
	}
	return names
}

// ErrMissing matches a usage error after which the command's usage is worth showing.
var ErrMissing = errors.New("a required option is missing")

// Missing is the usage error for something that has to be given.
func Missing(what, hint string) error {
	return fault.Usage("%s is required", what).Hint("%s", hint).Kind(ErrMissing)
}

// Unknown is the usage error for a name that is not among valid.
func Unknown(kind, name string, valid []string) error {
	shown := fault.Name(name)
	if len(name) > 40 {
		shown, name = fault.Hidden, ""
	}
	fold := strings.NewReplacer("-", "", "_", "")
	typed := strings.ToLower(fold.Replace(name))
	cost := func(candidate string) int {
		candidate = fold.Replace(candidate)
		d := 2 * distance(typed, candidate)
		if len(typed) > 2 && (strings.Contains(candidate, typed) || strings.Contains(typed, candidate)) {
			return min(d, 3)
		}
		return d
	}
	nearest := slices.MinFunc(valid, func(a, b string) int { return cost(a) - cost(b) })
	return fault.Usage("unknown %s %s", kind, shown).Hint("the closest name is %s; --help lists them all", nearest)
}

// distance is the number of edits between two short names.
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
