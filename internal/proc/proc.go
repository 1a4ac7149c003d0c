// Package proc starts child processes that cannot prompt and do not outlive the call.
package proc

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"syscall"
	"time"
)

// Helper prepares a program that holds no state, so cancelling kills it and its children.
func Helper(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := detached(ctx, name, args)
	cmd.Cancel = func() error { return kill(cmd.Process) }
	// An agent that the helper started may keep the pipes open.
	cmd.WaitDelay = time.Second
	return cmd
}

// Graceful prepares a program that must save its state: cancelling interrupts
// it, and kills it only after grace.
func Graceful(ctx context.Context, grace time.Duration, name string, args ...string) *exec.Cmd {
	cmd := detached(ctx, name, args)
	cmd.Cancel = func() error { return interrupt(cmd.Process) }
	cmd.WaitDelay = grace
	return cmd
}

// Heeded returns the signals without SIGHUP if that is ignored, as under nohup. Listening for it would undo that.
func Heeded(signals ...os.Signal) []os.Signal {
	return slices.DeleteFunc(slices.Clone(signals), func(s os.Signal) bool { return s == syscall.SIGHUP && signal.Ignored(s) })
}

func detached(ctx context.Context, name string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = noTerminal()
	return cmd
}
