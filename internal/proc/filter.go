package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"sync/atomic"
	"time"

	"tfsecrets/internal/fault"
	"tfsecrets/internal/input"
)

// lingering is how long a pipe may stay silent after the command has ended. An agent that it started can keep the pipe open.
const lingering = 2 * time.Second

// Filtered is a user's command whose output is rewritten on its way out.
type Filtered struct {
	Args         []string
	In, Out, Err *os.File
	// Filter wraps Out or Err.
	Filter func(io.Writer) io.WriteCloser
}

// Run passes signals on to the command, waits for it however long it takes, and returns its exit status.
func (f Filtered) Run() (status int, err error) {
	cmd := exec.Command(f.Args[0], f.Args[1:]...)
	cmd.Stdin, cmd.SysProcAttr = f.In, noTerminal()
	targets := []*os.File{f.Out, f.Err}
	if sameFile(f.Out, f.Err) {
		targets = targets[:1] // one pipe keeps the order of the two streams
	}
	var readers, writers []*os.File
	for range targets {
		r, w, err := os.Pipe()
		if err != nil {
			return 0, err
		}
		readers, writers = append(readers, r), append(writers, w)
	}
	cmd.Stdout, cmd.Stderr = writers[0], writers[len(writers)-1]

	signals := make(chan os.Signal, 8)
	signal.Notify(signals, passedOn...)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, startError(f.Args[0], err)
	}
	var copying sync.WaitGroup
	var ended atomic.Bool
	for i, target := range targets {
		_ = writers[i].Close() // the command has its own copy
		copying.Go(func() {
			// If the target is closed, closing our end tells the command, just as it would be told without us.
			defer readers[i].Close()
			filter := f.Filter(target)
			defer filter.Close()
			_, _ = io.Copy(filter, untilSilent{readers[i], &ended})
		})
	}
	for exited := when(func() { _ = cmd.Wait() }); !ended.Load(); {
		select {
		case s := <-signals:
			_ = passOn(cmd.Process, s) // it fails only if the command has just ended
		case <-exited:
			ended.Store(true)
		}
	}
	for _, r := range readers {
		_ = r.SetReadDeadline(time.Now().Add(lingering)) // without deadlines, as on Windows, we wait for the pipe to close
	}
	// The last output follows a Ctrl-C, so only a further signal ends the wait for a reader that is stuck.
	select {
	case <-when(copying.Wait):
	case <-signals:
	}
	return exitStatus(cmd.ProcessState), nil
}

// when returns a channel that is closed when wait has returned.
func when(wait func()) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		wait()
	}()
	return done
}

type untilSilent struct {
	pipe  *os.File
	ended *atomic.Bool
}

func (u untilSilent) Read(data []byte) (int, error) {
	if u.ended.Load() {
		_ = u.pipe.SetReadDeadline(time.Now().Add(lingering))
	}
	return u.pipe.Read(data)
}

func sameFile(a, b *os.File) bool {
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}

func startError(name string, err error) error {
	why := input.Reason(err)
	if _, notFound := errors.AsType[*exec.Error](err); notFound {
		why = "it is not on PATH"
	}
	return fault.New("cannot run %s: %s", fault.Name(name), why).Hint("give the program and each argument as a word of its own, after --")
}
