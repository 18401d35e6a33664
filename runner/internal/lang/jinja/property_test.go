package jinja

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// plainHost gives a template its variables and Jinja's own functions.
type plainHost struct{ variables *value.Map }

func (h plainHost) Variable(name string) (any, bool) {
	v, ok := h.variables.Get(name)
	return Defer(v, nil), ok
}
func (h plainHost) VariableNames() []string             { return h.variables.Keys() }
func (plainHost) Global(string) (any, bool)             { return nil, false }
func (plainHost) Filter(name string) (*Func, error)     { return filters.find(name) }
func (plainHost) Test(name string) (*Func, error)       { return tests.find(name) }
func (plainHost) Expand(literal string, _ diag.Pos) any { return literal }
func (plainHost) Diverge()                              {}

func (t table) find(name string) (*Func, error) {
	if t[name] == nil {
		return nil, errors.New("no function named " + name)
	}
	return t[name], nil
}

func evaluate(text string, syntax Syntax, variables *value.Map, older bool) (any, error) {
	t, err := Compile(text, Origin{Pos: diag.Pos{File: "t.j2", Line: 1}, WholeFile: true}, syntax)
	if err != nil {
		return nil, err
	}
	v, err := Finisher{}.Finish(t.Run(Settings{Host: plainHost{variables}, Text: older}).Value)
	return v, Explain(err)
}

func renderWith(text string, pairs ...any) (any, error) {
	return evaluate(text, DefaultSyntax(), value.NewMap(pairs...), false)
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func randomText(random *rand.Rand, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(oneOf(random, pieces...))
	}
	return text.String()
}

