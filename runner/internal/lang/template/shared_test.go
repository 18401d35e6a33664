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

func TestAMethodWhoseNameIsComputedChangesNoVariable(t *testing.T) {
	for _, expression := range []string{
		"dict(f=lists | map(attribute='l.append') | first).f(5)",
		"{'f': (lists | first).l[verb]}.f(5)",
		"dict(f=(lists | first).l | attr(verb)).f(5)",
		"dict(f=lists[0].l['app' ~ 'end']).f(5)",
		"dict(f=lists[verb]).f(5)",
		"add(5)",
		"0 }}{% set _ = add(5) %}{% set _ = adders[0](5) %}{{ 0",
	} {
		const variables = `{lists: [{l: [1]}], verb: append, add: "{{ (lists | first).l[verb] }}", adders: "{{ [lists[verb]] }}"}`
		f := newFixture(t, variables, Options{})
		_, err := f.Resolve(value.Trust("{{ "+expression+" }}", here))
		require.NoError(t, err, expression)
		assert.Equal(t, "[{'l': [1]}]", value.Repr(f.variables.At("lists")), expression)
	}
}
