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
func (n *Node) Select(path string) (*Node, error) { return n.Selector()(path) }

// Selector returns Select for many paths, which then share their work. It is not safe for concurrent use.
func (n *Node) Selector() func(path string) (*Node, error) {
	return (&selector{root: n, positions: map[*Node]map[string]int{}, offers: map[*Node]string{}}).find
}

type selector struct {
	root *Node
	// These are filled in when they are first needed.
	positions map[*Node]map[string]int // of each map's keys
	offers    map[*Node]string         // each map's keys, for a hint
	json      string
	validUTF8 bool
}

func (s *selector) find(path string) (*Node, error) {
	segments, plain := ParsePath(path)
	if !plain {
		return s.query(path)
	}
	if s.root.Kind < List && slices.Equal(segments, Path{LoneValue}) {
		return s.root, nil
	}
	at := s.root
	for i, segment := range segments {
		next := s.child(at, segment)
		if next == nil {
			return nil, s.noMatch(path, segments[:i], at)
		}
		at = next
	}
	return at, nil
}

func (s *selector) child(n *Node, segment string) *Node {
	if n.Kind == List {
		if i, err := strconv.ParseUint(segment, 10, 31); err == nil && int(i) < len(n.Items) {
			return n.Items[i]
		}
		return nil
	}
	if s.positions[n] == nil {
		s.positions[n] = make(map[string]int, len(n.Keys))
		for i, key := range n.Keys {
			s.positions[n][key] = i
		}
	}
	if i, ok := s.positions[n][segment]; ok {
		return n.Items[i]
	}
	return nil
}

func (s *selector) noMatch(path string, reached Path, at *Node) error {
	err := fault.New("nothing matches %s", fault.Name(path)).Kind(ErrNoMatch)
	switch at.Kind {
	case Map:
		if s.offers[at] == "" {
			keys := make([]string, len(at.Keys))
			for i, key := range at.Keys {
				keys[i] = Path{key}.Label()
			}
			s.offers[at] = fault.List(keys)
		}
		return err.Hint("%s has the keys: %s", reached.Label(), s.offers[at])
	case List:
		return err.Hint("%s is a list of %d; name an element by its index, as in hosts.0", reached.Label(), len(at.Items))
	}
	return err.Hint("%s is a single value", reached.Label())
}

func (s *selector) query(path string) (*Node, error) {
	// A modifier would turn a mistyped key before it into an empty value.
	for i, c := range path {
		if c != '.' && c != '|' || i == 0 || path[i-1] == '\\' || strings.HasPrefix(path, "@") || strings.HasPrefix(path, "..") {
			continue
		}
		if _, plain := ParsePath(path[:i]); !plain {
			break
		}
		if _, err := s.find(path[:i]); err != nil {
			return nil, err
		}
	}
	if s.json == "" {
		s.json = string(appendJSON(nil, s.root))
		s.validUTF8 = utf8.ValidString(s.json)
	}
	found := gjson.Get(s.json, path)
	if !found.Exists() {
		// A query's condition may compare with a secret.
		before, _, cut := strings.Cut(path, "(")
		if cut {
			before += "(...)"
		}
		return nil, fault.New("nothing matches %s", fault.Name(before)).Kind(ErrNoMatch).
			Hint(`check the gjson path; a dot inside a key is written \.`)
	}
	if !s.validUTF8 && strings.ContainsRune(strings.ToValidUTF8(found.Raw, ""), utf8.RuneError) {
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
		return &Node{Kind: String, Text: strings.Clone(r.Str)}, nil // a modifier's whole output need not stay in memory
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
