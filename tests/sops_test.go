package tests

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/getsops/sops/v3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"tfsecrets/tests/sopsfile"
)

// decoded returns one value of a result, whatever bytes it holds.
func (u *user) decoded(file, output string) string {
	u.t.Helper()
	value, err := base64.StdEncoding.DecodeString(u.result("decrypt", "--file", file, "--output", output, "--base64")[output])
	require.NoError(u.t, err)
	return string(value)
}

func TestAgreesWithSopsOnRandomDocuments(t *testing.T) {
	need(t, "sops")
	u := keyHolder(t)
	sopsfile.Check(t, 60, func(t *rapid.T) {
		format := rapid.SampledFrom([]string{"yaml", "json"}).Draw(t, "format")
		plain, err := sopsfile.Store("json").EmitPlainFile(sops.TreeBranches{append(sopsfile.Document().Draw(t, "document"), sops.TreeItem{Key: "last", Value: "x"})})
		require.NoError(t, err)
		u.write("plain.json", string(plain))
		u.run("sops", "encrypt", "--age", key.Public, "--output-type", format, "--output", "a."+format, "plain.json")
		require.JSONEq(t, u.run("sops", "decrypt", "--output-type", "json", "a."+format).Out, u.decoded("a."+format, "json"))
	})
}

func TestRawIsWhatSopsPrints(t *testing.T) {
	t.Parallel()
	need(t, "sops")
	u := keyHolder(t)
	const yaml = "# head\n\n# about a\na: &x {b: 1} # beside\nl:\n  # mark\n  - |\n    two\n    lines\n  - <<: *x\n---\n# second\nwhen: 2030-01-02\n# foot\n"
	for _, c := range []struct {
		name, plain string
		flags       []string
	}{
		{"a.yaml", yaml, nil},
		{"b.yaml", yaml, []string{"--encrypted-regex", "^l$"}},
		{"a.json", `{"a": {"b": [1.5, null, "é", {}]}, "c": []}`, nil},
		{"a.env", "# c\nexport A=\"x\"\nB=a\\nb\nC=\n", nil},
		{"a.ini", "top = 1\n; about\n[s]\n# key\na = b c\n[t]\n", nil},
		{"b.ini", "[s]\na = b\n", nil},
		{"a.bin", "\x00\xff\r\n", nil},
	} {
		u.write(c.name, c.plain)
		u.run("sops", append(append([]string{"encrypt", "--in-place", "--age", key.Public}, c.flags...), c.name)...)
		assert.Equal(t, u.run("sops", "decrypt", c.name).Out, u.decoded(c.name, "raw"), c.name)
	}
}

func TestTheRemedyForADuplicateKeyWorks(t *testing.T) {
	t.Parallel()
	need(t, "sops")
	u := keyHolder(t)
	twice := sops.TreeBranches{{{Key: "a", Value: "old"}, {Key: "a", Value: "value"}}}
	u.write("a.yaml", string(key.EncryptTree("yaml", twice, sops.Metadata{})))
	u.cannotOpen("delete one of the two in a text editor")
	_, rest, _ := strings.Cut(u.read("a.yaml"), "\n")
	u.write("a.yaml", rest)
	u.cannotOpen("its MAC does not match")
	u.run("sops", "--rotate", "--in-place", "--ignore-mac", "a.yaml")
	u.opens()
}
