package decrypt

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/getsops/sops/v3/logging"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/sopsfile"
)

func TestErrorsKeepTheirKinds(t *testing.T) {
	open := opener(t)
	file := string(key.Encrypt("yaml", "a: x\nl: [y]\nb_unencrypted: z\n"))
	for text, kind := range map[string]error{
		"a: x": ErrNotEncrypted,
		string(sopsfile.NewKey().Encrypt("yaml", "a: x")):                 ErrNoKey,
		strings.Replace(file, "b_unencrypted: z", "b_unencrypted: !", 1):  ErrAltered,
		strings.Replace(file, "l:\n", "l:\n    #added\n    - added\n", 1): ErrAltered,
		"new: added\n" + file: ErrAltered,
	} {
		_, err := open("", []byte(text))
		assert.ErrorIs(t, err, kind, text)
	}
	doc, err := open("", []byte(file))
	require.NoError(t, err)
	for _, path := range []string{"b", "b*.c"} {
		_, err = doc.Roots[0].Select(path)
		assert.ErrorIs(t, err, ErrNoMatch)
	}
}

func TestSopsMayLogButIsGivenNoComment(t *testing.T) {
	var logged bytes.Buffer
	logger := logging.Loggers["SOPS"]
	require.IsType(t, os.Stderr, logger.Out, "importing the package leaves the logger alone")
	logger.SetOutput(&logged)
	defer logger.SetOutput(os.Stderr)

	file := "# SECRET\n" + string(key.Encrypt("yaml", "a: x\n"))
	_, err := opener(t)("", []byte(file))
	require.NoError(t, err)
	_, err = opener(t)("", []byte("# SECRET\nnew: 1\n"+file))
	require.Error(t, err)
	assert.Empty(t, logged.String())
}

func TestAKeyringWorksAfterACancelledCall(t *testing.T) {
	dir := t.TempDir()
	started := filepath.Join(dir, "started")
	t.Setenv("HOME", dir)
	// The command hangs the first time, and answers the second.
	t.Setenv("SOPS_AGE_KEY_CMD", "sh -c 'test -e "+started+" && exec cat "+key.Save(dir)+"; touch "+started+"; sleep 600'")
	keyring, file := NewKeyring(Identity{}), File{Data: key.Encrypt("yaml", "a: x\n")}

	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		assert.EventuallyWithT(t, func(c *assert.CollectT) { assert.FileExists(c, started) }, time.Minute, 10*time.Millisecond)
	}()
	_, err := keyring.Open(ctx, file)
	require.ErrorIs(t, err, context.Canceled)
	_, err = keyring.Open(t.Context(), file)
	require.NoError(t, err)
}

func TestNumbersThatAreNotFiniteKeepTheirType(t *testing.T) {
	doc, err := opener(t)("", key.Encrypt("yaml", "x: .inf\ny: -.inf\nz: .nan\n"))
	require.NoError(t, err)
	found, err := doc.Roots[0].Select("{x,y,z}")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"x": ".inf", "y": "-.inf", "z": ".nan"}, found.Flatten())
	_, err = found.JSON()
	require.ErrorContains(t, err, "x is not a finite number")
	_, err = doc.Roots[0].Select("@tostr")
	require.ErrorContains(t, err, "not finite")
}
