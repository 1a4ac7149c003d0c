package lab

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Shell runs programs in one folder, with an empty home of its own.
type Shell struct {
	Dir, Home string
	Env       []string

	lab *Lab
}

// Result is how a program ended.
type Result struct {
	Out, Err string
	Status   int
}

// Console is all that the program printed.
func (r Result) Console() string { return r.Out + r.Err }

// Shell returns a shell in a new, empty folder.
func (l *Lab) Shell(env ...string) (*Shell, error) {
	// Short names, since gpg and providers put sockets here.
	base, err := os.MkdirTemp(l.Dir, "")
	s := &Shell{Dir: filepath.Join(base, "w"), Home: filepath.Join(base, "h"), lab: l}
	s.Env = append(l.Env(s.Home), env...)
	return s, errors.Join(err, os.Mkdir(s.Dir, 0o700), os.Mkdir(s.Home, 0o700))
}

// With returns a copy with more variables.
func (s *Shell) With(env ...string) *Shell {
	c := *s
	c.Env = slices.Concat(s.Env, env)
	return &c
}

// Command prepares a program. As in a shell, only a bare name is looked up.
func (s *Shell) Command(name string, args ...string) *exec.Cmd {
	if !strings.Contains(name, "/") {
		name = cmp.Or(s.lab.Find(name), name)
	}
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return cmd
}

// Run runs a program with no standard input.
func (s *Shell) Run(name string, args ...string) Result { return s.Pipe("", name, args...) }

// Pipe runs a program. One that cannot start has status -1.
func (s *Shell) Pipe(stdin, name string, args ...string) Result {
	cmd := s.Command(name, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Err: err.Error(), Status: -1}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// EnterExample copies the examples and modules from a checkout or an unpacked
// archive, and moves into one example, with the examples' key at hand.
func (s *Shell) EnterExample(from, name string) error {
	for _, dir := range []string{"examples", "modules"} {
		if err := os.CopyFS(filepath.Join(s.Dir, dir), sourcesOnly{os.DirFS(filepath.Join(from, dir))}); err != nil {
			return err
		}
	}
	s.Env = append(s.Env, "SOPS_AGE_KEY_FILE="+filepath.Join(s.Dir, "examples", "throwaway-age-key.txt"))
	s.Dir = filepath.Join(s.Dir, "examples", "terraform", name)
	return nil
}

// sourcesOnly hides what is left from running an example by hand.
type sourcesOnly struct{ fs.FS }

func (s sourcesOnly) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return strings.HasPrefix(e.Name(), ".terra") || strings.Contains(e.Name(), ".tfstate")
	}), err
}

// Start runs a server until the lab is closed, and waits until it is ready.
func (s *Shell) Start(ready func() bool, name string, args ...string) error {
	log, err := os.CreateTemp(s.Home, name)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.Command(name, args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	s.lab.mu.Lock()
	s.lab.daemons = append(s.lab.daemons, cmd)
	s.lab.mu.Unlock()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			text, _ := os.ReadFile(log.Name())
			return fmt.Errorf("%s did not come up:\n%s", name, text)
		}
	}
	return nil
}

// FreeAddress returns a loopback host:port that was free a moment ago.
func FreeAddress() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

// Listening is a readiness check for Start.
func Listening(address string) func() bool {
	return func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	}
}
