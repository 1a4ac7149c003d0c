//go:build unix

package tests

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"tfsecrets/tests/sopsfile"
)

// hangFor is a key command that hangs for one recipient, and gives our key for any other.
func hangFor(recipient string) []string {
	return []string{"SOPS_AGE_KEY_CMD=sh -c 'test $SOPS_AGE_RECIPIENT = " + recipient + " || exec echo " + key.Private +
		"; echo $$ > pid.new; mv pid.new pid; exec sleep 600'"}
}

func (u *user) assertKeyCommandGone() {
	u.t.Helper()
	pid, err := strconv.Atoi(strings.TrimSpace(u.read("pid")))
	require.NoError(u.t, err)
	assert.ErrorIs(u.t, syscall.Kill(pid, syscall.SIGKILL), syscall.ESRCH, "the key command outlived the program")
}

func TestALosingKeyCommandIsStopped(t *testing.T) {
	t.Parallel()
	slow := sopsfile.NewKey().Public
	u := newUser(t, hangFor(slow)...)
	u.sopsEncrypt("--age", slow+","+key.Public)
	u.opens()
	u.assertKeyCommandGone()
}

func TestSIGTERMIsNoTimeout(t *testing.T) {
	t.Parallel()
	u := newUser(t, hangFor(key.Public)...)
	u.encrypt("a.yaml", "a: x\n")
	cmd := u.Command("tfsecrets", "decrypt", "--file", "a.yaml")
	var said strings.Builder
	cmd.Stderr = &said
	require.NoError(t, cmd.Start())
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(u.Dir, "pid"))
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.Error(t, cmd.Wait())
	assert.Equal(t, "tfsecrets: error: a.yaml: interrupted\ntfsecrets: hint: it is safe to run again\n", said.String())
	u.assertKeyCommandGone()
}

func TestBlockedOutputEndsAtTheTimeoutOrASignal(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	u.encrypt("a.yaml", "a: "+strings.Repeat("x", 2<<20)+"\n")
	for _, timeout := range []string{"5s", "1h"} {
		reader, writer, err := os.Pipe()
		require.NoError(t, err)
		defer reader.Close()
		cmd := u.Command("tfsecrets", "decrypt", "--file", "a.yaml", "--timeout", timeout)
		cmd.Stdout, cmd.Stderr = writer, writer
		require.NoError(t, cmd.Start())
		require.NoError(t, writer.Close())
		awaitText(t, reader, `{"a":"x`)
		if timeout == "1h" {
			require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		}
		require.EqualError(t, cmd.Wait(), "exit status 1")
	}
}

func TestSIGTERMEndsRedactWhoseOutputIsBlocked(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	u.encrypt("a.yaml", "a: made-up-value\n")
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	// This output is more than one pipe holds and less than two do, so redact is stuck and the command is not.
	cmd := u.Command("tfsecrets", "redact", "--file", "a.yaml", "--", "sh", "-c", "seq 17000; touch written; exec sleep 600")
	cmd.Stdout = writer
	require.NoError(t, cmd.Start())
	require.NoError(t, writer.Close())
	require.Eventually(t, func() bool {
		_, err := os.Stat(filepath.Join(u.Dir, "written"))
		return err == nil
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	require.EqualError(t, cmd.Wait(), "exit status 143")
}
