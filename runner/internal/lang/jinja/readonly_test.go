package jinja

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestAddingToAListAllocatesLittleForItsElements(t *testing.T) {
	list := value.NewList()
	for i := range 1000 {
		list.Items = append(list.Items, value.NewMap("name", i))
	}
	for _, text := range []string{"{{ all + [1] }}", "{% set more = all + [1] %}{{ more }}"} {
		allocations := testing.AllocsPerRun(3, func() {
			_, err := renderWith(text, "all", list)
			require.NoError(t, err)
		})
		assert.Less(t, allocations, 100.0, text)
	}
}

func TestAnExpressionChangesOnlyItsOwnCopyOfAnElement(t *testing.T) {
	for _, change := range []string{
		"(all + [])[0].append(2)", "(all + [])[0]['append'](2)", "(all + [])[0][method](2)", "((all + [])[0] | attr(method))(2)",
		"(all | first).insert(1, 2)",
	} {
		all := value.NewList(value.NewList(1))
		result, err := renderWith("{{ ["+change+", all[0][-1]] }}", "all", all, "method", "append")
		require.NoError(t, err, change)
		assert.Equal(t, "[None, 2]", value.Repr(result), change)
		assert.Equal(t, "[[1]]", value.Repr(all), change)
	}
}

func TestAnExpressionThatMaySeeIdentityKeepsItsWrappers(t *testing.T) {
	for text, readOnly := range map[string]bool{
		"a + [b.split(',')] | sort": true, "a | map(attribute='b') | map('upper')": true,
		"a | to_yaml": false, "a | ansible.builtin.to_nice_yaml": false, "a | map('to_yaml')": false, "a | map(name)": false, "a is sameas b": false,
	} {
		compiled, err := CompileExpression(text, Origin{}, DefaultSyntax())
		require.NoError(t, err)
		assert.Equal(t, readOnly, compiled.readOnly, text)
	}
}
