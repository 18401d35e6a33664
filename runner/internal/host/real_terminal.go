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

type realTerminal struct {
	output chan []byte
	master *os.File
	cmd    *exec.Cmd
	exited chan struct{}
}

func (realPrograms) StartOnTerminal(program Program, echo bool) (Terminal, error) {
	master, slave, err := openTerminal(echo)
	if err != nil {
		return nil, err
	}
	defer func() { _ = slave.Close() }()
	t := &realTerminal{output: make(chan []byte), master: master, exited: make(chan struct{}), cmd: &exec.Cmd{
		Path: program.Path, Args: program.Argv, Dir: program.Dir, Env: program.Environ,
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
	go t.relay()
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

func (t *realTerminal) relay() {
	defer close(t.output)
	buffer := make([]byte, 4096)
	for {
		n, err := t.master.Read(buffer)
		if err != nil {
			<-t.exited
			return
		}
		t.output <- bytes.Clone(buffer[:n])
	}
}

func (t *realTerminal) Type(text string) {
	_ = t.master.SetWriteDeadline(time.Now().Add(killGrace))
	_, _ = t.master.WriteString(text)
}

func (t *realTerminal) End() int {
	_ = t.master.Close()
	select {
	case <-t.exited:
	case <-time.After(killGrace):
		_ = syscall.Kill(-t.cmd.Process.Pid, syscall.SIGKILL)
	}
	for range t.output {
	}
	return exitStatus(t.cmd.ProcessState)
}

func (t *realTerminal) Output() <-chan []byte { return t.output }
