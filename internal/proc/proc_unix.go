//go:build unix

package proc

import (
	"os"
	"syscall"
)

// Without a controlling terminal a child cannot prompt, and Ctrl-C reaches it
// once, through us. Terraform takes a second interrupt as "stop without saving".
func noTerminal() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func kill(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }

func interrupt(p *os.Process) error { return p.Signal(os.Interrupt) }

var passedOn = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// passOn sends what a terminal would send to the command's whole group. SIGTERM goes
// to the command alone, since it would kill Terraform's providers in the middle of their work.
func passOn(p *os.Process, s os.Signal) error {
	if s == syscall.SIGTERM {
		return p.Signal(s)
	}
	return syscall.Kill(-p.Pid, s.(syscall.Signal))
}

// exitStatus reports death by a signal as a shell does.
func exitStatus(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
