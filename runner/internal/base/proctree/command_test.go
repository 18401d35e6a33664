package proctree

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func shell(folder, line string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", line)
	cmd.Dir = folder
	return cmd
}

func isAlive(pid int) bool {
	return slices.ContainsFunc(listProcesses(), func(p process) bool { return p.pid == pid })
}

func awaitPID(t *testing.T, folder string) (pid int) {
	require.Eventually(t, func() bool {
		text, _ := os.ReadFile(filepath.Join(folder, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	}, time.Minute, 5*time.Millisecond)
	return pid
}

func TestCancellingEndsEveryProcess(t *testing.T) {
	for name, line := range map[string]string{
		"the command":            `echo $$ >pid; exec env -i /bin/sleep 600`,
		"with its output closed": `exec >&-; echo $$ >pid; sleep 600`,
		"a child without marks":  `env -i /bin/sh -c 'echo $$ >pid; exec /bin/sleep 600'; true`,
		"an orphan":              `(sleep 600 >/dev/null & echo $! >pid); sleep 600`,
		"a holder of the output": `sleep 600 & echo $! >pid`,
		"a holder without marks": `env -i /bin/sh -c 'echo $$ >pid; exec /bin/sleep 600' &`,
		"one that ignores TERM":  `trap '' TERM; sleep 600 & echo $! >pid; wait`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder, cause := t.TempDir(), errors.New("enough")
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			done := make(chan error)
			go func() {
				_, err := Output(ctx, shell(folder, line), 1<<20)
				done <- err
			}()
			pid := awaitPID(t, folder)
			cancel(cause)
			require.ErrorIs(t, <-done, cause)
			assert.False(t, isAlive(pid))
		})
	}
}

func TestAKilledCommandLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	_, err := Output(t.Context(), shell(folder, `sleep 600 >/dev/null & echo $! >pid; kill -9 $$`), 1<<20)
	require.Error(t, err)
	assert.False(t, isAlive(awaitPID(t, folder)))
}

func TestACommandThatExitsKeepsItsDaemon(t *testing.T) {
	folder := t.TempDir()
	output, err := Output(t.Context(), shell(folder, `sleep 600 >/dev/null & echo $! >pid; echo done`), 1<<20)
	require.NoError(t, err)
	pid := awaitPID(t, folder)
	defer syscall.Kill(pid, syscall.SIGKILL) //nolint:errcheck // the assertion below tells of one that has gone
	assert.Equal(t, "done\n", string(output))
	assert.True(t, isAlive(pid))
}

func TestEndlessOutputIsStopped(t *testing.T) {
	_, err := Output(t.Context(), shell("", "yes"), 1<<20)
	assert.ErrorContains(t, err, "more than 1 MiB")
}
