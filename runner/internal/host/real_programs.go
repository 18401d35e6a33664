package host

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"hoist/runner/internal/base/proctree"
)

const (
	killGrace = 3 * time.Second
	// maxOutput keeps a command that never stops printing from taking the host's memory.
	maxOutput = 256 << 20
	// nobody is the id of the user and the group that own no file.
	nobody = 65534
)

var errFlood = fmt.Errorf("the command was stopped because it printed more than %d MB: send its output to a file", maxOutput>>20)

type realPrograms struct{}

func (realPrograms) Exec(task context.Context, program Program) (Output, error) {
	if out, answered := askKept(task, program); answered {
		return out, nil
	}
	if program.Stdout != nil {
		return execFilter(task, program)
	}
	ctx, stop := context.WithCancelCause(task)
	defer stop(nil)
	stdout := &capture{stop: stop, emit: program.Emit}
	stderr := &capture{stop: stop, emit: program.Emit, stderr: true}
	cmd := &exec.Cmd{
		Path: program.Path, Args: program.Argv, Dir: program.Dir, Env: program.Environ, Stdin: program.Stdin,
		WaitDelay: outputGrace, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	for _, file := range program.Files {
		opened, ok := file.(*os.File)
		if !ok {
			return Output{RC: -1}, fmt.Errorf("%s cannot be handed to a program", file.Name())
		}
		cmd.ExtraFiles = append(cmd.ExtraFiles, opened)
	}
	for _, input := range program.Inputs {
		file, err := fileInMemory(input)
		if err != nil {
			return Output{RC: -1}, err
		}
		defer func() { _ = file.Close() }()
		cmd.ExtraFiles = append(cmd.ExtraFiles, file)
	}
	if program.AsNobody && os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	output, err := startPiped(cmd, stdout, stderr)
	if err != nil {
		return Output{RC: -1}, err
	}
	output.detach = program.Detach
	if program.Started != nil {
		program.Started(cmd.Process.Pid)
	}
	ended := make(chan struct{})
	var ending sync.WaitGroup
	switch {
	case program.Grace != nil:
		ending.Go(func() { endTreeOnCancel(task, cmd.Process.Pid, program.Grace, ended) })
	case !program.Finish:
		go endOnCancel(ctx, cmd.Process.Pid, ended)
	}
	err = output.wait(ctx)
	close(ended)
	ending.Wait()
	if err != nil {
		return Output{RC: -1}, err
	}
	if errors.Is(context.Cause(ctx), errFlood) {
		return Output{RC: -1}, errFlood
	}
	return Output{RC: exitStatus(cmd.ProcessState), Stdout: stdout.finish(), Stderr: stderr.finish()}, nil
}

// execFilter waits for all of the output, however slowly it is taken.
func execFilter(ctx context.Context, program Program) (Output, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program.Path)
	cmd.Args, cmd.Dir, cmd.Env = program.Argv, program.Dir, program.Environ
	cmd.Stdin, cmd.Stdout, cmd.Stderr = program.Stdin, program.Stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		return Output{RC: -1, Stderr: stderr.String()}, err
	}
	return Output{RC: exitStatus(cmd.ProcessState), Stderr: stderr.String()}, nil
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

func endOnCancel(ctx context.Context, group int, ended <-chan struct{}) {
	select {
	case <-ended:
	case <-ctx.Done():
		endGroup(group, killGrace, ended)
	}
}

func endTreeOnCancel(ctx context.Context, group int, grace func() time.Duration, ended <-chan struct{}) {
	select {
	case <-ended:
	case <-ctx.Done():
		// Those in other sessions are noted while the program is still their parent.
		endDescendants := proctree.Descendants(group)
		endGroup(group, grace(), ended)
		endDescendants()
	}
}

func endGroup(group int, grace time.Duration, ended <-chan struct{}) {
	_ = syscall.Kill(-group, syscall.SIGTERM)
	select {
	case <-ended:
	case <-time.After(grace):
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
