package link

import (
	"os"
	"os/exec"
	"sync/atomic"
	"time"
)

// relayStderr copies a program's stderr to cmd.Stderr through a pipe of its own, since exec would cut off what trails the program.
// Call finish once the program has ended. It returns when the pipe ends, or has been silent for outputGrace.
func relayStderr(cmd *exec.Cmd) (finish func(), err error) {
	into := cmd.Stderr
	if _, isFile := into.(*os.File); isFile || into == nil {
		return func() {}, nil
	}
	ours, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd.Stderr = theirs
	var ended atomic.Bool
	done := make(chan struct{})
	go func() {
		defer close(done)
		buffer := make([]byte, 4<<10)
		for {
			n, err := ours.Read(buffer)
			if err != nil {
				return
			}
			_, _ = into.Write(buffer[:n])
			if ended.Load() {
				_ = ours.SetReadDeadline(time.Now().Add(outputGrace))
			}
		}
	}()
	return func() {
		_ = theirs.Close()
		ended.Store(true)
		_ = ours.SetReadDeadline(time.Now().Add(outputGrace))
		<-done
		_ = ours.Close()
	}, nil
}
