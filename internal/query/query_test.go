package query

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"tfsecrets/internal/fault"
)

type settings struct {
	Text, Bulk string
	On         bool
	Wait       time.Duration
	List       []string
	Map        map[string]string
	Files      Paths
}

func read(text string) (s settings, err error) {
	bulk := String(&s.Bulk, "bulk", "X", "")
	bulk.Bulk = true
	err = NewSet([]Option{
		String(&s.Text, "text", "X", ""), bulk, Bool(&s.On, "on", ""), Duration(&s.Wait, "wait", ""),
		List(&s.List, "list", "X", ""), Map(&s.Map, "map", "X", ""), Files(&s.Files, "file", "X", ""),
	}).Read(strings.NewReader(text), "the test")
	return s, err
}

func TestSpellingsOfOneQuery(t *testing.T) {
	const native = `{"text": 12, "bulk": null, "on": true, "wait": "2s", "list": ["é"], "map": {"k": 1}, "file": {"n": "p"}}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(native + "\r\n")
	require.NoError(t, err)
	for _, text := range []string{
		native, "\ufeff" + native, utf16,
		`{"text": "12", "bulk": "", "on": "true", "wait": "2s", "list": "[\"é\"]", "map": "{\"k\": \"1\"}", "file": "{\"n\": \"p\"}"}`,
	} {
		got, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, settings{
			Text: "12", On: true, Wait: 2 * time.Second, List: []string{"é"}, Map: map[string]string{"k": "1"},
			Files: Paths{Paths: []string{"p"}, Names: []string{"n"}, Given: true},
		}, got)
	}
}

func TestQueryLimit(t *testing.T) {
	large := strings.Repeat("x", maxQuery)
	_, err := read(`{"bulk": "` + large + large + `"}`)
	require.NoError(t, err)
	_, err = read(`{"text": "` + large + `"}`)
	require.ErrorContains(t, err, "the limit is 1 MiB")
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{`{"text":"\ud83c\udf89","list":"[1,null]","map":"a=b"}`, `{"txt":1}`, `[]`, `{"file":["a"],"on":"x"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := read(text)
		for _, e := range fault.All(err) {
			require.ErrorIs(t, e, fault.ErrUsage)
			require.NotEmpty(t, e.Next)
		}
		var want map[string]any
		// The two differ only on halves of surrogate pairs.
		if err == nil && json.Unmarshal([]byte(text), &want) == nil && !strings.ContainsRune(got.Text, utf8.RuneError) {
			if value, ok := want["text"].(string); ok && value != "" {
				require.Equal(t, value, got.Text)
			}
		}
	})
}

func FuzzResult(f *testing.F) {
	f.Add("\n\u0303 \u2028\x7f\u0085\ufffe🎉\"\\\x00")
	f.Fuzz(func(t *testing.T, value string) {
		want := Result{"k": strings.ToValidUTF8(value, "")}
		var asJSON, asYAML Result
		require.NoError(t, json.Unmarshal(want.JSON(), &asJSON))
		require.NoError(t, yaml.Unmarshal(want.JSON(), &asYAML))
		require.Equal(t, []Result{want, want}, []Result{asJSON, asYAML})
	})
}
