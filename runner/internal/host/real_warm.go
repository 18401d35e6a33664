package host

import (
	"bufio"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/fdpass"
)

//go:embed warm.py
var warmSource []byte

// bootstrap reads warm.py from stdin. It first takes the current folder, which anyone may have written to, off the import path.
const bootstrap = `import sys; sys.path = [p for p in sys.path if p]; sys.version_info < (3, 5) and sys.exit(64); ` +
	`s = sys.stdin.buffer; exec(compile(s.read(int(s.readline())), "<hoist>", "exec"))`

// warm is a running warm.py. It starts one task at a time, and any number of them then run at once.
type warm struct {
	process *exec.Cmd
	socket  *net.UnixConn
	// archives are the hashes of those that it holds.
	archives map[string]bool
}

func withLength(data []byte) []byte { return append(fmt.Appendf(nil, "%d\n", len(data)), data...) }

// interruptible makes the socket's reads and writes fail once ctx ends, until the result is called.
func interruptible(ctx context.Context, socket *net.UnixConn) func() bool {
	return context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })
}

func startWarm(ctx context.Context, argv, env []string, base []byte) (*warm, error) {
	socket, far, err := fdpass.Pair()
	if err != nil {
		return nil, err
	}
	w := &warm{socket: socket, archives: map[string]bool{}, process: &exec.Cmd{
		Path: argv[0], Args: append(argv[:len(argv):len(argv)], "-c", bootstrap), Env: append(os.Environ(), env...),
		Stdin: far, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}}
	err = w.process.Start()
	_ = far.Close()
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	defer interruptible(ctx, socket)()
	_, err = socket.Write(append(withLength(warmSource), withLength(base)...))
	if err == nil {
		_, err = io.ReadFull(socket, make([]byte, len("ready\n")))
	}
	if err != nil {
		w.stop()
		return nil, err
	}
	return w, nil
}

// stop ends the interpreter, but not the tasks that it has started.
func (w *warm) stop() {
	_ = w.socket.Close()
	_ = w.process.Process.Kill()
	_ = w.process.Wait()
}

// child is a forked interpreter that awaits its task.
type child struct {
	pid            int
	channel        *net.UnixConn
	replies        *bufio.Reader
	stdout, stderr *fdpass.Stream
}

func (w *warm) fork(ctx context.Context, hash string, archive []byte) (*child, error) {
	channel, far, err := fdpass.Pair()
	if err != nil {
		return nil, err
	}
	stdout, toStdout, err := fdpass.NewStream(0)
	if err != nil {
		return nil, errors.Join(err, channel.Close(), far.Close())
	}
	stderr, toStderr, err := fdpass.NewStream(0)
	if err != nil {
		stdout.End(0)
		return nil, errors.Join(err, channel.Close(), far.Close(), toStdout.Close())
	}
	k := &child{channel: channel, replies: bufio.NewReader(channel), stdout: stdout, stderr: stderr}
	if w.archives[hash] {
		archive = nil
	}
	w.archives[hash] = true
	defer interruptible(ctx, channel)()
	err = fdpass.Send(w.socket, far, toStdout, toStderr)
	if err == nil {
		_, err = channel.Write(append(withLength([]byte(hash)), withLength(archive)...))
	}
	if err == nil {
		k.pid, err = k.number()
	}
	if err != nil || k.pid <= 1 {
		k.end(0)
		return nil, ErrNotWarm
	}
	return k, nil
}

func (k *child) number() (int, error) {
	line, err := k.replies.ReadString('\n')
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(line))
}

func (k *child) end(grace time.Duration) Output {
	_ = k.channel.Close()
	return Output{Stdout: k.stdout.End(grace), Stderr: k.stderr.End(grace)}
}

// run gives the child its task, and waits for it to end.
func (k *child) run(ctx context.Context, task string) (Output, error) {
	ended := make(chan struct{})
	go endOnCancel(ctx, k.pid, ended)
	_, _ = k.channel.Write(withLength([]byte(task))) // if the child has died, its status says so
	status, err := k.number()
	close(ended)
	out := k.end(outputGrace)
	out.RC = status
	if err != nil {
		return out, fmt.Errorf("its interpreter was killed, and how it ended is not known: %w", err)
	}
	return out, nil
}
