package leak_test

import (
	"bytes"
	"encoding/base64"
	"io"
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

		"+ -----BEGIN PRIVATE KEY-----\n+ MIIEfirstlineofthekey\n+ secondlineofthekey==\n": "+ -----BEGIN PRIVATE KEY-----\n" +
			"+ [redacted key]\n+ [redacted key]\n",
	} {
		assert.Equal(t, want, matcher.Redact(text))
	}
	assert.True(t, matcher.In(b64(`{"auth":"`+b64("user:notfound")+`"}`)))
	assert.Equal(t, []string{"short"}, matcher.TooShort)
	assert.Equal(t, "a", leak.NewMatcher(nil, 8).Redact("a"))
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
	for _, filler := range []string{" ", `\`} {
		out := &screen{}
		r := matcher.NewRedactor(out)
		_, _ = io.WriteString(r, "value:0123")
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
