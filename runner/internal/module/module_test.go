package module

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

type probeParams struct {
	Path   string `arg:"path,path"`
	Script string `arg:"script"`
}

func init() {
	Define(modspec.Spec{Name: "probe", Traits: modspec.NoCheckMode}, func(c *host.Call, p *probeParams) (*Result, error) {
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
