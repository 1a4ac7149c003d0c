package decrypt

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
)

// Path leads to a node by keys and list indexes.
type Path []string

// rootPrefix keeps a path that starts with empty keys from reading as no path,
// or as gjson's ".." prefix.
const rootPrefix = "@this."

// String is the gjson path that selects the node.
func (p Path) String() string {
	if len(p) == 0 {
		return ""
	}
	var b strings.Builder
	for i, segment := range p {
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(gjson.Escape(segment))
	}
	if b.Len() == 0 || strings.HasPrefix(b.String(), "..") {
		return rootPrefix + b.String()
	}
	return b.String()
}

// Label names the node in a message. It hides any key that looks like a pasted secret.
func (p Path) Label() string {
	if len(p) == 0 {
		return "the document"
	}
	if !slices.ContainsFunc(p, func(key string) bool { return fault.Name(key) == fault.Hidden }) {
		return p.String()
	}
	shown := make([]string, len(p))
	for i, key := range p {
		if shown[i] = fault.Name(key); shown[i] == key {
			shown[i] = gjson.Escape(key)
		}
	}
	return strings.Join(shown, ".")
}

// ParsePath reads a gjson path of only keys and indexes. It reports false for
// one with wildcards, queries or modifiers.
func ParsePath(text string) (Path, bool) {
	text, rooted := strings.CutPrefix(text, rootPrefix)
	if !rooted && strings.HasPrefix(text, "..") {
		return nil, false
	}
	var path Path
	var segment []byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			if i++; i == len(text) {
				return nil, false
			}
			segment = append(segment, text[i])
		case c == '.':
			path, segment = append(path, string(segment)), segment[:0]
		case strings.IndexByte("*?|", c) >= 0, len(segment) == 0 && strings.IndexByte("#@![{", c) >= 0:
			return nil, false
		default:
			segment = append(segment, c)
		}
	}
	return append(path, string(segment)), true
}
