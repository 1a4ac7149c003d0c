package leak_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"tfsecrets/internal/leak"
	"tfsecrets/tests/sopsfile"
)

// A secret is made of these words with awkward text between them, so that a test can see any part that gets through.
const word = "Zq7Kx"

var awkward = []string{
	" ", "  ", "\n", "\r\n", "\t", `\`, `\n`, `"`, "'", ",", "<&>", "${", "%{", "%41", "+", "/", "=", ": ", " #", "{", "n",
	"é", "日", "🎉", "\u2028", "\u00a0", "\x7f", "\x01", "│", "!(*)", "@", "-", " - ", "\n+ ",
}

func secrets() *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		var text strings.Builder
		for range rapid.SampledFrom([]int{2, 2, 2, 3, 3, 4, 4, 6, 6, 12}).Draw(t, "words") {
			text.WriteString(strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 2).Draw(t, "between"), "") + word)
		}
		// Some are long enough to be searched for in pieces.
		text.WriteString(strings.Repeat(word, rapid.SampledFrom([]int{0, 0, 0, 0, 0, 0, 0, 450}).Draw(t, "padding")))
		return text.String() + rapid.SampledFrom(append(awkward, "")).Draw(t, "end")
	})
}

func inYAML(style yaml.Style) func(string) string {
	return func(s string) string {
		text, _ := yaml.Marshal(map[string]*yaml.Node{"key": {Kind: yaml.ScalarNode, Style: style, Value: s}})
		return string(text)
	}
}

var quotings = map[string]func(string) string{
	"Go":  strconv.Quote,
	"HCL": func(s string) string { return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(strconv.Quote(s)) },
	"set": strings.NewReplacer(`\`, `\\`, ",", `\,`, "{", `\{`).Replace,
	"JSON": func(s string) string {
		text, _ := json.Marshal(s)
		return string(text)
	},
	"JSON with HTML": func(s string) string {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(s)
		return text.String()
	},
	"YAML":        inYAML(0),
	"YAML single": inYAML(yaml.SingleQuotedStyle),
	"YAML double": inYAML(yaml.DoubleQuotedStyle),
}

// wrap breaks lines at spaces and draws a gutter, as Terraform does for an error.
func wrap(text string, width int) string {
	lines := regexp.MustCompile(fmt.Sprintf(`(.{%d}\S*) +`, width)).ReplaceAllString(text, "$1\n")
	return strings.ReplaceAll(lines, "\n", "\n\x1b[31m│\x1b[0m \x1b[0m")
}

func redactInPieces(t *rapid.T, m *leak.Matcher, text string) string {
	var out strings.Builder
	r := m.NewRedactor(&out)
	for size := rapid.IntRange(1, 1+len(text)/3); text != ""; {
		n, err := r.Write([]byte(text[:min(len(text), size.Draw(t, "write"))]))
		require.NoError(t, err)
		text = text[n:]
	}
	require.NoError(t, r.Close())
	return out.String()
}

func TestNoPartOfASecretGetsThrough(t *testing.T) {
	names := []string{"Go", "HCL", "set", "JSON", "JSON with HTML", "YAML", "YAML single", "YAML double"}
	sopsfile.Check(t, 2000, func(t *rapid.T) {
		secret := secrets().Draw(t, "secret")
		m := leak.NewMatcher([]leak.Secret{{Name: "a.b", Text: secret}}, 8)
		text, visible := secret, word
		around := rapid.StringMatching(`[a-f%\\:]{0,5}`)
		switch kind := rapid.SampledFrom([]string{"quoted", "quoted", "url", "base64"}).Draw(t, "kind"); kind {
		case "quoted":
			for _, name := range rapid.SliceOfN(rapid.SampledFrom(names), 0, 2).Draw(t, "quotings") {
				text = quotings[name](text)
			}
		case "url":
			text = rapid.SampledFrom([]string{url.QueryEscape(text), url.PathEscape(text), url.UserPassword("u", text).String()}).Draw(t, "url")
		default:
			if rapid.Bool().Draw(t, "in JSON") {
				text = quotings["JSON"](text)
			}
			before := around.Draw(t, "encoded before")
			text = base64.StdEncoding.EncodeToString([]byte(before + text + around.Draw(t, "encoded after")))
			visible = text[len(before)*4/3+3:][:6]
			if rapid.Bool().Draw(t, "in lines") {
				text = regexp.MustCompile(`.{76}`).ReplaceAllString(text, "$0\n")
			}
		}
		text = "before " + around.Draw(t, "before") + text + around.Draw(t, "after") + " after"
		if rapid.Bool().Draw(t, "wrapped") {
			text = wrap(text, rapid.IntRange(8, 78).Draw(t, "width"))
		}
		require.Contains(t, text, visible)

		out := redactInPieces(t, m, text)
		require.NotContains(t, out, visible, "from %q", text)
		require.Regexp(t, `(?s)^before.*\[redacted a\.b\].*after$`, out)
		require.Equal(t, m.Redact(text), out, "the writes' boundaries make no difference")
	})
}

func TestAllElsePassesThrough(t *testing.T) {
	sopsfile.Check(t, 2000, func(t *rapid.T) {
		secret := secrets().Draw(t, "secret")
		m := leak.NewMatcher([]leak.Secret{{Name: "a", Text: secret}}, 8)
		// A secret's line can be one word, so the text has only a word's start.
		pieces := rapid.SampledFrom(append(awkward, word[:4], "\x1b[1;31m", "\x1b[", "\xe2\x94", "\xff", "\x00"))
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		require.Equal(t, text, redactInPieces(t, m, text))
	})
}
