// Package leak finds texts in the encodings that templates and tools give them.
package leak

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"slices"
	"strings"
)

// A docker config holds base64 and is itself base64 in a Secret; one more for good measure.
const base64Depth = 3

// Finder looks for texts: plain, URL-encoded, and in base64 at any offset.
type Finder struct{ forms []string }

// NewFinder prepares a search for any of the texts.
func NewFinder(texts ...string) Finder {
	var layer []string
	for _, text := range texts {
		layer = append(layer, text, url.QueryEscape(text))
	}
	all := slices.Clone(layer)
	for range base64Depth {
		var next []string
		for _, text := range layer {
			// Keep the characters that depend on no neighbouring byte.
			for offset := range 3 {
				encoded := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
				next = append(next, encoded[(offset*8+5)/6:(offset+len(text))*8/6])
			}
		}
		all, layer = append(all, next...), next
	}
	slices.Sort(all)
	return Finder{slices.Compact(all)}
}

// In reports whether text holds one of the finder's texts.
func (f Finder) In(text string) bool {
	plain := unwrap(text)
	return slices.ContainsFunc(f.forms, func(form string) bool { return strings.Contains(plain, form) })
}

// unwrap undoes percent escapes and the wrapping of long lines.
func unwrap(text string) string {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if decoded, err := hex.DecodeString(text[i+1 : i+3]); err == nil {
				c, i = decoded[0], i+2
			}
		}
		if c != '\n' && c != '\r' && (c != ' ' || i > 0 && text[i-1] != '\n' && text[i-1] != ' ') {
			out = append(out, c)
		}
	}
	return string(out)
}
