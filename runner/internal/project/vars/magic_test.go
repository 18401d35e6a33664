package vars_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

func TestMagicVariablesDescribeTheHostAndThePlay(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"play.yml": "- {hosts: all, name: Deploy, environment: {A: b}, tasks: [meta: noop]}"})
	at.manager.Run = value.NewMap("ansible_check_mode", true)
	for expression, want := range map[string]string{
		"inventory_hostname":       "'c.example.org'",
		"inventory_hostname_short": "'c'",
		"group_names":              "['web']",
		"groups.web":               "['a', 'b', 'c.example.org']",
		"hostvars | list":          "['a', 'b', 'c.example.org']",
		"ansible_play_name":        "'Deploy'",
		"ansible_check_mode":       "True",
		"environment":              "[{'A': 'b'}]",
		"playbook_dir":             value.Repr(at.dir),
		"ansible_search_path":      "[" + value.Repr(at.dir) + "]",
		"vars.group_names":         "['web']",
		"role_name is defined":     "False",
	} {
		assert.Equal(t, want, at.show(t, "c.example.org", expression), expression)
	}
}

func TestATaskCannotSetAMagicVariable(t *testing.T) {
	at := open(t, config.Default(), nil)
	at.manager.Host("a").Set(value.NewMap("inventory_hostname", "other", "groups", "other"))
	assert.Equal(t, "['a', 'a']", at.show(t, "a", "[inventory_hostname, groups.web[0]]"))
	assert.Equal(t, "magic variable", at.scope(t, "a").Definitions("groups")[0].Rank)
}

func TestTheListsOfHostsFollowThoseThatLeave(t *testing.T) {
	at := open(t, config.Default(), nil)
	const lists = "[ansible_play_hosts_all, ansible_play_hosts, ansible_play_batch, ansible_failed_hosts] | map('join') | list"
	at.play.Begin("Deploy", []string{"a", "b", "c"}, []string{"a", "b"})
	assert.Equal(t, "['abc', 'abc', 'ab', '']", at.show(t, "a", lists))
	at.play.SetRemoved("b", true)
	assert.Equal(t, "['abc', 'ac', 'a', 'b']", at.show(t, "a", lists))
	assert.Equal(t, []string{"a", "c"}, at.play.Remaining())
	at.play.SetRemoved("b", false)
	assert.Equal(t, "['abc', 'abc', 'ab', '']", at.show(t, "a", lists))
}

func TestAPlayWithoutAHostHasNoVariablesOfOne(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"group_vars/all.yml": "port: 80"})
	scope, err := at.play.Scope(nil, at.task.Context)
	require.NoError(t, err)
	assert.Equal(t, "[False, False, 80]", value.Repr(evaluate(t, scope, "[inventory_hostname is defined, port is defined, hostvars.a.port]")))
}

func TestHostvarsAreRenderedAsTheirOwnHostSeesThem(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"group_vars/all.yml": "url: 'http://{{ inventory_hostname }}'"})
	assert.Equal(t, "http://b", at.render(t, "a", "hostvars.b.url"))
	assert.Equal(t, "[False, False]", at.show(t, "a", "[hostvars.nobody is defined, 'hostvars' in hostvars.b.keys()]"))
}

func TestABrokenFileOfOneHostFailsOnlyThoseWhoReadIt(t *testing.T) {
	at := open(t, config.Default(), map[string]string{"host_vars/b.yml": "port: [80"})
	assert.Equal(t, "a", at.render(t, "a", "hostvars.a.inventory_hostname"))
	_, err := at.scope(t, "a").Templar().Expression("hostvars.b.port", diag.Pos{})
	assert.Equal(t, filepath.Join(at.dir, "host_vars/b.yml"), diag.PosOf(err).File)
}

func TestAHostSeesAChangeOfTheInventory(t *testing.T) {
	at := open(t, config.Default(), nil)
	assert.Equal(t, false, at.render(t, "a", "port is defined"))
	at.write(t, "inventory/hosts.yml", "db: {hosts: {a: {port: 80}}}")
	require.NoError(t, at.manager.Inventory.Refresh())
	at.manager.InventoryChanged()
	assert.Equal(t, "[80, ['db']]", at.show(t, "a", "[port, group_names]"))
}

func TestNamesGoFromTheLowestRankUp(t *testing.T) {
	at := open(t, config.Default(), map[string]string{
		"group_vars/all.yml": "{x_group: 1, x_both: 1}",
		"play.yml":           "- {hosts: all, vars: {x_play: 1, x_both: 2}, tasks: [meta: noop]}",
	})
	at.manager.Host("a").Set(value.NewMap("x_set", 1))
	names := at.scope(t, "a").Names()
	assert.Contains(t, names, "inventory_hostname")
	assert.NotContains(t, names, "role_name")
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, "x_") })
	assert.Equal(t, []string{"x_group", "x_both", "x_play", "x_set"}, names)
}
