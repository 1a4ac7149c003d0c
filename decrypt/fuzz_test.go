package decrypt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/getsops/sops/v3"
	"github.com/getsops/sops/v3/aes"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"tfsecrets/internal/fault"
	"tfsecrets/tests/sopsfile"
)

// FuzzOpen wants a document or one of our own errors, from any input.
func FuzzOpen(f *testing.F) {
	open := opener(f)
	for format, sample := range samples {
		f.Add(key.Encrypt(format, sample.plain))
	}
	f.Add([]byte("a: 1\n---\nb: &b [*b]\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, err := Inspect(File{Data: data})
		// Any other kind of key would be asked for over the network.
		if sealed, loadErr := load(File{Data: data}); loadErr == nil && onlyAge(sealed.Metadata) {
			if doc, err = open("", data); err == nil {
				_, err = doc.Raw()
			}
		}
		if err != nil {
			require.NotContains(t, fault.Of(err).Cause, "unexpected failure")
			require.NotEmpty(t, fault.Of(err).Next)
		} else {
			require.NotEmpty(t, doc.Roots)
		}
	})
}

func onlyAge(meta sops.Metadata) bool {
	for _, master := range slices.Concat(meta.KeyGroups...) {
		if master.TypeToIdentifier() != "age" {
			return false
		}
	}
	return true
}

// FuzzCipher holds our cipher to sops's: it accepts nothing that sops refuses,
// and all that sops writes.
func FuzzCipher(f *testing.F) {
	dataKey := bytes.Repeat([]byte{7}, 32)
	ours, err := newCipher(dataKey)
	require.NoError(f, err)
	for _, value := range []any{"text", 42, 1.5, true, time.Unix(1e9, 0).UTC(), sops.Comment{Value: "c"}} {
		text, err := aes.NewCipher().Encrypt(value, dataKey, "a:")
		require.NoError(f, err)
		got, err := ours.Decrypt(text, nil, "a:")
		require.NoError(f, err)
		require.Equal(f, value, got)
		f.Add(text, "a:")
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		sealed, err := aes.NewCipher().Encrypt(text, dataKey, path)
		require.NoError(t, err)
		got, err := ours.Decrypt(sealed, nil, path)
		require.NoError(t, err)
		require.Equal(t, text, got)

		// sops panics on type:bytes.
		if got, err := ours.Decrypt(text, nil, path); err == nil && !strings.Contains(text, "type:bytes") {
			want, err := aes.NewCipher().Decrypt(text, dataKey, path)
			require.NoError(t, err)
			require.Equal(t, want, got)
		}
	})
}

const shortCiphertext = encPrefix + "YQ==,type:str]"

// describe prints a tree so that NaN equals itself.
func describe(branches sops.TreeBranches) string { return fmt.Sprintf("%#v", branches) }

func withoutComments(v any) any {
	switch v := v.(type) {
	case sops.TreeBranch:
		var out sops.TreeBranch
		for _, item := range v {
			if !isComment(item.Key) {
				out = append(out, sops.TreeItem{Key: item.Key, Value: withoutComments(item.Value)})
			}
		}
		return out
	case []any:
		var out []any
		for _, item := range v {
			if !isComment(item) {
				out = append(out, withoutComments(item))
			}
		}
		return out
	}
	return v
}

func values(branches sops.TreeBranches) string {
	var out sops.TreeBranches
	for _, branch := range branches {
		if kept := withoutComments(branch).(sops.TreeBranch); kept != nil {
			out = append(out, kept)
		}
	}
	return describe(out)
}

