package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsecrets/tests/lab"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSmallFilesWithHugeResultsAreRefused(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	var below, picks []string
	for i := range 200 {
		below, picks = append(below, fmt.Sprintf("k%d: x", i)), append(picks, fmt.Sprintf("--pick=p%d=big", i))
	}
	long := strings.Repeat("k", 1<<20)
	u.encrypt("key.yaml", "small: x\n? "+long+"\n: {"+strings.Join(below, ", ")+"}\n")
	u.encrypt("value.yaml", "big: "+long+"\n")
	for _, args := range [][]string{
		{"decrypt", "--file", "key.yaml"},
		{"helm", "--file", "key.yaml", "--output", "sealed"},
		{"redact", "--file", "key.yaml"},
		append([]string{"decrypt", "--file", "value.yaml"}, picks...),
		{"helm", "--values", "a: " + strings.Repeat("ref+sops://value.yaml#/big+", 200)},
	} {
		assert.Contains(t, u.fails(args...), "the result would be too large: the limit is 128 MiB")
	}
	assert.Equal(t, map[string]string{"value": "x"}, u.result("decrypt", "--file", "key.yaml", "--select", "small"))
}

func TestTheFilesOfOneCallHaveALimit(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	args := []string{"decrypt"}
	for i := range 32 {
		name := fmt.Sprint(i, ".yaml")
		u.write(name, "")
		require.NoError(t, os.Truncate(filepath.Join(u.Dir, name), 57<<20))
		args = append(args, "--file", name)
	}
	assert.Contains(t, u.fails(args...), "the limit for one call is 128 MiB")
}

func TestAFullTemporaryFolderIsNamed(t *testing.T) {
	t.Parallel()
	need(t, "terraform")
	u, _ := root(t, envSecret)
	u.tf(0, "terraform", "init")
	inSmallFolder := func(command string) lab.Result {
		return u.Run("unshare", "-rm", "sh", "-ec", `mount -t tmpfs -o size=4k small "$TMPDIR"; `+command)
	}
	if inSmallFolder("true").Status != 0 {
		t.Skip("needs user namespaces, to mount a small file system")
	}
	r := inSmallFolder(`echo > "$TMPDIR/filler"; tfsecrets bootstrap`)
	assert.Equal(t, 1, r.Status)
	assert.Contains(t, r.Err, "the temporary folder "+u.Home+" is full")
}
