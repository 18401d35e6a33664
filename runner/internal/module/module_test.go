package module

import (
	"context"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type probeParams struct {
	Path   string `arg:"path,path"`
	Script string `arg:"script"`
}

func init() {
	Define(modspec.Spec{Name: "probe", Traits: modspec.NoCheckMode}, func(c *Call, p *probeParams) (*Result, error) {
		if p.Script == "" {
			panic("no script")
		}
		c.Warnf("looked at %s", p.Path)
		_, err := c.Run("sh", "-c", p.Script)
		return &Result{Changed: true}, err
	})
}

func probe(t *testing.T, check bool, args ...any) *value.Map {
	request := wire.Request{Module: "probe", Args: value.NewMap(args...), Check: check, Env: []string{"HOME=/home/a", "APP=web"}}
	return Run(t.Context(), request, wire.Peer{})
}

func TestAFailureKeepsTheResultAndTheCommandsOutput(t *testing.T) {
	result := probe(t, false, "path", "~/$APP/$UNSET", "script", "echo $APP; echo why >&2; exit 3")
	assert.Equal(t, []any{true, true, 3, "web\n"}, []any{result.At("failed"), result.At("changed"), result.At("rc"), result.At("stdout")})
	assert.Contains(t, result.At("msg"), "status 3: why")
	assert.Equal(t, "['looked at /home/a/web/$UNSET']", value.Repr(result.At("warnings")))
}

func TestAPanicFailsTheTaskAlone(t *testing.T) {
	result := probe(t, false)
	assert.Equal(t, true, result.At("failed"))
	assert.Contains(t, result.At("msg"), "no script")
}

func TestCheckModeSkipsOnlyAfterTheArgumentsPass(t *testing.T) {
	assert.Equal(t, true, probe(t, true).At("skipped"))
	assert.Contains(t, probe(t, true, "scrip", "x").At("msg"), "Unsupported parameters")
}

func TestExecStreamsWholeLines(t *testing.T) {
	var lines []string
	c := &Call{Ctx: t.Context(), Peer: wire.Peer{Output: func(line string, _ bool) { lines = append(lines, line) }}}
	out, err := c.Exec(Command{Argv: []string{"sh", "-c", `printf a; cat; printf '\r\nc'`}, Stdin: strings.NewReader("b"), Stream: true})
	require.NoError(t, err)
	assert.Equal(t, "ab\r\nc", out.Stdout)
	assert.Equal(t, []string{"ab", "c"}, lines)
}

func TestCancellingEndsACommandUnlessItMustFinish(t *testing.T) {
	run := func(script string, finish bool) int {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		c := &Call{Ctx: ctx, Peer: wire.Peer{Output: func(string, bool) { cancel() }}}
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
	c := &Call{Request: wire.Request{Env: []string{"PATH=" + folder}}}
	path, err := c.LookPath("tool")
	require.NoError(t, err)
	assert.Equal(t, folder+"/tool", path)
	_, err = c.LookPath("notes")
	assert.ErrorIs(t, err, os.ErrNotExist)
}
