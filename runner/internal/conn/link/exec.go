package link

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"hoist/runner/internal/base/await"
)

// A daemon that a command leaves behind may hold its output open for ever.
const outputGrace = time.Second

// Exec is a link that starts each command as a process on the controller.
type Exec struct {
	// Through is a program and its arguments that run a command elsewhere, such as `podman exec -i NAME`.
	// Without it, commands run on the controller itself.
	Through []string
}

// Start runs the line with /bin/sh.
func (e Exec) Start(ctx context.Context, command Command) (Process, error) {
	words := slices.Concat(e.Through, []string{"/bin/sh", "-c", command.Line})
	cmd := exec.CommandContext(context.WithoutCancel(ctx), words[0], words[1:]...)
	cmd.Stderr = command.Stderr
	// A session of its own keeps the terminal's Ctrl-C from it: the run decides what that ends.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return Spawn(cmd)
}

// Err is always nil.
func (Exec) Err() error { return nil }

// Close does nothing.
func (Exec) Close() {}

type child struct {
	cmd           *exec.Cmd
	stdin, stdout *os.File
	exited        chan struct{}
}

// Spawn starts a program on the controller, with pipes as its stdin and stdout.
func Spawn(cmd *exec.Cmd) (Process, error) {
	theirIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirIn.Close() }()
	stdout, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer func() { _ = theirOut.Close() }()
	cmd.Stdin, cmd.Stdout, cmd.WaitDelay = theirIn, theirOut, outputGrace
	finishStderr, err := relayStderr(cmd)
	if err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	c := &child{cmd: cmd, stdin: stdin, stdout: stdout, exited: make(chan struct{})}
	if err := cmd.Start(); err != nil {
		finishStderr()
		c.Close()
		return nil, err
	}
	go func() {
		_ = cmd.Wait() // Wait reads the status from ProcessState
		finishStderr()
		close(c.exited)
		_ = stdout.SetReadDeadline(time.Now().Add(outputGrace))
	}()
	return c, nil
}

func (c *child) Read(p []byte) (int, error) {
	if await.Closed(c.exited) {
		_ = c.stdout.SetReadDeadline(time.Now().Add(outputGrace))
	}
	n, err := c.stdout.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = io.EOF
	}
	return n, err
}

func (c *child) Write(p []byte) (int, error) { return c.stdin.Write(p) }
func (c *child) CloseWrite() error           { return c.stdin.Close() }

func (c *child) Wait(ctx context.Context) (int, error) {
	select {
	case <-c.exited:
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	if status, ok := c.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal()), nil
	}
	return c.cmd.ProcessState.ExitCode(), nil
}

func (c *child) Terminate() {
	if await.Closed(c.exited) {
		return
	}
	pid := c.cmd.Process.Pid
	if attributes := c.cmd.SysProcAttr; attributes != nil && attributes.Setsid {
		pid = -pid
	}
	_ = syscall.Kill(pid, syscall.SIGTERM)
}

func (c *child) Close() {
	_ = c.stdin.Close()
	_ = c.stdout.Close()
}
