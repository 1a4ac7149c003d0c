package decrypt

import (
	"unicode/utf8"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/tftext"
)

// JSON returns n as typed JSON, which is also valid YAML and which Unicode
// normalisation leaves alone. What JSON cannot hold is refused by its path.
func (n *Node) JSON() (string, error) {
	for path, leaf := range n.Leaves() {
		if leaf.nonFinite() {
			return "", fault.New("%s is not a finite number, so JSON cannot hold it", path.Label()).Hint("quote it in the file")
		}
		valid := utf8.ValidString(leaf.Text)
		for _, key := range path {
			valid = valid && utf8.ValidString(key)
		}
		if !valid {
			return "", fault.New("%s is not UTF-8 text, so JSON cannot hold it", path.Label()).
				Hint("store it as base64, or read it with `decrypt`, output = flat and base64 = true")
		}
	}
	return string(appendJSON(nil, n)), nil
}

// JSON has no infinity or NaN, so they pass through gjson as numbers that no
// document holds, and fromGJSON turns them back.
const nonFiniteMark = ".0E+099999"

var nonFiniteStandIns = map[string]string{".inf": "1" + nonFiniteMark, "-.inf": "-1" + nonFiniteMark, ".nan": "2" + nonFiniteMark}

func appendJSON(b []byte, n *Node) []byte {
	switch {
	case n.Kind == Null:
		return append(b, "null"...)
	case n.nonFinite():
		return append(b, nonFiniteStandIns[n.Text]...)
	case n.Kind == String:
		return tftext.AppendQuoted(b, n.Text)
	case n.Kind < String:
		return append(b, n.Text...)
	}
	brackets := "[]"
	if n.Kind == Map {
		brackets = "{}"
	}
	b = append(b, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			b = append(b, ',')
		}
		if n.Kind == Map {
			b = append(tftext.AppendQuoted(b, n.Keys[i]), ':')
		}
		b = appendJSON(b, item)
	}
	return append(b, brackets[1])
}
