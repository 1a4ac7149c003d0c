package decrypt

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
)

// LoneValue is the flat key of a document that is one scalar.
const LoneValue = "value"

// Select returns the part of n at a gjson path. Only a path of keys and indexes
// keeps each leaf's Ciphertext.
func (n *Node) Select(path string) (*Node, error) {
	segments, plain := ParsePath(path)
	if !plain {
		return n.query(path)
	}
	if n.Kind < List && slices.Equal(segments, Path{LoneValue}) {
		return n, nil
	}
	at := n
	for i, segment := range segments {
		next := at.child(segment)
		if next == nil {
			return nil, noMatch(path, segments[:i], at)
		}
		at = next
	}
	return at, nil
}

func noMatch(path string, reached Path, at *Node) error {
	err := fault.New("nothing matches %s", fault.Name(path)).Kind(ErrNoMatch)
	switch at.Kind {
	case Map:
		keys := make([]string, len(at.Keys))
		for i, key := range at.Keys {
			keys[i] = Path{key}.Label()
		}
		return err.Hint("%s has the keys: %s", reached.Label(), fault.List(keys))
	case List:
		return err.Hint("%s is a list of %d, indexed like hosts.0", reached.Label(), len(at.Items))
	}
	return err.Hint("%s is a single value", reached.Label())
}

func (n *Node) query(path string) (*Node, error) {
	// A modifier would turn a mistyped key before it into an empty value.
	for i, c := range path {
		if c != '.' && c != '|' || i == 0 || path[i-1] == '\\' || strings.HasPrefix(path, "@") || strings.HasPrefix(path, "..") {
			continue
		}
		if _, plain := ParsePath(path[:i]); !plain {
			break
		}
		if _, err := n.Select(path[:i]); err != nil {
			return nil, err
		}
	}
	doc := string(appendJSON(nil, n))
	found := gjson.Get(doc, path)
	if !found.Exists() {
		// A query's condition may compare with a secret.
		before, _, cut := strings.Cut(path, "(")
		if cut {
			before += "(...)"
		}
		return nil, fault.New("nothing matches %s", fault.Name(before)).Kind(ErrNoMatch).
			Hint(`check the gjson path; a dot inside a key is written \.`)
	}
	if !utf8.ValidString(doc) && strings.ContainsRune(strings.ToValidUTF8(found.Raw, ""), utf8.RuneError) {
		return nil, fault.New("a gjson modifier cannot carry a value that is not UTF-8").Hint("select it by keys and indexes alone")
	}
	if found.Raw != "" && !gjson.Valid(found.Raw) {
		return nil, fault.New("the path gives something that is not JSON").Hint("@fromstr needs a string that holds JSON")
	}
	return fromGJSON(found, 0)
}

func fromGJSON(r gjson.Result, depth int) (n *Node, err error) {
	switch {
	case depth > maxDepth:
		return nil, errTooDeep
	case r.Type == gjson.Null:
		return &Node{Kind: Null}, nil
	case r.IsBool():
		return &Node{Kind: Bool, Text: r.String()}, nil
	case r.Type == gjson.String && strings.Contains(r.Str, nonFiniteMark):
		return nil, fault.New("a gjson modifier cannot turn a number that is not finite into text").Hint("select it by keys and indexes alone")
	case r.Type == gjson.String:
		return &Node{Kind: String, Text: r.Str}, nil
	case r.Type == gjson.Number:
		return exactNumber(cmp.Or(r.Raw, r.String()))
	}
	n = &Node{Kind: List}
	if r.IsObject() {
		n.Kind = Map
	}
	seen := map[string]bool{}
	r.ForEach(func(key, value gjson.Result) bool {
		var child *Node
		if child, err = fromGJSON(value, depth+1); err != nil {
			return false
		}
		if n.Kind == List {
			n.Items = append(n.Items, child)
			return true
		}
		if seen[key.Str] {
			err = fault.New("the path gives two values the same key").Hint(`name them, as in {"a":x.id,"b":y.id}`)
		}
		seen[key.Str] = true
		n.Add(key.Str, child)
		return err == nil
	})
	return n, err
}

// exactNumber keeps every digit, and writes out any exponent.
func exactNumber(text string) (*Node, error) {
	for yaml, standIn := range nonFiniteStandIns {
		if text == standIn {
			return &Node{Kind: Float, Text: yaml}, nil
		}
	}
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		exponent, err := strconv.Atoi(text[at+1:])
		if err != nil || exponent > 400 || exponent < -400 {
			return nil, fault.New("the path gives a number too large or small to write out").Hint("select the string that holds it")
		}
		exact, _ := new(big.Rat).SetString(text) // valid JSON, so it parses
		digits, _ := exact.FloatPrec()
		text = exact.FloatString(digits)
	}
	if strings.Contains(text, ".") {
		return &Node{Kind: Float, Text: text}, nil
	}
	return &Node{Kind: Int, Text: text}, nil
}
