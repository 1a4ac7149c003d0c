package proc

import (
	"os"
	"syscall"

	"golang.org/x/sys/windows"
)

// In its own group a child gets Ctrl-C once, through us.
func noTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

func kill(p *os.Process) error { return p.Kill() }

func interrupt(p *os.Process) error {
	return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(p.Pid))
}

var passedOn = []os.Signal{os.Interrupt}

func passOn(p *os.Process, _ os.Signal) error { return interrupt(p) }

func exitStatus(state *os.ProcessState) int { return state.ExitCode() }
