package agent

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
)

// runWithTerminal runs sudo or su with the terminal that it insists on, while the protocol stays off it.
// What the terminal shows goes to stderr, where the controller looks for a prompt.
func runWithTerminal(line string, typed bool) (status int, err error) {
	screen, terminal, err := pty.Open()
	if err != nil {
		return 0, fmt.Errorf("become needs a terminal, and none can be made: %w", err)
	}
	cmd := exec.CommandContext(context.Background(), "/bin/sh", "-c", line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = os.Stdin, os.Stdout, os.Stderr, []*os.File{terminal}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	var output sync.WaitGroup
	if typed {
		ours, theirs, err := socketPair()
		if err != nil {
			return 0, err
		}
		cmd.Stdin, cmd.Stdout, cmd.ExtraFiles, cmd.SysProcAttr.Ctty = terminal, theirs, nil, 0
		go relayInput(screen, ours)
		output.Go(func() {
			_, _ = io.Copy(os.Stdout, ours)
			_ = ours.Close()
		})
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	output.Go(func() { _, _ = io.Copy(os.Stderr, screen) })
	_ = cmd.Wait() // the status is passed on
	_ = terminal.Close()
	if theirs, ok := cmd.Stdout.(*os.File); ok && typed {
		_ = theirs.Close()
	}
	drain(&output)
	return cmd.ProcessState.ExitCode(), nil
}

// drain waits for the last output, but not for a daemon that has inherited the terminal.
func drain(output *sync.WaitGroup) {
	ctx, done := context.WithTimeout(context.Background(), time.Second)
	go func() {
		output.Wait()
		done()
	}()
	<-ctx.Done()
}

// relayInput types the first line, which is the password or empty, and sends the rest to the agent.
func relayInput(screen *os.File, agent *net.UnixConn) {
	defer func() { _ = agent.CloseWrite() }()
	in := bufio.NewReader(os.Stdin)
	password, err := in.ReadString('\n')
	if err != nil {
		password = "\x03" // the controller has gone: interrupt the prompt
	}
	if password != "\n" {
		_, _ = screen.WriteString(password)
	}
	_, _ = io.Copy(agent, in)
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	file := os.NewFile(uintptr(fds[0]), "socket")
	defer func() { _ = file.Close() }()
	conn, err := net.FileConn(file)
	ours, _ = conn.(*net.UnixConn)
	return ours, os.NewFile(uintptr(fds[1]), "socket"), err
}
