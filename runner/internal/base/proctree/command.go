// Package proctree runs a command on the controller that can be ended together with all that it has started.
//
// A process group would do that too, but only the terminal's own group may ask there for a passphrase. So the command stays
// in ours, and its processes are known by their parents, or, once orphaned, by a mark in their environment or by holding its output.
package proctree

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// Output runs cmd, and returns what it printed once it has exited and its output is closed.
//
// If ctx ends first, or it prints more than limit bytes, or a signal kills it, all its processes are ended before Output returns.
// Otherwise what it has put in the background stays, as a key agent must.
func Output(ctx context.Context, cmd *exec.Cmd, limit int) ([]byte, error) {
	mark := markPrefix + rand.Text() + "=1"
	cmd.Env = append(os.Environ(), mark)
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	outputPipe := inodeOf(cmd.Stdout)
	enterTerminal()
	defer leaveTerminal()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	processes := newTree(cmd.Process.Pid, mark)
	processes.outputPipe, processes.began = outputPipe, startOf(cmd.Process.Pid)
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	type ending struct {
		output []byte
		err    error
	}
	ended := make(chan ending, 1)
	go func() {
		output, _ := io.ReadAll(io.LimitReader(pipe, int64(limit)+1)) // the pipe fails only once it is closed below
		if len(output) > limit {
			stop(fmt.Errorf("the command printed more than %d MiB", limit>>20))
		}
		ended <- ending{output, cmd.Wait()}
	}()
	select {
	case e := <-ended:
		if ctx.Err() == nil && cmd.ProcessState != nil && cmd.ProcessState.Exited() {
			return e.output, e.err
		}
		err = e.err
	case <-ctx.Done():
	}
	processes.end()
	_ = pipe.Close() // a process of another user's may still hold it
	restoreTerminal()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, err
}

// inodeOf returns the number of a pipe, or 0.
func inodeOf(pipe io.Writer) uint64 {
	file, ok := pipe.(*os.File)
	if !ok {
		return 0
	}
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}
