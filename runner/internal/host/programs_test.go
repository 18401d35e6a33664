package host

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/protocol/wire"
)

func TestExecStreamsWholeLines(t *testing.T) {
	var lines []string
	c := &Call{Ctx: t.Context(), Host: Real(), Peer: wire.Peer{Output: func(line string, _ bool) { lines = append(lines, line) }}}
	out, err := c.Exec(Command{Argv: []string{"sh", "-c", `printf a; cat; printf '\r\nc'`}, Stdin: strings.NewReader("b"), Stream: true})
	require.NoError(t, err)
	assert.Equal(t, "ab\r\nc", out.Stdout)
	assert.Equal(t, []string{"ab", "c"}, lines)
}

func TestCancellingEndsACommandUnlessItMustFinish(t *testing.T) {
	run := func(script string, finish bool) int {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := &Call{Ctx: ctx, Host: Real(), Peer: wire.Peer{Output: func(string, bool) { cancel() }}}
		out, err := c.Exec(Command{Argv: []string{"sh", "-c", script}, Stream: true, Finish: finish})
		require.NoError(t, err)
		return out.RC
	}
	assert.Negative(t, run("echo started; exec sleep 60", false))
	assert.Equal(t, 7, run("echo started; sleep 0.1; exit 7", true))
}

func TestLookPathUsesTheTasksPath(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(folder+"/tool", nil, 0o755))
	require.NoError(t, os.WriteFile(folder+"/notes", nil, 0o644))
	c := &Call{Host: Real(), Request: wire.Request{Env: []string{"PATH=" + folder}}}
	path, err := c.LookPath("tool")
	require.NoError(t, err)
	assert.Equal(t, folder+"/tool", path)
	_, err = c.LookPath("notes")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestAFilterStreamsAndFailsWithItsInput(t *testing.T) {
	call := NewCall(t.Context(), Real())
	var copied strings.Builder
	out, err := call.Exec(Command{Argv: []string{"sh", "-c", "cat; echo bad >&2; exit 3"}, Stdin: strings.NewReader("text"), Stdout: &copied})
	require.NoError(t, err)
	require.Equal(t, Output{RC: 3, Stderr: "bad\n"}, out)
	require.Equal(t, "text", copied.String())

	_, err = call.Exec(Command{Argv: []string{"cat"}, Stdin: iotest.ErrReader(io.ErrUnexpectedEOF), Stdout: io.Discard})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
}
