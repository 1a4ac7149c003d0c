// Package tftext knows what Terraform does to strings: it replaces invalid
// UTF-8 and normalises to NFC, both in silence.
package tftext

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Altered says why Terraform would change s, or "" if it would not.
func Altered(s string) string {
	switch {
	case !utf8.ValidString(s):
		return "is not UTF-8 text"
	case norm.NFC.QuickSpanString(s) < len(s) && norm.NFC.String(s) != s:
		return "is not in Unicode normal form C"
	}
	return ""
}

// JSON encodes plain values, lists and maps, with the escapes of AppendQuoted.
func JSON[T any](v T) string {
	var plain strings.Builder
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v) // those always encode
	text := strings.TrimSuffix(plain.String(), "\n")
	return string(appendEscaped(make([]byte, 0, len(text)), text, true))
}

// AppendQuoted appends s as a string that JSON and YAML read alike. Combining
// marks are escaped, or NFC would fuse one with the n of a \n before it. Bytes
// that are not UTF-8 pass through.
func AppendQuoted(b []byte, s string) []byte {
	return append(appendEscaped(append(b, '"'), s, false), '"')
}

// appendEscaped leaves quotes and backslashes alone in text that isJSON already.
func appendEscaped(b []byte, s string, isJSON bool) []byte {
	start := 0
	for i := 0; i < len(s); {
		c := s[i]
		if c >= ' ' && c < 0x7f && (isJSON || c != '"' && c != '\\') {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if c < utf8.RuneSelf || size > 1 && needsEscape(r, s[i:i+size]) {
			b = appendEscape(append(b, s[start:i]...), r)
			start = i + size
		}
		i += size
	}
	return append(b, s[start:]...)
}

func needsEscape(r rune, encoded string) bool {
	switch {
	case r > 0xffff: // YAML has no surrogate pairs, and JSON has nothing else
		return false
	case r < 0xa0, r == 0x2028, r == 0x2029, r == 0xfeff, r >= 0xfffe: // YAML's line breaks and unprintables
		return true
	}
	return !norm.NFC.PropertiesString(encoded).BoundaryBefore() || norm.NFC.QuickSpanString(encoded) == 0
}

func appendEscape(b []byte, r rune) []byte {
	switch r {
	case '"', '\\':
		return append(b, '\\', byte(r))
	case '\n':
		return append(b, `\n`...)
	case '\r':
		return append(b, `\r`...)
	case '\t':
		return append(b, `\t`...)
	}
	return fmt.Appendf(b, `\u%04x`, r)
}
