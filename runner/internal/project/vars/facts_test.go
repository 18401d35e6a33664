package vars_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/vars"
)

// memoryCache fails every call while fault is set.
type memoryCache struct {
	facts map[string]*value.Map
	loads int
	fault error
}

func (c *memoryCache) Load(host string) (*value.Map, error) {
	c.loads++
	return c.facts[host], c.fault
}

func (c *memoryCache) Save(host string, facts *value.Map) error {
	c.facts[host] = facts
	return c.fault
}

func (c *memoryCache) Clear(host string) error {
	delete(c.facts, host)
	return c.fault
}

// withCache returns a place where the host a has one fact from an earlier run.
func withCache(t *testing.T) (*place, *memoryCache) {
	at := open(t, config.Default(), nil)
	cache := &memoryCache{facts: map[string]*value.Map{"a": value.NewMap("ansible_system", "Linux")}}
	at.manager.Cache = cache
	return at, cache
}

func TestFactsAreVariablesOnlyIfTheyAreInjected(t *testing.T) {
	for _, inject := range []bool{true, false} {
		settings := config.Default()
		settings.InjectFactsAsVars = inject
		at := open(t, settings, nil)
		at.manager.Host("a").AddFacts(value.NewMap("ansible_system", "Linux", "ansible_local", 1))
		assert.Equal(t, "{'system': 'Linux', 'ansible_local': 1}", at.show(t, "a", "ansible_facts"))
		assert.Equal(t, inject, at.render(t, "a", "ansible_system is defined"))
		assert.Equal(t, 1, at.render(t, "a", "ansible_local"))
		assert.Equal(t, "{}", at.show(t, "b", "ansible_facts"))
	}
}

func TestAFactCannotSteerTheConnection(t *testing.T) {
	for name, injected := range map[string]bool{
		"ansible_host": false, "ansible_become_password": false, "ansible_ssh_common_args": false, "ansible_python_interpreter": false,
		"ansible_hostname": true, "ansible_user_id": true, "ansible_ssh_host_key_rsa_public": true, "ssh_port": true,
	} {
		at := open(t, config.Default(), nil)
		at.manager.Host("a").AddFacts(value.NewMap(name, "told"))
		assert.Equal(t, injected, at.render(t, "a", name+" is defined"), name)
		assert.Equal(t, injected, len(at.warnings) == 0, name)
	}
}

func TestAVariableNamedAnsibleFactsHidesThemOnlyFromAbove(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"group_vars/all.yml": "ansible_facts: {system: inventory}"})
	host := at.manager.Host("a")
	host.AddFacts(value.NewMap("ansible_system", "Linux"))
	assert.Equal(t, "Linux", at.render(t, "a", "ansible_facts.system"))
	host.Set(value.NewMap("ansible_facts", value.NewMap("system", "set")))
	assert.Equal(t, "set", at.render(t, "a", "ansible_facts.system"))
}

func TestFactVariablesLeaveTheHostAsItIs(t *testing.T) {
	at, _ := withCache(t)
	host := at.manager.Host("a")
	scope := at.scope(t, "a").With(host.FactVariables(value.NewMap("ansible_kernel", "6")))
	assert.Equal(t, "Linux 6 6", evaluate(t, scope, "[ansible_facts.system, ansible_facts.kernel, ansible_kernel] | join(' ')"))
	assert.Nil(t, host.Fact("kernel"))
}

func TestTheCacheIsReadOnceAndOnlyOnNeed(t *testing.T) {
	at, cache := withCache(t)
	at.manager.Host("a").Set(value.NewMap("port", 80))
	assert.Equal(t, 80, at.render(t, "a", "port"))
	assert.Zero(t, cache.loads)
	assert.Equal(t, "Linux", at.render(t, "a", "ansible_system"))
	assert.Equal(t, "Linux", at.manager.Host("a").Fact("system"))
	assert.Equal(t, 1, cache.loads)
}

func TestTheCacheFollowsTheFacts(t *testing.T) {
	at, cache := withCache(t)
	host := at.manager.Host("a")
	assert.False(t, host.Gathered())
	host.AddFacts(value.NewMap(vars.GatheredMark, true))
	assert.True(t, host.Gathered())
	assert.Equal(t, []string{"ansible_system", vars.GatheredMark}, cache.facts["a"].Keys())
	host.ClearFacts()
	assert.False(t, host.Gathered())
	assert.Nil(t, host.Fact("system"))
	assert.Empty(t, cache.facts)
}

func TestACacheThatFailsIsOnlyAWarning(t *testing.T) {
	at, cache := withCache(t)
	cache.fault = errors.New("the disk is full")
	at.manager.Host("b").AddFacts(value.NewMap("ansible_kernel", "6"))
	assert.Equal(t, "6", at.render(t, "b", "ansible_kernel"))
	assert.Contains(t, at.warnings, "The fact cache failed: the disk is full")
}
