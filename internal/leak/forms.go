package leak

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
)

const (
	// escapeDepth allows for a YAML value, quoted in Helm's error, in a JSON log.
	escapeDepth = 3
	// Forms multiply, so a secret over largeSecret bytes gets only one layer of each kind.
	largeSecret = 8 << 10
)

// forms returns the texts that give away a secret or a part of it.
func forms(secret string, minLength, base64Depth int) []string {
	depth := escapeDepth
	if len(secret) > largeSecret {
		depth, base64Depth = 1, 1
	}
	all := escaped(secret, depth)
	for _, part := range parts(secret) {
		if len(part) >= minLength {
			// YAML indents a secret's lines, and a chart then encodes the whole document.
			all = append(append(all, escaped(part, min(depth, 2))...), inBase64(part)[:3]...)
		}
	}
	// A file's last line break is often trimmed, and a value is often escaped, before it is encoded.
	for _, text := range distinct(append(escaped(secret, 1), strings.TrimSpace(secret))) {
		all = append(all, inBase64(text)...)
	}
	layer := inBase64(secret)
	for _, text := range layer {
		all = append(all, url.QueryEscape(text), urlAlphabet.Replace(text))
	}
	for range base64Depth - 1 {
		var next []string
		for _, text := range layer {
			next = append(next, inBase64(text)[:3]...)
		}
		all, layer = append(all, next...), next
	}
	for _, text := range all {
		if strings.HasPrefix(text, "n") {
			all = append(all, `\`+text) // after a backslash, the skeleton loses that n
		}
		if trimmed := strings.Trim(text, "+-"); trimmed != text {
			all = append(all, trimmed) // wrapping can leave the first or last character alone, where it looks like a plan's mark
		}
	}
	// Terraform joins each letter with its accent, in every string that it handles.
	if joined := norm.NFC.String(secret); joined != secret {
		all = append(all, forms(joined, minLength, base64Depth)...)
	}
	return distinct(all)
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}

// inBase64 returns text in base64 at each of the three offsets, cut to the
// characters that depend on no neighbouring byte, and last as a whole.
func inBase64(text string) (encoded []string) {
	for offset := range 3 {
		shifted := base64.RawStdEncoding.EncodeToString(append(make([]byte, offset), text...))
		start := min((offset*8+5)/6, len(shifted))
		encoded = append(encoded, shifted[start:max(start, (offset+len(text))*8/6)])
	}
	return append(encoded, base64.StdEncoding.EncodeToString([]byte(text)))
}

// escaped returns text with up to depth escapings, one inside another.
func escaped(text string, depth int) []string {
	all, layer := []string{text}, []string{text}
	seen := map[string]bool{text: true}
	for round := range depth {
		var next []string
		for _, inner := range layer {
			forms := quoted(inner)
			if round < max(1, depth-1) { // nobody puts text into a URL after that much quoting, and it would multiply the forms
				forms = append(forms, inURL(inner)...)
			}
			for _, form := range forms {
				key := form
				if round > 0 {
					key = skeletonOf(form) // most forms of this depth differ only in their backslashes
				}
				if !seen[key] {
					seen[key], next = true, append(next, form)
				}
			}
		}
		// What is URL-encoded has nothing left to escape.
		all, layer = append(all, next...), slices.DeleteFunc(slices.Clone(next), isURLSafe)
	}
	return all
}

func isURLSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.%+", r)
	})
}

var (
	urlAlphabet = strings.NewReplacer("+", "-", "/", "_")
	// Each of these undoes a difference between Go's url.QueryEscape and another language's function.
	asJavaScript = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
	asPython     = strings.NewReplacer("+", "%20", "%2F", "/")

	forSet = strings.NewReplacer(`\`, `\\`, ",", `\,`)
	forHCL = strings.NewReplacer("${", "$${", "%{", "%%{")
)

func inURL(text string) []string {
	query := url.QueryEscape(text)
	if query == text {
		return nil
	}
	return distinct([]string{
		query, strings.ReplaceAll(query, "+", "%20"), asJavaScript.Replace(query), asPython.Replace(query), asDotNet(query),
		url.PathEscape(text), (&url.URL{Path: text}).EscapedPath(), url.User(text).String(),
	})
}

// asDotNet writes the digits after each % in lower case.
func asDotNet(query string) string {
	out := []byte(query)
	for i, c := range out {
		if c == '%' {
			copy(out[i+1:], strings.ToLower(query[i+1:i+3]))
		}
	}
	return string(out)
}

func quoted(text string) []string {
	if isURLSafe(text) {
		return nil
	}
	unquote := func(s string) string { return s[1 : len(s)-1] }
	all := []string{
		unquote(inGoJSON(text, true)), unquote(inGoJSON(text, false)),
		inJSON(text, unicode.MaxRune), inJSON(text, unicode.MaxASCII), inJSON(text, '~'),
		unquote(strconv.Quote(text)), forHCL.Replace(text), forSet.Replace(text),
		strings.ReplaceAll(text, "'", "''"), strings.ReplaceAll(text, "'", `'\''`), // YAML's and the shell's single quotes
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
		if scalar, err := yaml.Marshal(&yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}); err == nil {
			all = append(all, unquote(strings.TrimSpace(string(scalar))))
		}
	}
	return distinct(all)
}

func inGoJSON(text string, escapeHTML bool) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(escapeHTML)
	_ = encoder.Encode(text) // a string cannot fail
	return strings.TrimSpace(out.String())
}

// inJSON escapes as most libraries other than Go's do: only what JSON demands, and the characters above highest.
func inJSON(text string, highest rune) string {
	var out strings.Builder
	for _, r := range text {
		switch short := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case short >= 0:
			out.WriteString(`\` + `"\bfnrt`[short:short+1])
		case r < ' ' || r > highest:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
