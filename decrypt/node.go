package decrypt

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
)

// Kind is a node's type.
type Kind uint8

// A date is a String, in RFC 3339 form.
const (
	Null Kind = iota
	Bool
	Int
	Float
	String
	List
	Map
)

// Node is one value of a document. Nodes are shared, so treat those you are given as read-only.
type Node struct {
	Kind Kind
	// Text is a scalar's exact value: numbers have no exponent, and null is "".
	Text string
	// Ciphertext is what the file held for an encrypted scalar. On a list it is
	// an encrypted comment, which any other reader would take for an element.
	Ciphertext string
	// Keys, in the file's order, name a map's Items.
	Keys  []string
	Items []*Node
}

// Add appends a key that the map does not have yet.
func (n *Node) Add(key string, value *Node) {
	n.Keys, n.Items = append(n.Keys, key), append(n.Items, value)
}

// Leaves yields each scalar and empty container. The path is valid until the next one.
func (n *Node) Leaves() iter.Seq2[Path, *Node] {
	return func(yield func(Path, *Node) bool) { n.leaves(make(Path, 0, 16), yield) }
}

func (n *Node) leaves(path Path, yield func(Path, *Node) bool) bool {
	if len(n.Items) == 0 {
		return yield(path, n)
	}
	for i, item := range n.Items {
		if !item.leaves(append(path, n.segment(i)), yield) {
			return false
		}
	}
	return true
}

// Flatten returns the text of each leaf, under the path that selects it. A node
// that is itself a leaf gives the one key LoneValue.
func (n *Node) Flatten() map[string]string {
	flat := make(map[string]string, len(n.Items))
	for path, leaf := range n.Leaves() {
		flat[cmp.Or(path.String(), LoneValue)] = leaf.Flat()
	}
	return flat
}

// Flat is a leaf's text in a flat result.
func (n *Node) Flat() string {
	switch n.Kind {
	case Map:
		return "{}"
	case List:
		return "[]"
	}
	return n.Text
}

func (n *Node) segment(i int) string {
	if n.Kind == Map {
		return n.Keys[i]
	}
	return strconv.Itoa(i)
}

func (n *Node) nonFinite() bool {
	return n.Kind == Float && strings.HasPrefix(strings.TrimPrefix(n.Text, "-"), ".")
}
