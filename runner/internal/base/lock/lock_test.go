package lock

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var noWait = Options{Timeout: -1}

// TestMain lets the test binary be a child that says how it fares, and holds the lock until its input ends.
func TestMain(m *testing.M) {
	path := os.Getenv("HOLD_LOCK")
	if path == "" {
		os.Exit(m.Run())
	}
	take := Acquire
	if filepath.Base(path) == "destination" {
		take = Destination
	}
	held, err := take(context.Background(), path, Options{Playbook: "child.yml", OnWait: func(holder string) { fmt.Println(holder) }})
	fmt.Println("held", err)
	_, _ = io.Copy(io.Discard, os.Stdin)
	held.Release()
}

type child struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Scanner
}

func startChild(t *testing.T, path string, wrapper ...string) child {
	args := append(wrapper, os.Args[0])
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Env = []string{"HOLD_LOCK=" + path}
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _, _, _ = input.Close(), cmd.Process.Kill(), cmd.Wait() })
	return child{cmd, input, bufio.NewScanner(output)}
}

func (c child) line() string {
	c.output.Scan()
	return c.output.Text()
}

func TestHolderIsNamedAndKillFreesTheLock(t *testing.T) {
	dir := t.TempDir()
	holder := startChild(t, dir)
	require.Equal(t, "held <nil>", holder.line())

	_, err := Acquire(t.Context(), dir, noWait)
	require.ErrorIs(t, err, ErrTimeout)
	assert.Regexp(t, fmt.Sprintf(`held by pid %d \(user \S+, since .*, playbook child.yml\)`, holder.Process.Pid), err.Error())

	require.NoError(t, holder.Process.Kill())
	held, err := Acquire(t.Context(), dir, Options{})
	require.NoError(t, err)
	held.Release()
	entries, _ := os.ReadDir(dir)
	assert.Empty(t, entries)
}

func TestChildrenOfTheHolderTakeTurns(t *testing.T) {
	dir := t.TempDir()
	held, err := Acquire(t.Context(), dir, Options{})
	require.NoError(t, err)
	first := startChild(t, dir)
	require.Equal(t, "held <nil>", first.line())
	second := startChild(t, dir)
	assert.Contains(t, second.line(), fmt.Sprintf("pid %d ", first.Process.Pid))
	require.NoError(t, first.input.Close())
	require.Equal(t, "held <nil>", second.line())

	held.Release()
	_, err = Acquire(t.Context(), dir, noWait)
	assert.ErrorIs(t, err, ErrTimeout, "a child lock outlives its parent's")
}

func TestOnlyThoseWhoAreLentADestinationGetIn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "destination")
	held, err := Destination(t.Context(), path, Options{})
	require.NoError(t, err)
	defer held.Release()
	other := startChild(t, path)
	require.Contains(t, other.line(), fmt.Sprintf("pid %d ", os.Getpid()))

	hook := startChild(t, path, "/bin/sh", "-c", `"$0"; true`)
	require.Contains(t, hook.line(), fmt.Sprintf("pid %d ", os.Getpid()))
	held.Lend(hook.Process.Pid)
	require.Equal(t, "held <nil>", hook.line())

	require.NoError(t, hook.input.Close())
	held.Release()
	assert.Equal(t, "held <nil>", other.line())
}

func TestFlockCommandCountsAsAHolder(t *testing.T) {
	if _, err := exec.LookPath("flock"); err != nil {
		t.Skip("flock(1) is not installed")
	}
	path := filepath.Join(t.TempDir(), "lock")
	require.Equal(t, "held <nil>", startChild(t, path, "flock", path).line())
	_, err := Acquire(t.Context(), path, noWait)
	assert.ErrorContains(t, err, "held by pid ")
}

func TestGoroutinesTakeTurns(t *testing.T) {
	dir := t.TempDir()
	for name, take := range map[string]func(context.Context, string, Options) (*Lock, error){"file": Acquire, "missing/clone": Destination} {
		var inside atomic.Int32
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() {
				held, err := take(t.Context(), filepath.Join(dir, name), Options{})
				assert.NoError(t, err)
				assert.EqualValues(t, 1, inside.Add(1))
				time.Sleep(time.Millisecond)
				inside.Add(-1)
				held.Release()
			})
		}
		group.Wait()
	}
	assert.NoDirExists(t, filepath.Join(dir, "missing"))
}

func TestDestinationIsIndependentOfTheProjectAndSeesThroughLinks(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(dir, link))
	project, err := Acquire(t.Context(), dir, noWait)
	require.NoError(t, err)
	defer project.Release()
	destination, err := Destination(t.Context(), dir, noWait)
	require.NoError(t, err)
	defer destination.Release()

	ctx, cancel := context.WithCancel(t.Context())
	_, err = Destination(ctx, link, Options{OnWait: func(string) { cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestProjectDir(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	playbook := filepath.Join(root, "playbooks", "site.yml")
	if outer := ProjectDir(playbook); !strings.HasPrefix(outer, root) {
		t.Skip("the temporary folder is inside a git work tree")
	}
	assert.Equal(t, filepath.Dir(playbook), ProjectDir(playbook))
	require.NoError(t, os.Mkdir(filepath.Join(root, ".git"), 0o755))
	assert.Equal(t, root, ProjectDir(playbook))
}
