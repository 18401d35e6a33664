package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestAValueThatNeedsTheHostsEnvironmentWaitsForTheFacts(t *testing.T) {
	for _, expression := range []string{"ansible_env.HOME", "home", "hostvars.web.ansible_env.HOME", "lookup('vars', 'ansible_env').HOME"} {
		f := newFixture(t, `{command: x, vars: {home: "{{ ansible_env.HOME }}"}, environment: {A: "{{ `+expression+` }}", B: kept}}`)
		env, err := f.item().environment()
		require.NoError(t, err, expression)
		assert.Equal(t, []string{"B=kept"}, env, expression)
	}
}

func TestNoOtherUndefinedValueIsLeftOutOfTheEnvironment(t *testing.T) {
	for _, expression := range []string{"ansible_env.NOPE", "nope + ansible_env.HOME"} {
		f := newFixture(t, `{command: x, environment: {A: "{{ `+expression+` }}"}}`)
		f.job.Host.AddFacts(value.NewMap("ansible_env", value.NewMap("HOME", "/root")))
		_, err := f.item().environment()
		assert.Error(t, err, expression)
	}
	_, err := newFixture(t, `{command: x, environment: "{{ ansible_env | combine({'A': 1}) }}"}`).item().environment()
	assert.ErrorContains(t, err, "'ansible_env' is undefined")
}
