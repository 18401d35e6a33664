package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/shell"
)

const (
	killGrace = 3 * time.Second
	// maxOutput keeps a command that never stops printing from taking the host's memory.
	maxOutput = 256 << 20
)

var errFlood = fmt.Errorf("the command was stopped because it printed more than %d MB: send its output to a file", maxOutput>>20)

// Command is a program to run with the task's environment.
type Command struct {
	Argv  []string
	Dir   string
	Env   []string
	Stdin io.Reader
	// Files become the program's descriptors from 3 on.
	Files []*os.File
	// Stream sends the lines to the controller as they come, if it asked for them.
	Stream bool
	// Finish lets the program run to its end when the task is cancelled, as a package manager must.
	Finish bool
	// Detach ends the output soon after the program, and lets what that left behind go on printing, to nowhere.
	Detach bool
	// Started is told the program's pid. It may be nil.
	Started func(pid int)
}

// Output is how a program ended. A signal gives a negative RC.
type Output struct {
	RC             int
	Stdout, Stderr string
}

// CommandError is a program that ended with a status other than 0.
type CommandError struct {
	Line string
	Output
}

func (e *CommandError) Error() string {
	said := strings.TrimSpace(e.Stderr)
	if said == "" {
		said = strings.TrimSpace(e.Stdout)
	}
	return strings.TrimSuffix(fmt.Sprintf("`%s` ended with status %d: %s", e.Line, e.RC, said), ": ")
}

// Run is Must for a program whose output is to be parsed, and so is in the C locale.
func (c *Call) Run(argv ...string) (Output, error) {
	return c.Must(Command{Argv: argv, Env: []string{"LC_ALL=C", "LANG=C", "LANGUAGE=C"}})
}

// Must is Exec, with a *CommandError for any status but 0.
func (c *Call) Must(command Command) (Output, error) {
	out, err := c.Exec(command)
	if err == nil && out.RC != 0 {
		err = &CommandError{Line: shell.Join(command.Argv), Output: out}
	}
	return out, err
}

// Exec runs a program. The error is nil whenever the program ran, whatever its status, unless it printed without end.
func (c *Call) Exec(command Command) (Output, error) {
	if err := c.Ctx.Err(); err != nil {
		return Output{RC: -1}, err
	}
	path, err := c.LookPath(command.Argv[0])
	if err != nil {
		return Output{RC: -1}, err
	}
	ctx, stop := context.WithCancelCause(c.Ctx)
	defer stop(nil)
	stdout, stderr := &capture{stop: stop}, &capture{stop: stop, stderr: true}
	if command.Stream {
		stdout.emit, stderr.emit = c.Peer.Output, c.Peer.Output
	}
	cmd := &exec.Cmd{
		Path: path, Args: command.Argv, Dir: command.Dir, Stdin: command.Stdin, ExtraFiles: command.Files,
		Env: append(append(os.Environ(), c.Env...), command.Env...), WaitDelay: outputGrace,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	output, err := startPiped(cmd, stdout, stderr)
	if err != nil {
		return Output{RC: -1}, err
	}
	output.detach = command.Detach
	if command.Started != nil {
		command.Started(cmd.Process.Pid)
	}
	ended := make(chan struct{})
	if !command.Finish {
		go endOnCancel(ctx, cmd.Process.Pid, ended)
	}
	err = output.wait(ctx)
	close(ended)
	if err != nil {
		return Output{RC: -1}, err
	}
	if errors.Is(context.Cause(ctx), errFlood) {
		return Output{RC: -1}, errFlood
	}
	out := Output{RC: cmd.ProcessState.ExitCode(), Stdout: stdout.finish(), Stderr: stderr.finish()}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		out.RC = -int(status.Signal())
	}
	return out, nil
}

func endOnCancel(ctx context.Context, group int, ended <-chan struct{}) {
	select {
	case <-ended:
		return
	case <-ctx.Done():
	}
	_ = syscall.Kill(-group, syscall.SIGTERM)
	select {
	case <-ended:
	case <-time.After(killGrace):
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}

// capture keeps a stream, and hands on each whole line.
type capture struct {
	data   []byte
	sent   int
	stderr bool
	emit   func(line string, stderr bool)
	stop   context.CancelCauseFunc
}

func (c *capture) Write(p []byte) (int, error) {
	if len(c.data)+len(p) > maxOutput {
		c.stop(errFlood)
		return len(p), nil
	}
	if len(p) > cap(c.data)-len(c.data) { // append alone would copy long output many more times
		c.data = slices.Grow(c.data, min(len(c.data)+len(p), maxOutput-len(c.data)))
	}
	c.data = append(c.data, p...)
	if end := bytes.LastIndexByte(p, '\n'); c.emit != nil && end >= 0 {
		c.send(len(c.data) - len(p) + end + 1)
	}
	return len(p), nil
}

func (c *capture) send(end int) {
	for line := range bytes.Lines(c.data[c.sent:end]) {
		c.emit(strings.TrimRight(string(line), "\r\n"), c.stderr)
	}
	c.sent = end
}

func (c *capture) finish() string {
	if c.emit != nil {
		c.send(len(c.data))
	}
	return string(c.data)
}