func randomData(random *rand.Rand, depth int) any {
	switch kind := random.IntN(7); {
	case kind == 0 && depth > 0:
		list := value.NewList()
		for range random.IntN(4) {
			list.Items = append(list.Items, randomData(random, depth-1))
		}
		return list
	case kind == 1 && depth > 0:
		m := value.NewMap()
		for range random.IntN(4) {
			m.SetKey(oneOf[any](random, "a", "b", "", 1), randomData(random, depth-1))
		}
		return m
	case kind < 4:
		return randomText(random, "a", "B", " ", "'", `"`, `\`, "\n", "é", "}}", "%s", "{}", "\x00", "1")
	}
	return oneOf[any](random, nil, true, false, 0, 1, -1, 3, -7, 40, 0.5, -2.25, 1e22, math.MinInt, new(big.Int).Lsh(big.NewInt(1), 70))
}

func TestARepresentationReadsBackAsItsValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		want := value.NewList(randomData(random, 3))
		got, err := renderWith("{{ " + value.Repr(want) + " }}")
		require.NoError(t, err)
		require.Equal(t, value.Repr(want), value.Repr(got))
	}
}

func TestRawTextComesOutAsItWentIn(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 2000 {
		text := "<" + randomText(random, "{{", "}}", "{%", "%}", "{#", "-", " ", "\n", "raw", "'", "é") + ">"
		got, err := renderWith("{% raw %}" + text + "{% endraw %}")
		require.NoError(t, err)
		require.Equal(t, text, got)
	}
}

func TestDivisionKeepsItsIdentity(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	number := func() int {
		return oneOf(random, math.MinInt, math.MaxInt, -1, 1+random.IntN(9), -1-random.Int(), random.Int()|1)
	}
	for range 2000 {
		a, b := number(), number()
		got, err := renderWith("{{ a // b * b + a % b == a and (a % b == 0 or (a % b < 0) == (b < 0)) and a * b // b == a }}", "a", a, "b", b)
		require.NoError(t, err)
		require.Equal(t, true, got, "%d, %d", a, b)
	}
}

// Every function is called with arguments of every kind. It may refuse them, but only by a check of its own,
// and it must leave the variables as they were.
func TestNoFunctionPanicsOrChangesAVariable(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	moment := time.Date(2024, 2, 29, 1, 2, 3, 0, time.UTC)
	anything := func() any { return randomData(random, 2) }
	kinds := []struct {
		form     string
		table    table
		receiver func() any
	}{
		{"x | %s(%s)", filters, anything}, {"x is %s(%s)", tests, anything}, {"%s(%s)", globals, anything}, {"x.%s(%s)", specialMethods, anything},
		{"x.%s(%s)", textMethods, func() any { return randomText(random, "a", " ", "{", "}", "0", ":", "é", "\t") }},
		{"x.%s(%s)", listMethods, func() any { return value.NewList(anything(), anything()) }},
		{"x.%s(%s)", dictMethods, func() any { return value.NewMap("a", anything()) }},
		{"x.%s(%s)", integerMethods, func() any { return random.IntN(600) - 300 }},
		{"x.%s(%s)", floatMethods, func() any { return oneOf(random, 0.5, math.Inf(1), math.NaN()) }},
		{"x.%s(%s)", bytesMethods, func() any { return value.Bytes("a\xff") }},
		{"x.%s(%s)", dateMethods, func() any { return value.Date{Time: moment} }},
		{"x.%s(%s)", dateTimeMethods, func() any { return value.DateTime{Time: moment, Aware: random.IntN(2) == 0} }},
	}
	for _, kind := range kinds {
		for _, name := range slices.Sorted(maps.Keys(kind.table)) {
			for i := range 60 {
				variables := value.NewMap("x", kind.receiver(), "a", anything(), "b", anything(), "c", anything())
				text := fmt.Sprintf("{{ "+kind.form+" }}", name, []string{"", "a", "a, b", "a, b, c", "nope", "a, nope"}[i%6])
				before := value.Repr(variables)
				_, err := evaluate(text, DefaultSyntax(), variables, i%12 < 6)
				if !assert.NotContains(t, fmt.Sprint(err), "cannot handle these arguments", "%s with %s", text, before) {
					break
				}
				require.Equal(t, before, value.Repr(variables), text)
			}
		}
	}
}

var fragments = []string{
	"{{ ", " }}", "{% ", " %}", "{#", "#}", "-", "\n", "if ", "else", "endif", "for ", " in ", "endfor", "set ", "=", "macro ", "endmacro",
	"raw", "block ", "call ", "x", "1", "2.5", "'", "'a'", "(", ")", "[", "]", "{", "}", ":", ",", ".", "|", " is ", "not ", "*", "~", "join",
	"{% if x %}", "{% endif %}", "{% for y in x %}", "{% endfor %}", "{{ x }}", "loop", "\xff",
}

// checkAnyText holds for every text: it renders, or fails with a line of the file.
func checkAnyText(t *testing.T, text string) {
	t.Helper()
	syntax := DefaultSyntax()
	syntax.Do, syntax.LoopControls, syntax.TrimBlocks, syntax.LstripBlocks = true, true, len(text)%2 == 0, len(text)%3 == 0
	_, err := evaluate(text, syntax, value.NewMap("x", value.NewList(1, "a")), false)
	if _, malformed := errors.AsType[*SyntaxError](err); malformed {
		line := diag.PosOf(err).Line
		require.True(t, line >= 1 && line <= 1+strings.Count(value.UnixNewlines(text), "\n"), "%q: line %d", text, line)
	}
	require.NotContains(t, fmt.Sprint(err), "cannot handle these arguments", "%q", text)
}

func TestAnyTextRendersOrFailsWithItsLine(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	for range 8000 {
		checkAnyText(t, oneOf(random, "", "{{ ", "{% ")+randomText(random, fragments...)+oneOf(random, "", " }}", " %}"))
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{
		"a {{ x[0] + 1 | abs }}\n", "{%- for y in x if y recursive -%}{{ loop.index }}{% else %}{% endfor %}", "{{ '%5.2f' % 1 ~ '{:>4}'.format(x) }}",
		"{% macro m(a=1) %}{{ caller() }}{% endmacro %}{% call m() %}b{% endcall %}", "{% raw %}{{{% endraw %}{# c #}", "{% set a, b = x %}{{ {a: b}.items() }}",
	} {
		f.Add(seed)
	}
	f.Fuzz(checkAnyText)
}