// FuzzYAML holds the padded and lifted load to sops's plain one: the same values from any
// text, and the same comments too from text that sops wrote.
func FuzzYAML(f *testing.F) {
	for _, seed := range []string{samples["yaml"].plain, "# a\n\n# b\nk: v # c\n---\n# d\nl: [1]\n# e\n", "%YAML 1.1\n---\na: &x {b: 1}\nc: *x\n"} {
		f.Add([]byte(seed))
	}
	f.Add([]byte(strings.ReplaceAll("#E\na: &x E\nb: *x\nc: E d\nE: [\"E\"]\n", "E", shortCiphertext)))
	f.Add([]byte(strings.ReplaceAll("#E\na: E #E\nl:\n  - E\n", "E", shortCiphertext)))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := loadYAML(text)
		if !utf8.Valid(text) || bytes.Contains(text, []byte("\ufeff")) || checkAliases(text) != nil {
			return // load decodes text first, and sops would overflow its stack
		}
		want, wantErr := yamlStore().LoadPlainFile(text)
		if wantErr != nil || checkShape(want, YAML) != nil {
			return
		}
		require.NoError(t, err)
		require.Equal(t, values(want), values(got))

		for i := range want {
			want[i] = append(want[i], sops.TreeItem{Key: "metadata", Value: "last"})
		}
		written, err := yamlStore().EmitPlainFile(want)
		if err != nil {
			return
		}
		if want, err = yamlStore().LoadPlainFile(written); err == nil {
			got, err = loadYAML(written)
			require.NoError(t, err)
			require.Equal(t, describe(want), describe(got), "%s", written)
		}
	})
}

func FuzzJSONFrame(f *testing.F) {
	for _, seed := range []string{`{"a":["\\","\"}"],"b":{}} `, `{"a":1}{"a":2}`, `{"a":`, `{"a":"` + shortCiphertext + `"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := loadJSON(text)
		want, wantErr := sopsfile.Store("json").LoadPlainFile(text)
		if err == nil {
			require.True(t, json.Valid(text))
			require.NoError(t, wantErr)
			require.Equal(t, want, got)
		} else if json.Valid(text) && wantErr == nil {
			require.ErrorIs(t, err, errTooDeep)
		}
	})
}

func FuzzDotenv(f *testing.F) {
	f.Add([]byte(samples["dotenv"].plain))
	f.Add([]byte("A=x\r\n #b=c\nsops_mac=y\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := loadDotenv(text)
		want, wantErr := dotenvStore().LoadPlainFile(text)
		if wantErr != nil {
			return
		}
		require.NoError(t, err)
		// Only metadata lines are trimmed, and only they can turn CRLF into LF.
		if !bytes.Contains(text, []byte("sops_")) {
			require.Equal(t, values(want), values(got))
		}
	})
}

// FuzzINI holds the load in pieces to sops's plain one.
func FuzzINI(f *testing.F) {
	var long strings.Builder
	for i := range 2 * iniPieceKeys {
		fmt.Fprintf(&long, "; c\nk%d = v\n", i)
	}
	for _, seed := range []string{samples["ini"].plain, long.String(), "a=`x\na=1\n`\nb=1\\\nb=2\n-=1\n-=2\n", "[s]\na=1\na=2\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		got, err := loadINI(text)
		if bytes.Contains(text, []byte(iniPiece)) {
			require.Error(t, err)
			return
		}
		want, wantErr := iniStore().LoadPlainFile(text)
		require.Equal(t, wantErr == nil, err == nil)
		if err == nil && checkShape(got, INI) == nil {
			sections, _ := joinSections(want[0])
			require.Equal(t, describe(sops.TreeBranches{sections}), describe(got))
		}
	})
}

// FuzzPath holds the plain path parser to gjson and to Path.String.
func FuzzPath(f *testing.F) {
	for _, seed := range []string{`a.b`, `a\.b.0`, `@this.`, `l.#(a==1).a`, `{a,l}`, `l.01`} {
		f.Add(seed)
	}
	const text = `{"a":{"b":1,"":{"":2}},"a.b":[3],"":4,"l":[{"a":1},5]}`
	root, err := fromGJSON(gjson.Parse(text), 0)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, path string) {
		segments := Path(strings.Split(path, "/"))
		back, plain := ParsePath(segments.String())
		require.True(t, plain)
		require.Equal(t, segments, back)

		if len(path) > 200 || strings.Contains(path, "@pretty") {
			return // gjson's modifiers can be made to take any time
		}
		found, err := root.Select(path)
		if _, plain := ParsePath(path); plain && err == nil && !strings.HasPrefix(path, rootPrefix+"..") {
			require.Equal(t, gjson.Get(text, path).Raw, string(appendJSON(nil, found)))
		}
	})
}
