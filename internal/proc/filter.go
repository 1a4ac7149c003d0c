package proc

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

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
// It returns an error beside that status if the command's output was lost.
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
	signal.Notify(signals, Heeded(passedOn...)...)
	defer signal.Stop(signals)
	if err := cmd.Start(); err != nil {
		return 0, startError(f.Args[0], err)
	}
	var copying errgroup.Group
	var ended atomic.Bool
	for i, target := range targets {
		_ = writers[i].Close() // the command has its own copy
		copying.Go(func() error { return f.copy(target, untilSilent{readers[i], &ended}) })
	}
	toldToEnd := false
	for exited := when(func() { _ = cmd.Wait() }); !ended.Load(); {
		select {
		case s := <-signals:
			_ = passOn(cmd.Process, s) // it fails only if the command has just ended
			toldToEnd = toldToEnd || s != os.Interrupt
		case <-exited:
			ended.Store(true)
		}
	}
	for _, r := range readers {
		_ = r.SetReadDeadline(time.Now().Add(lingering)) // without deadlines, as on Windows, we wait for the pipe to close
	}
	// After Ctrl-C, a person may still be reading the last output in a pager, so only a further signal ends that wait.
	var giveUp <-chan time.Time
	if toldToEnd {
		giveUp = time.After(2 * lingering)
	}
	select {
	case <-when(func() { _ = copying.Wait() }):
		err = copying.Wait()
	case <-signals:
	case <-giveUp:
	}
	return exitStatus(cmd.ProcessState), err
}

// copy filters one stream. Closing the pipe can kill the command, so it does that early only if
// the target's reader has gone, which would kill the command without us too.
func (f Filtered) copy(target *os.File, from untilSilent) error {
	defer from.pipe.Close()
	err := f.filter(target, from)
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	_, _ = io.Copy(io.Discard, from)
	return fault.New("the rest of the command's output was lost: %s", input.Reason(err)).Hint("check where the output goes, and that its disk has room")
}

func (f Filtered) filter(target io.Writer, from io.Reader) (err error) {
	defer fault.Recover(&err)
	filter := f.Filter(target)
	_, _ = io.Copy(filter, from) // Close reports a failed write, and a read fails only when the pipe stays silent
	return filter.Close()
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
