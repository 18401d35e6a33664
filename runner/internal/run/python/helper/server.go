// Package helper runs the user's Python plugins on the controller.
//
// One Python process imports the user's ansible-core, and forks a worker for each call that is under way at once.
package helper

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"hoist/runner/internal/base/fdpass"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

var (
	//go:embed boot.py
	bootSource string
	//go:embed hoist_helper/*.py
	sources embed.FS
)

// bootstrap reads boot.py from stdin. It first takes the current folder off the import path, where a folder named
// collections or ansible would hide the real one.
const bootstrap = `import sys; sys.path = [p for p in sys.path if p]; ` +
	`s = sys.stdin.buffer; exec(compile(s.read(int(s.readline())), "<hoist_helper>", "exec"))`

const (
	// keptOutput is how much of a process's own stderr is kept, to explain its end.
	keptOutput = 8 << 10
	exitGrace  = 3 * time.Second
)

// Server is the helper process. It is safe for concurrent use.
type Server struct {
	process *exec.Cmd
	socket  *net.UnixConn
	output  *fdpass.Stream
	stop    sync.Once
	said    string
}

// Start starts the helper. The environment applies only while ansible-core reads its settings.
func Start(ctx context.Context, python string, environment *value.Map) (*Server, error) {
	socket, far, err := fdpass.Pair()
	if err != nil {
		return nil, err
	}
	output, toOutput, err := fdpass.NewStream(keptOutput)
	if err != nil {
		return nil, errors.Join(err, socket.Close(), far.Close())
	}
	// A session of its own keeps Ctrl-C from it, so that callbacks hear of the run's end.
	s := &Server{socket: socket, output: output, process: &exec.Cmd{
		Path: python, Args: []string{python, "-c", bootstrap}, Stdin: far, Stdout: toOutput, Stderr: toOutput,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}}
	err = s.process.Start()
	_, _ = far.Close(), toOutput.Close()
	if err != nil {
		output.End(0)
		return nil, errors.Join(err, socket.Close())
	}
	defer context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })()
	start := value.JSON(value.NewMap("sources", packageSources(), "environment", environment), value.JSONOptions{})
	_, err = fmt.Fprintf(socket, "%d\n%s%s\n", len(bootSource), bootSource, start)
	if err == nil {
		_, err = io.ReadFull(socket, make([]byte, len("ready\n")))
	}
	if err != nil {
		s.Close()
		problem := fmt.Sprintf("%s could not load ansible-core: %s", python, lastLines(s.said, 3))
		if cause := context.Cause(ctx); cause != nil {
			return nil, &action.StuckError{Cause: cause, Where: "\n" + problem}
		}
		return nil, errors.New(problem)
	}
	return s, nil
}

func packageSources() *value.Map {
	modules := value.NewMap()
	entries, _ := sources.ReadDir("hoist_helper")
	for _, entry := range entries {
		text, _ := sources.ReadFile("hoist_helper/" + entry.Name())
		modules.Set(strings.TrimSuffix("hoist_helper."+strings.TrimSuffix(entry.Name(), ".py"), ".__init__"), string(text))
	}
	return modules
}

func lastLines(text string, count int) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	return strings.Join(lines[max(0, len(lines)-count):], "\n")
}

// Close ends the helper, its workers and what they have started, and waits for that.
func (s *Server) Close() {
	s.stop.Do(func() {
		_ = s.socket.Close()
		late := time.AfterFunc(exitGrace, func() { _ = s.process.Process.Kill() })
		_ = s.process.Wait()
		late.Stop()
		s.said = s.output.End(100 * time.Millisecond)
	})
}
