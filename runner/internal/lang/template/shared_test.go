package template

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestATemplateCannotChangeAVariableThroughAnother(t *testing.T) {
	for expression, path := range map[string]string{
		"users + []":                     "[0]",
		"[users | first]":                "[0]",
		"users | groupby('name')":        "[0].list[0]",
		"(users + []) | groupby('name')": "[0][1][0]",
		"namespace(u=users | first)":     ".u",
		"cycler(users | first)":          ".current",
	} {
		f := newFixture(t, "users: [{name: a}]\nderived: \"{{ "+expression+" }}\"", Options{})
		result, err := f.Resolve(value.Trust("{% set user = derived"+path+" %}{% set _ = user.update(name='b') %}{{ user.name }}", here))
		require.NoError(t, err, expression)
		assert.Equal(t, "b", result, expression)
		assert.Equal(t, "[{'name': 'a'}]", value.Repr(f.variables.At("users")), expression)
	}
}
