package jinja

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

func TestAnErrorNamesItsLineItsExpressionAndTheNearestName(t *testing.T) {
	for text, parts := range map[string][]string{
		"a\n\n  {{ prot + 1 }}":                                    {"'prot' is undefined", "`{{ prot + 1 }}`", "t.j2:3:3", "'port'"},
		"{% for s in [site] %}\n{{ s.nmae }}{% endfor %}":          {"no attribute 'nmae'", "t.j2:2:1", "'name'"},
		"{% macro m() %}\n{{ 1 // 0 }}{% endmacro %}\n\n{{ m() }}": {"zero", "t.j2:2:1"},
		"\n{{ port | center(widht=3) }}":                           {"filter plugin 'center'", "t.j2:2:1", "'width'"},
		"\r\n\r\n{% if port %}\r\n{% endfor %}":                    {"Syntax error", "endif", "t.j2:4"},
		"a\n{{ port +\n}}":                                         {"Syntax error", "t.j2:2"},
	} {
		_, err := renderWith(text, "port", 22, "site", value.NewMap("name", "www"))
		require.Error(t, err, text)
		for _, part := range parts {
			assert.Contains(t, diag.Line(err), part, text)
		}
	}
}

func TestWhatWouldExhaustTheMachineIsRefused(t *testing.T) {
	for _, text := range []string{
		"{{ 'a' * 10 ** 12 }}", "{{ [0] * 10 ** 12 }}", "{{ range(10 ** 12) | list }}", "{{ 9 ** (9 ** 9) }}", "{{ 'a'.ljust(10 ** 12) }}",
		"{{ '%999999999999d' % 1 }}", "{{ ('a' * 10 ** 12) | default('hidden') }}",
		"{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
		"{% for x in [0] recursive %}{{ loop([x]) }}{% endfor %}",
		"{% set l = [] %}{{ l.append(l) }}{{ l }}",
		"{% set l = [] %}{{ l.append(l) }}{{ l == [l] }}",
	} {
		_, err := renderWith(text)
		assert.True(t, IsLimit(err), "%s: %v", text, err)
	}
	for _, opener := range []string{"(", "[", "-", "not ", "{1:"} {
		_, err := renderWith("{{ " + strings.Repeat(opener, 100_000) + " }}")
		assert.ErrorContains(t, err, "Syntax error", opener)
	}
	_, err := renderWith(strings.Repeat("{% if 1 %}", 100_000))
	assert.ErrorContains(t, err, "Syntax error")
}

func TestExtensionsAddTheirStatements(t *testing.T) {
	const text = "{% set l = [] %}{% for x in range(9) %}{% if x == 1 %}{% continue %}{% elif x == 3 %}{% break %}{% endif %}{% do l.append(x) %}{% endfor %}{{ l }}"
	_, err := renderWith(text)
	require.ErrorContains(t, err, "Syntax error")
	syntax := DefaultSyntax()
	syntax.Do, syntax.LoopControls = true, true
	got, err := evaluate(text, syntax, nil, false)
	require.NoError(t, err)
	assert.Equal(t, "[0, 2]", value.Repr(got))
}
