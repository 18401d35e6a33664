package vars_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/vars"
)

func TestACheckpointTakesBackWhatWasSetSince(t *testing.T) {
	at := innermost(t, config.Default())
	host := at.manager.Host("a")
	restore := host.Checkpoint()
	host.Set(value.NewMap("SET_FACT", "later", "added", 1))
	host.Include(value.NewMap("INCLUDE_VARS", "later"))
	host.AddFacts(value.NewMap("FACTS", "later"))
	const all = "[SET_FACT, INCLUDE_VARS, FACTS] | join(' ')"
	assert.Equal(t, "later later later", at.render(t, "a", all))
	assert.True(t, host.SetByTask("added"))
	restore()
	assert.Equal(t, "SET_FACT INCLUDE_VARS FACTS", at.render(t, "a", all))
	assert.False(t, host.SetByTask("added"))
}

func TestACheckpointTakesTheCacheBackToo(t *testing.T) {
	at, cache := withCache(t)
	for _, name := range []string{"a", "b"} {
		host := at.manager.Host(name)
		restore := host.Checkpoint()
		host.AddFacts(value.NewMap("ansible_kernel", "6"))
		require.True(t, cache.facts[name].Has("ansible_kernel"))
		restore()
	}
	assert.Equal(t, []string{"ansible_system"}, cache.facts["a"].Keys())
	assert.NotContains(t, cache.facts, "b")
}

func TestAPromiseShowsOnlyToThoseWhoHaveGotIt(t *testing.T) {
	at := innermost(t, config.Default())
	a, b := at.manager.Host("a"), at.manager.Host("b")
	promise := vars.NewPromise()
	promise.Set.Update(value.NewMap("SET_FACT", "promised", "EXTRA_VARS", "promised"))
	promise.Included.Update(value.NewMap("INCLUDE_VARS", "included", "SET_FACT", "included"))
	at.play.Promise(promise, []*vars.Host{a, b})
	assert.Equal(t, "SET_FACT", at.render(t, "b", "hostvars.a.SET_FACT"))
	at.play.Fulfil(promise, b)
	assert.Equal(t, "promised", at.render(t, "b", "hostvars.a.SET_FACT"))
	assert.Equal(t, "included", at.render(t, "b", "hostvars.a.INCLUDE_VARS"))
	assert.Equal(t, "EXTRA_VARS", at.render(t, "b", "hostvars.a.EXTRA_VARS"))
	assert.Equal(t, "SET_FACT", at.render(t, "a", "hostvars.a.SET_FACT"))
}

func TestAPromiseEndsForAHostThatGetsItOrLeaves(t *testing.T) {
	at := open(t, config.Default(), nil)
	a, b := at.manager.Host("a"), at.manager.Host("b")
	promise := vars.NewPromise()
	promise.Set.Set("port", 80)
	at.play.Promise(promise, []*vars.Host{a, b})
	at.play.Fulfil(promise, a)
	assert.Equal(t, "[80, False]", at.show(t, "a", "[hostvars.b.port, hostvars['c.example.org'].port is defined]"))
	at.play.SetRemoved("b", true)
	assert.Equal(t, false, at.render(t, "a", "hostvars.b.port is defined"))
	at.play.SetRemoved("b", false)
	at.play.Fulfil(promise, b)
	b.Set(value.NewMap("port", 81))
	assert.Equal(t, 81, at.render(t, "a", "hostvars.b.port"))
}
