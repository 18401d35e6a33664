package host

import (
	"bytes"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Terminal is a program that runs on a terminal of its own.
type Terminal struct {
	// Output yields what the program prints, and is closed once the program has ended.
	Output <-chan []byte
	master *os.File
	cmd    *exec.Cmd
	exited chan struct{}
}

// StartOnTerminal starts a program with the task's environment. The caller must call End.
func (c *Call) StartOnTerminal(command Command, echo bool) (*Terminal, error) {
	path, err := c.LookPath(command.Argv[0])
	if err != nil {
		return nil, err
	}
	master, slave, err := openTerminal(echo)
	if err != nil {
		return nil, err
	}
	defer func() { _ = slave.Close() }()
	output := make(chan []byte)
	t := &Terminal{Output: output, master: master, exited: make(chan struct{}), cmd: &exec.Cmd{
		Path: path, Args: command.Argv, Dir: command.Dir, Env: append(append(os.Environ(), c.Env...), command.Env...),
		Stdin: slave, Stdout: slave, Stderr: slave, SysProcAttr: &syscall.SysProcAttr{Setsid: true, Setctty: true},
	}}
	if err := t.cmd.Start(); err != nil {
		_ = master.Close()
		return nil, err
	}
	go func() {
		_ = t.cmd.Wait()
		close(t.exited)
		_ = master.SetReadDeadline(time.Now().Add(outputGrace))
	}()
	go t.relay(output)
	return t, nil
}

func openTerminal(echo bool) (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = blocking.Close() }()
	_ = pty.Setsize(slave, &pty.Winsize{Rows: 24, Cols: 80})
	modes, err := unix.IoctlGetTermios(int(slave.Fd()), getModes)
	if err == nil && !echo {
		modes.Lflag &^= unix.ECHO
		err = unix.IoctlSetTermios(int(slave.Fd()), setModes, modes)
	}
	// Deadlines work only on a descriptor that does not block when Go first sees it.
	var fd int
	if err == nil {
		fd, err = unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err != nil {
		_ = slave.Close()
		return nil, nil, err
	}
	_ = unix.SetNonblock(fd, true)
	return os.NewFile(uintptr(fd), blocking.Name()), slave, nil
}

func (t *Terminal) relay(output chan<- []byte) {
	defer close(output)
	buffer := make([]byte, 4096)
	for {
		n, err := t.master.Read(buffer)
		if err != nil {
			<-t.exited
			return
		}
		output <- bytes.Clone(buffer[:n])
	}
}

// Type sends input. A program that has ended, or does not read, goes without it.
func (t *Terminal) Type(text string) {
	_ = t.master.SetWriteDeadline(time.Now().Add(killGrace))
	_, _ = t.master.WriteString(text)
}

// End hangs up, kills the program if it stays, and returns its status. A signal gives a negative one.
func (t *Terminal) End() int {
	_ = t.master.Close()
	select {
	case <-t.exited:
	case <-time.After(killGrace):
		_ = syscall.Kill(-t.cmd.Process.Pid, syscall.SIGKILL)
	}
	for range t.Output {
	}
	if status, ok := t.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return t.cmd.ProcessState.ExitCode()
}
