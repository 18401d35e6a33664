package host

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// outputGrace is how long the output of a program that has ended must be silent before the rest is given up.
// What the program left behind may be a filter that is still printing, or a daemon that holds the pipes for ever.
const outputGrace = time.Second

var readBuffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// piped is a running program, and the pipes of its stdout and stderr.
type piped struct {
	streams []stream
	detach  bool
	// exited is closed once exitTime and exitErr are set.
	exited   chan struct{}
	exitTime time.Time
	exitErr  error
}

type stream struct {
	pipe *os.File
	into io.Writer
	// ended is set once nothing holds the pipe's other end.
	ended bool
}

func startPiped(cmd *exec.Cmd, stdout, stderr io.Writer) (*piped, error) {
	outRead, outWrite, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	errRead, errWrite, err := os.Pipe()
	if err == nil {
		cmd.Stdout, cmd.Stderr = outWrite, errWrite
		err = cmd.Start()
	}
	_, _ = outWrite.Close(), errWrite.Close()
	if err != nil {
		_, _ = outRead.Close(), errRead.Close()
		return nil, err
	}
	p := &piped{streams: []stream{{pipe: outRead, into: stdout}, {pipe: errRead, into: stderr}}, exited: make(chan struct{})}
	go func() {
		if err := cmd.Wait(); cmd.ProcessState == nil {
			p.exitErr = err
		}
		p.exitTime = time.Now()
		close(p.exited)
	}()
	return p, nil
}

// wait returns when the program has ended, and its output has ended or fallen silent.
func (p *piped) wait(ctx context.Context) error {
	err := p.drain(ctx)
	for _, s := range p.streams {
		if p.detach && !s.ended {
			discardRest(s.pipe)
		}
		_ = s.pipe.Close()
	}
	<-p.exited
	return errors.Join(err, p.exitErr)
}

// discardRest leaves a reader on a pipe that outlives the agent, or a daemon would die of its next line.
func discardRest(pipe *os.File) {
	reader := exec.Command("cat")
	reader.Stdin, reader.Dir, reader.SysProcAttr = pipe, "/", &syscall.SysProcAttr{Setsid: true}
	if reader.Start() == nil {
		go func() { _ = reader.Wait() }()
	}
}

// drain polls both pipes from one goroutine, so that time spent handing output on is never taken for silence.
func (p *piped) drain(ctx context.Context) error {
	buffer, _ := readBuffers.Get().(*[32 << 10]byte)
	defer readBuffers.Put(buffer)
	polled := make([]unix.PollFd, len(p.streams))
	for i, s := range p.streams {
		polled[i] = unix.PollFd{Fd: int32(s.pipe.Fd()), Events: unix.POLLIN} //nolint:gosec // a descriptor is a C int
	}
	var heard time.Time
	for open := len(polled); open > 0; {
		timeout, last := p.pollTimeout(ctx, heard)
		ready, err := unix.Poll(polled, int(timeout.Milliseconds()))
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return err
		case ready == 0 && last:
			return nil
		}
		for i, s := range p.streams {
			if polled[i].Revents == 0 {
				continue
			}
			n, err := s.pipe.Read(buffer[:])
			_, _ = s.into.Write(buffer[:n])
			heard = time.Now()
			if err != nil {
				polled[i].Fd = -1 // which poll passes over
				p.streams[i].ended = true
				open--
			}
		}
		if last && (p.detach || ctx.Err() != nil) && time.Since(p.exitTime) > outputGrace {
			return nil
		}
	}
	return nil
}

// pollTimeout is how long to wait for more output. With last, the program has ended, and so does the output if none comes.
func (p *piped) pollTimeout(ctx context.Context, heard time.Time) (wait time.Duration, last bool) {
	select {
	case <-p.exited:
		if p.detach || ctx.Err() != nil || heard.Before(p.exitTime) {
			heard = p.exitTime
		}
		return max(0, outputGrace-time.Since(heard)), true
	default:
		return outputGrace, false
	}
}
