// Package query gathers a command's options from flags and a JSON query, and
// writes the flat result. Its errors name options, never what they were set to.
package query

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
)

// Option is declared once, and is both a flag and a query key.
type Option struct {
	Name    string // as a query key
	Help    string
	Arg     string // the value's name in help; "" for a switch
	Default string
	Choices []string
	// Repeats is set for lists and maps, whose flag may be given many times.
	Repeats bool
	// Bulk exempts the option from the query's size limit.
	Bulk bool
	// IfEmpty, if set, completes a warning for the option being given as "", as from an unset variable.
	IfEmpty string

	// parse takes each use of the flag, or the query's one value.
	parse func(values []string, fromFlag bool) error
}

// Flag is the option's name on the command line, without the dashes.
func (o Option) Flag() string { return strings.ReplaceAll(o.Name, "_", "-") }

// String declares a text option.
func String(to *string, name, arg, help string) Option {
	return Option{Name: name, Arg: arg, Help: help, parse: func(v []string, _ bool) error {
		*to = v[0]
		return nil
	}}
}

// Choice declares an option with fixed values. Its default is what *to holds.
func Choice(to *string, name, help string, choices ...string) Option {
	return Option{Name: name, Arg: "WORD", Help: help, Default: *to, Choices: choices, parse: func(v []string, _ bool) error {
		if !slices.Contains(choices, v[0]) {
			return fault.Usage("unknown value").Hint("use one of: %s", strings.Join(choices, ", "))
		}
		*to = v[0]
		return nil
	}}
}

// Bool declares a switch.
func Bool(to *bool, name, help string) Option {
	return Option{Name: name, Help: help, parse: func(v []string, _ bool) (err error) {
		if *to, err = strconv.ParseBool(v[0]); err != nil {
			return fault.Usage("not a boolean").Hint("use true or false")
		}
		return nil
	}}
}

// Count declares a positive whole number. Its default is what *to holds.
func Count(to *int, name, help string) Option {
	return Option{Name: name, Arg: "NUMBER", Help: help, Default: strconv.Itoa(*to), parse: func(v []string, _ bool) (err error) {
		if *to, err = strconv.Atoi(v[0]); err != nil || *to < 1 {
			return fault.Usage("not a positive whole number").Hint("give a number such as 8")
		}
		return nil
	}}
}

// Duration declares a positive length of time. Its default is what *to holds.
func Duration(to *time.Duration, name, help string) Option {
	shown := strings.Replace(to.String(), "m0s", "m", 1)
	return Option{Name: name, Arg: "DURATION", Help: help, Default: shown, parse: func(v []string, _ bool) error {
		d, err := time.ParseDuration(v[0])
		if err != nil || d <= 0 {
			return fault.Usage("not a positive duration").Hint("give a number and a unit, such as 30s or 5m")
		}
		*to = d
		return nil
	}}
}

// List declares a list of texts. One text alone is a list of one, and *to stays
// nil only if the option is not given.
func List(to *[]string, name, arg, help string) Option {
	return Option{Name: name, Arg: arg, Help: help, Repeats: true, parse: func(values []string, _ bool) error {
		*to = []string{}
		for _, v := range values {
			if !isJSON(v, '[') {
				*to = append(*to, v)
				continue
			}
			for _, item := range gjson.Parse(v).Array() {
				if item.Type != gjson.Null {
					*to = append(*to, text(item))
				}
			}
		}
		return nil
	}}
}

// Map declares a map of texts.
func Map(to *map[string]string, name, arg, help string) Option {
	return Option{Name: name, Arg: arg, Help: help, Repeats: true, parse: func(values []string, _ bool) (err error) {
		*to, err = parseMap(values)
		return err
	}}
}

// Paths is one path, a list of paths, or a map of names to paths.
type Paths struct {
	Paths []string
	Names []string // for a map: sorted, beside Paths
	List  bool
	Given bool // also as an empty list or map
}

// Files declares an option that takes Paths.
func Files(to *Paths, name, arg, help string) Option {
	asList := List(&to.Paths, name, arg, help)
	return Option{Name: name, Arg: arg, Help: help, Repeats: true, parse: func(values []string, fromFlag bool) error {
		to.Given = true
		if !slices.ContainsFunc(values, func(v string) bool { return isJSON(v, '{') || fromFlag && isNamedPath(v) }) {
			to.List = len(values) > 1 || isJSON(values[0], '[')
			return asList.parse(values, fromFlag)
		}
		if gjson.Get(values[0], "sops").IsObject() {
			return fault.Usage("holds a file's text, not its path").Hint("give the path, or pass the text as content")
		}
		named, err := parseMap(values)
		to.Names = slices.Sorted(maps.Keys(named))
		for _, name := range to.Names {
			to.Paths = append(to.Paths, named[name])
		}
		return err
	}}
}

// isNamedPath tells --file db=db.yaml from --file env=prod/db.yaml by looking.
func isNamedPath(v string) bool {
	name, _, ok := strings.Cut(v, "=")
	if !ok || isJSON(v, '[') || strings.ContainsAny(name, "/\\\n") {
		return false
	}
	_, err := os.Stat(v)
	return err != nil
}

func parseMap(values []string) (map[string]string, error) {
	m := map[string]string{}
	var err error
	put := func(key, value string) {
		if _, again := m[key]; again {
			err = fault.Usage("the name %s is given twice", fault.Name(key)).Hint("keep one of them")
		}
		m[key] = value
	}
	for _, v := range values {
		if isJSON(v, '{') {
			for key, value := range gjson.Parse(v).ForEach {
				put(key.Str, text(value))
			}
		} else if key, value, ok := strings.Cut(v, "="); ok && key != "" && !strings.ContainsAny(key, "{[") {
			put(key, value)
		} else {
			return nil, fault.Usage("not a map").Hint("give NAME=VALUE, or a JSON object such as jsonencode({ ... })")
		}
	}
	return m, err
}

func isJSON(v string, opener byte) bool {
	v = strings.TrimSpace(v)
	return v != "" && v[0] == opener && json.Valid([]byte(v))
}

// text makes native values and their spelling as a string the same.
func text(v gjson.Result) string {
	if v.Type == gjson.String || v.Type == gjson.Null {
		return v.Str
	}
	return v.Raw
}
