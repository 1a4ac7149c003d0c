package tests

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// openTerminal returns the two ends of a real pseudo-terminal.
func openTerminal(t *testing.T) (screen, terminal *os.File) {
	t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = screen.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	return screen, terminal
}

// onTerminal runs tfsecrets with a terminal for input and errors, and returns what it shows.
func (u *user) onTerminal(args ...string) string {
	screen, terminal := openTerminal(u.t)
	cmd := u.Command("tfsecrets", args...)
	cmd.Stdin, cmd.Stderr = terminal, terminal
	require.NoError(u.t, cmd.Start())
	require.NoError(u.t, terminal.Close())
	shown, _ := io.ReadAll(screen) // ends with an error when the program has gone
	_ = cmd.Wait()
	return string(shown)
}

func TestOnATerminal(t *testing.T) {
	t.Parallel()
	u, _ := cloudUser(t)
	assert.Contains(t, u.onTerminal("decrypt"), "tfsecrets: \x1b[1;31merror:\x1b[0m one of file")
	assert.Contains(t, u.with("NO_COLOR=1").onTerminal("decrypt"), "tfsecrets: error: one of file")
	assert.Contains(t, u.onTerminal("push", "--secret", "a", "--value-file", "-"), "a terminal is never read")
	assert.Equal(t, "  a  seeded\r\n", u.onTerminal("seed", "--secret", "a"))

	slow := []string{"bootstrap", "--terraform", u.write("slow", "#!/bin/sh\nexec sleep 600\n"), "--timeout", "3s"}
	assert.Regexp(t, `\.\.\. \ds`, u.onTerminal(slow...))
	assert.NotContains(t, u.fails(slow...), "...")
}

// typing runs push --prompt, and for each pair in dialogue waits for the first text and types the second.
func (u *user) typing(dialogue ...string) (shown, result string, err error) {
	screen, terminal := openTerminal(u.t)
	before, err := unix.IoctlGetTermios(int(screen.Fd()), unix.TCGETS)
	require.NoError(u.t, err)
	cmd, out := u.Command("tfsecrets", "push", "--prompt", "--require", "pushed", "--timeout", "1m"), &strings.Builder{}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, out, terminal
	require.NoError(u.t, cmd.Start())
	require.NoError(u.t, terminal.Close())
	for buffer := make([]byte, 4096); ; {
		n, err := screen.Read(buffer)
		if err != nil {
			break // the program has gone
		}
		if shown += string(buffer[:n]); len(dialogue) > 0 && strings.HasSuffix(shown, dialogue[0]) {
			_, err = screen.WriteString(dialogue[1])
			require.NoError(u.t, err)
			dialogue = dialogue[2:]
		}
	}
	assert.Empty(u.t, dialogue, shown)
	after, err := unix.IoctlGetTermios(int(screen.Fd()), unix.TCGETS)
	require.NoError(u.t, err)
	assert.Equal(u.t, before, after, "the terminal's settings are back")
	err = cmd.Wait()
	return shown, out.String(), err
}

func TestPrompt(t *testing.T) {
	t.Parallel()
	u, cloud := cloudUser(t)
	u.result("seed", "--secret", "a,b,c,d")
	cloud.Add("done", "REAL-VALUE")
	long := strings.Repeat("made-up", 1000)

	shown, result, err := u.typing(
		"a (1 of 4): ", "made-up\x1b[D\r",
		"a (1 of 4): ", "wrong\x15made-upé\x7f!\r",
		"b (2 of 4): ", "\r",
		"c (3 of 4): ", "\x1b[200~"+long+"\rline 2\r\x1b[201~\r",
		"d (4 of 4): ", "\x04")
	require.EqualError(t, err, "exit status 3", shown)
	assert.Contains(t, shown, "not pushed: b, d\r\n")
	assert.JSONEq(t, `{"a":"added","b":"skipped","c":"added","d":"skipped","done":"kept"}`, result)
	assert.Contains(t, shown, "these still need a real value: a, b, c, d\r\n")
	assertHides(t, "the screen", shown, "made-up")
	assert.Equal(t, "made-up!", cloud.Served("a"))
	assert.Equal(t, long+"\nline 2\n", cloud.Served("c"))

	shown, result, err = u.typing("b (1 of 2): ", "-----BEGIN KEY-----\rmade-up\r-----END KEY-----\r", "d (2 of 2): ", "half\x03")
	require.Error(t, err)
	assert.Empty(t, result)
	assert.Contains(t, shown, "interrupted")
	assert.Equal(t, "-----BEGIN KEY-----\nmade-up\n-----END KEY-----", cloud.Served("b"), "pasted, with no marks around it")
	assert.Len(t, cloud.Versions("d"), 1)
}

// counting is a command that reads a line, counts the interrupts that it gets, and takes its time to stop.
const counting = `trap 'n=$((n + 1))' INT; n=0; printf 'Enter: '; read line; echo "got $line"
while [ $n = 0 ]; do sleep 0.05; done; sleep 1; echo "stopped after $n, made-up-value"; exit 7`

func TestOneInterruptReachesTheCommandOnce(t *testing.T) {
	t.Parallel()
	u := keyHolder(t)
	u.encrypt("a.yaml", "a: made-up-value\n")
	for name, interrupt := range map[string]func(screen *os.File, pid int) error{
		"Ctrl-C":       func(screen *os.File, _ int) error { _, err := screen.WriteString("\x03"); return err },
		"to us":        func(_ *os.File, pid int) error { return unix.Kill(pid, unix.SIGINT) },
		"to our group": func(_ *os.File, pid int) error { return unix.Kill(-pid, unix.SIGINT) },
	} {
		screen, terminal := openTerminal(t)
		cmd := u.Command("tfsecrets", "redact", "--file", "a.yaml", "--timeout", "1m", "--", "sh", "-c", counting)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
		cmd.SysProcAttr = &unix.SysProcAttr{Setsid: true, Setctty: true}
		require.NoError(t, cmd.Start())
		require.NoError(t, terminal.Close())
		awaitText(t, screen, "Enter: ")
		_, err := screen.WriteString("yes\n")
		require.NoError(t, err)
		awaitText(t, screen, "got yes")
		require.NoError(t, interrupt(screen, cmd.Process.Pid))
		awaitText(t, screen, "stopped after 1, [redacted a]")
		require.EqualError(t, cmd.Wait(), "exit status 7", name)
	}
}
