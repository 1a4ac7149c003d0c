package leak_test

import (
	"bytes"
	"encoding/base64"
	"io"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/internal/leak"
)

const pemKey = "-----BEGIN PRIVATE KEY-----\nMIIEfirstlineofthekey\nsecondlineofthekey==\n-----END PRIVATE KEY-----\n"

var matcher = leak.NewMatcher([]leak.Secret{
	{"short", "hunter2"},
	{"word", "notfound"},
	{"longer", "notfound-and-more"},
	{"overlap", "and-more-yet"},
	{"prompt", "value:0123456789"},
	{"key", pemKey},
	{"header", "Bearer made-up-token-0123456789"},
	{"docker", `{"auths":{"r":{"password":"made-up-inner"}}}`},
	{"phrase", "correct horse battery staple and a few more"},
	{"path", "made/up+pass word="},
	{"separator", "first\u2028later"},
	{"number", "123456789012"},
	{"accent", "cafe\u0301-au-lait"},
	{"google", "{\n  \"type\": \"service_account\",\n  \"project_id\": \"some-project\",\n  \"private_key_id\": \"made-up-id\"\n}"},
	{"quote", `"starts with a quote`},
}, 8)

func TestRedact(t *testing.T) {
	b64 := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for text, want := range map[string]string{
		"hunter2 not found":      "hunter2 not found",
		"notfound notfound":      "[redacted word] [redacted word]",
		"notfoundnotfound":       "[redacted word][redacted word]",
		"notfound-and-more.":     "[redacted longer].",
		"notfound-and-more-yet.": "[redacted longer][redacted overlap].",
		`C:\notfound`:            `C:\n[redacted word]`,
		"a: " + b64("notfound"):  "a: [redacted word]",
		pemKey:                   "[redacted key]\n",

		"token made-up-token-0123456789": "token [redacted header]",
		`password = "made-up-inner"`:     `password = "[redacted docker]"`,
		`{"a":"\"starts with a quote"}`:  `{"a":"[redacted quote]"}`,

		"/made/up+pass%20word=":    "/[redacted path]",
		"made%2fup%2bpass+word%3d": "[redacted path]",
		"'first\u2028    later'":   "'[redacted separator]'",
		"1.23456789012e+11":        "[redacted number]",
		"caf\u00e9-au-lait":        "[redacted accent]",

		`"type": "service_account", some-project made-up-id`: `"type": "service_account", some-project [redacted google]`,

		"+ correct horse battery staple and a few\n\x1b[32m+\x1b[0m more": "+ [redacted phrase]",
		"a: correct horse battery\na: staple and a few more":              "a: [redacted phrase]\na: [redacted phrase]",

		"+ -----BEGIN PRIVATE KEY-----\n+ MIIEfirstlineofthekey\n+ secondlineofthekey==\n+ -----END PRIVATE KEY-----\n": "+ [redacted key]\n",
		"a: -----BEGIN PRIVATE KEY-----\na: MIIEfirstlineofthekey\na: secondlineofthekey==\n": "a: -----BEGIN PRIVATE KEY-----\n" +
			"a: [redacted key]\na: [redacted key]\n",
	} {
		assert.Equal(t, want, matcher.Redact(text))
	}
	assert.True(t, matcher.In(b64(`{"auth":"`+b64("user:notfound")+`"}`)))
	assert.Equal(t, []string{"short"}, matcher.TooShort)
	assert.Equal(t, "a", leak.NewMatcher(nil, 8).Redact("a"))
}

// Charts do this with toYaml and b64enc. The indentation changes the base64 of the whole.
func TestSecretsInEncodedYAML(t *testing.T) {
	for _, shift := range []string{"", "a", "aa"} {
		document := shift + "key: |\n  " + strings.ReplaceAll(pemKey, "\n", "\n  ") + "\nfolded: correct horse battery\n  staple and a few more\n"
		visible := ""
		for _, piece := range regexp.MustCompile(`\[redacted \w+\]`).Split(matcher.Redact(base64.StdEncoding.EncodeToString([]byte(document))), -1) {
			for skip := range min(4, len(piece)) {
				decoded, _ := base64.RawStdEncoding.DecodeString(piece[skip:])
				visible += string(decoded) + "\n"
			}
		}
		assert.Contains(t, visible, "folded:")
		assert.NotRegexp(t, "MII|first|second|thekey|corr|horse|batt|stap|few|more", visible)
	}
}

// screen is what a redactor's timer and the test share.
type screen struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *screen) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *screen) after(pause time.Duration) string {
	time.Sleep(pause)
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func TestPauses(t *testing.T) {
	for _, c := range []struct {
		first       string
		pause       time.Duration
		shown       string
		rest, final string
	}{
		{"Enter a value:\x1b[0m \x1b[0m", 60 * time.Millisecond, "Enter a value:\x1b[0m \x1b[0m", "yes", "Enter a value:\x1b[0m \x1b[0myes"},
		{"is notf", time.Second, "is ", "ound.", "is [redacted word]."},
		{"is notf", 3 * time.Second, "is notf", "ound.", "is notf[redacted word]."},
		{"is value:012345\n", time.Hour, "is ", "6789", "is [redacted prompt]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			out := &screen{}
			r := matcher.NewRedactor(out)
			_, _ = io.WriteString(r, c.first)
			assert.Equal(t, c.shown, out.after(c.pause))
			_, _ = io.WriteString(r, c.rest)
			require.NoError(t, r.Close())
			assert.Equal(t, c.final, out.after(time.Hour))
		})
	}
}

func TestEndlessFillerIsNotHeldBack(t *testing.T) {
	for start, filler := range map[string]string{"value:0123": " ", "value:01234": `\`, "v": " "} {
		out := &screen{}
		r := matcher.NewRedactor(out)
		_, _ = io.WriteString(r, start)
		for range 64 {
			_, _ = io.WriteString(r, strings.Repeat(filler, 32<<10))
		}
		assert.GreaterOrEqual(t, len(out.after(0)), 60*32<<10)
		require.NoError(t, r.Close())
	}
}

func TestEachFindsASecretAcrossItsWindows(t *testing.T) {
	for at := 1<<20 - 12; at <= 1<<20+1; at++ {
		var offsets []int
		matcher.Each(append(bytes.Repeat([]byte("."), at), "notfound...."...), func(offset int, _ []string) { offsets = append(offsets, offset) })
		require.NotEmpty(t, offsets)
		assert.Equal(t, at, offsets[0])
	}
}
