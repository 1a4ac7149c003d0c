package helm

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/decrypt"
)

const ciphertext = "ENC[AES256_GCM,data:YQ==,iv:Yg==,tag:Yw==,type:str]"

var marker = seal(&decrypt.Node{Ciphertext: ciphertext}).Text

// Markers are stored in state: another digest would show every secret as changed.
func TestMarkerFormat(t *testing.T) { assert.Equal(t, "tfsecretssealed1c3caab24c4aaaba", marker) }

func manifest(value string) []byte {
	return fmt.Appendf(nil, "kind: ConfigMap\n---\nkind: Secret\nmetadata: {name: db, namespace: prod}\ndata:\n  tls.key: %q\n", value)
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }

func TestGuardSeesThroughTemplates(t *testing.T) {
	for name, form := range map[string]func(string) string{
		"plain":           func(s string) string { return s },
		"urlquery":        url.QueryEscape,
		"path escape":     url.PathEscape,
		"b64enc":          b64,
		"urlquery b64enc": func(s string) string { return b64(url.QueryEscape(s)) },
		"b64enc urlquery": func(s string) string { return url.QueryEscape(b64(s)) },
		"docker config":   func(s string) string { return b64(`{"auth":"` + b64("user:"+s) + `"}`) },
		"wrapped":         func(s string) string { return regexp.MustCompile(`.{7}`).ReplaceAllString(b64(s), "$0\n  ") },
	} {
		for offset := range 4 {
			pad := strings.Repeat("x", offset)
			require.EqualError(t, Guard(manifest(form(pad+marker+pad))), `Secret prod/db: data.tls\.key holds a marker in place of its secret`, name)
			require.EqualError(t, Guard(manifest(form(pad+ciphertext))), `Secret prod/db: data.tls\.key holds sops ciphertext`, name)
			require.NoError(t, Guard(manifest(form(pad+"tfsecrets writes no ENC[AES256_GCM] here"))), name)
		}
	}
	require.Error(t, Guard(manifest(strings.ToUpper(marker))))
}

func TestGuardAndObjects(t *testing.T) {
	forOperator := "{kind: SopsSecret, spec: '" + ciphertext + "', sops: {mac: '" + ciphertext + "'}}"
	require.NoError(t, Guard([]byte(forOperator)))
	require.NoError(t, Guard(nil))
	require.EqualError(t, Guard([]byte("{kind: List, items: ["+forOperator+", {kind: Pod, args: [a, "+marker+"]}]}")),
		"Pod: args.1 holds a marker in place of its secret")
	require.ErrorContains(t, Guard([]byte(strings.Replace(forOperator, ciphertext, marker, 1))), "holds a marker")
	require.ErrorContains(t, Guard([]byte("{kind: AllowList, items: [], spec: "+marker+"}")), "AllowList: spec holds a marker")
	require.ErrorContains(t, Guard([]byte("a: [\n---\nb: "+marker)), "not valid YAML")
}

// FuzzGuard wants a marker found whatever stands around it.
func FuzzGuard(f *testing.F) {
	f.Add("a: &a [*a]\n", "%7", 1)
	f.Add("kind: List\nitems: [1]", "x ", 2)
	f.Fuzz(func(t *testing.T, before, prefix string, layers int) {
		_ = Guard([]byte(before))
		value := strings.ToValidUTF8(prefix, "") + marker
		for range layers & 3 {
			value = b64(value)
		}
		require.Error(t, Guard(manifest(value)))
	})
}
