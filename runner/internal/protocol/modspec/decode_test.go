package modspec

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

type sampleParams struct {
	Path    string     `arg:"path,required,path" alias:"dest"`
	State   string     `arg:"state" default:"present" choices:"present,absent,yes"`
	Force   *bool      `arg:"force"`
	Count   int        `arg:"count" default:"3"`
	Ratio   float64    `arg:"ratio"`
	Names   []string   `arg:"names"`
	Headers *value.Map `arg:"headers"`
	Token   string     `arg:"token,secret"`
	Legacy  bool       `arg:"legacy" refuse:"it is too old"`
	Ports   []struct {
		Number int `arg:"number,required"`
	} `arg:"ports"`
}

var sample = Register[sampleParams](Spec{
	Name: "sample", Collection: "demo.tools", Aliases: []string{"example"},
	Rules: Rules{
		Exclusive: [][]string{{"names", "headers"}}, Together: [][]string{{"ratio", "token"}},
		If: []RequiredIf{{Param: "force", Value: true, Needs: []string{"names", "ports"}, Any: true}},
	},
})

func TestDecodeConvertsAsAnsibleDoes(t *testing.T) {
	var p sampleParams
	args := value.NewMap("dest", "~/a", "state", true, "force", "no", "legacy", false, "ratio", "0.5", "token", 1234,
		"names", "a,b", "ports", value.NewMap("number", "80"))
	require.NoError(t, sample.Decode(args, &p, strings.ToUpper))
	assert.Equal(t, []any{"~/A", "yes", false, 3, 0.5, "1234", []string{"a", "b"}, 80},
		[]any{p.Path, p.State, *p.Force, p.Count, p.Ratio, p.Token, p.Names, p.Ports[0].Number})
	assert.Equal(t, []string{"1234"}, sample.Secrets(args))
}

func TestDecodeRefuses(t *testing.T) {
	for _, c := range []struct {
		args          []any
		message, hint string
	}{
		{[]any{"state", nil}, "value of state must be one of", ""},
		{[]any{"count", nil}, "'count' is of type NoneType and we were unable to convert to int", ""},
		{[]any{"ports", value.NewMap("number", nil)}, "'number' is of type NoneType", ""},
		{[]any{"ports", value.NewMap()}, "missing required arguments: number", ""},
		{[]any{"names", nil, "headers", "a=b"}, "mutually exclusive: names|headers", ""},
		{[]any{"forse", true}, "Unsupported parameters for (sample) module: forse", "force"},
		{[]any{"state", "absnt"}, "value of state must be one of", "absent"},
		{[]any{RawParams, "text"}, "takes no free-form text", "name=value"},
		{[]any{"count", 1.5}, "unable to convert to int", ""},
		{[]any{"force", "perhaps"}, "unable to convert to bool", ""},
		{[]any{"headers", "text"}, "unable to convert to dict", ""},
		{[]any{"ports", value.NewMap("numbr", 1)}, "Unsupported parameters for 'ports': numbr", "number"},
		{[]any{"legacy", true}, "cannot honour the parameter 'legacy'", ""},
		{[]any{"names", "a", "headers", "a=b"}, "mutually exclusive: names|headers", ""},
		{[]any{"ratio", 1}, "required together: ratio, token", ""},
		{[]any{"force", "on"}, "force is True but any of the following are missing: names, ports", ""},
	} {
		args := value.NewMap("path", "/a")
		args.Update(value.NewMap(c.args...))
		err := sample.Check(args)
		require.ErrorContains(t, err, c.message)
		assert.Contains(t, diag.HintOf(err), c.hint)
	}
	assert.NoError(t, sample.Check(value.NewMap("path", "/a", "legacy", false)))
}

func TestNullIsEmptyTextWhereAValueIsNeeded(t *testing.T) {
	for _, args := range []*value.Map{value.NewMap("path", nil), value.NewMap("dest", nil), value.NewMap("path", "/a", "dest", nil)} {
		args.Update(value.NewMap("force", nil, "names", nil))
		p := sampleParams{Path: "unset"}
		require.NoError(t, sample.Decode(args, &p, nil))
		assert.Equal(t, sampleParams{State: "present", Count: 3}, p)
		assert.Empty(t, sample.CheckWritten(args, true))
	}
	assert.ErrorContains(t, sample.Check(value.NewMap()), "missing required arguments: path")
}

func TestAnActionMissesARequiredNull(t *testing.T) {
	var p sampleParams
	require.ErrorContains(t, sample.DecodeAction(value.NewMap("dest", nil), &p), "missing required arguments: path")
}

type nullParams struct {
	Plain    bool     `arg:"plain"`
	Patterns []string `arg:"patterns" null:"checked"`
	Message  any      `arg:"message" null:"refused"`
	Unset    bool     `arg:"unset" default:"true" null:"unset"`
	Off      bool     `arg:"off" default:"true" null:"off"`
	Idle     bool     `arg:"idle" default:"true" null:"idle"`
}

func TestNullRules(t *testing.T) {
	spec := Register[nullParams](Spec{Name: "nulls"})
	for _, name := range []string{"plain", "patterns", "message"} {
		require.ErrorContains(t, spec.Check(value.NewMap(name, nil)), "'"+name+"' is of type NoneType")
	}
	var p nullParams
	require.NoError(t, spec.Decode(value.NewMap("unset", nil, "off", nil, "idle", nil), &p, nil))
	assert.Equal(t, nullParams{Unset: true}, p)
	require.NoError(t, spec.CheckBeforeWriting(value.NewMap("off", nil, "idle", false)))
	require.ErrorContains(t, spec.CheckBeforeWriting(value.NewMap("idle", nil)), "'idle' is of type NoneType")
}

func TestLookup(t *testing.T) {
	for _, name := range []string{"sample", "example", "demo.tools.sample", "ansible.builtin.sample", "ansible.legacy.example"} {
		assert.Same(t, sample, Lookup(name), name)
	}
	assert.Nil(t, Lookup("other.tools.sample"))
}

func TestToMapReadsEachForm(t *testing.T) {
	for _, text := range []string{`{"a": "1", "b": "x y"}`, `{'a': '1', 'b': 'x y'}`, `a=1, b="x y"`, `a=1 b=x\ y`} {
		m, ok := ToMap(text)
		require.True(t, ok, text)
		assert.Equal(t, `{'a': '1', 'b': 'x y'}`, value.Repr(m))
	}
}

func TestQuotedPairsSurvive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		item, n := rapid.StringMatching(`[a-z ,='"\\]*`).Draw(t, "item"), rapid.Int().Draw(t, "n")
		m, ok := ToMap("text=" + strconv.Quote(item) + ", n=" + strconv.Itoa(n))
		require.True(t, ok)
		assert.Equal(t, item, m.At("text"))
		number, _ := ToInt(m.At("n"))
		assert.Equal(t, n, number)
	})
}
