package engine

import (
	"fmt"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/run/preview"
)

// Many hosts at once read, and make their own versions of, everything that hosts share. The race detector is the judge of who writes it.
var crowdFiles = map[string]string{
	"group_vars/all.yml": "shared: {list: [1], nested: {key: '{{ inventory_hostname }}'}}",
	"vars/more.yml":      "ansible_user: '{{ inventory_hostname }}'\nshared: {list: [2]}",
	"inner.yml": `
- include_vars: more.yml
- set_fact: {own: "{{ shared | combine({'item': outer, item: 1}, recursive=true) }}", cacheable: true}
  loop: [x, y]
  register: looped
- set_fact: {edited: "{% set copy = own %}{% set _ = copy.update({'host': inventory_hostname}) %}{% set _ = shared.list.append(3) %}{{ copy }}"}
- command: "work {{ edited.host }} {{ edited.item }} {{ hostvars.h0.own | default({}) | length > 9 }}"
  delegate_to: "h{{ 0 if outer.n == 1 else 1 }}"
  args: "{{ {'chdir': '/'} }}"
  register: worked
  changed_when: worked.rc == 0
  notify: done
- group_by: {key: "seen_{{ outer.n }}"}
- {command: once, run_once: true, register: once}
- set_stats: {data: {total: "{{ once | length }}", map: "{{ own }}"}}
- {debug: {msg: "{{ [once, vars.shared, hostvars[inventory_hostname].keys() | list, groups, ansible_play_hosts] }}"}}
`,
	"roles/app/defaults/main.yml": "items: [{n: 1}, {n: 2}]",
	"roles/app/handlers/main.yml": "- {name: done, command: handled}",
	"roles/app/tasks/main.yml":    "- {include_tasks: ../../../inner.yml, loop: '{{ items }}', loop_control: {loop_var: outer, extended: true}}",
}

func TestACrowdOfHostsSharesItsValues(t *testing.T) {
	for _, strategy := range []string{linear, free, hostPinned} {
		files := map[string]string{"play.yml": `
- hosts: all
  gather_facts: false
  strategy: ` + strategy + `
  module_defaults: {command: {strip_empty_ends: true}}
  environment: {OWNER: "{{ shared.nested | default({}) }}"}
  tasks:
    - include_role: {name: app, public: true}
`}
		maps.Copy(files, crowdFiles)
		r := &rig{Options: Options{Forks: 30}}
		for i := range 60 {
			r.hosts = append(r.hosts, fmt.Sprint("h", i))
		}
		code, err := r.run(t, writeFiles(t, files))
		require.NoError(t, err)
		require.Zero(t, code, strategy)
		for _, host := range r.hosts {
			assert.Contains(t, r.ran["h0"], "work "+host+" {'n': 1} False", strategy)
			assert.Contains(t, r.ran["h1"], "work "+host+" {'n': 2} False", strategy)
			assert.Contains(t, r.ran[host], "handled", strategy)
		}
	}
}

func TestACrowdOfHostsSharesAPreview(t *testing.T) {
	for _, strategy := range []string{linear, free, hostPinned} {
		files := map[string]string{"play.yml": `
- hosts: all
  gather_facts: false
  strategy: ` + strategy + `
  tasks:
    - {command: "at {{ now() }}", register: varying}
    - {command: perhaps, when: varying is changed}
    - include_role: {name: app, public: true}
    - {name: last, command: last}
`}
		maps.Copy(files, crowdFiles)
		r := &rig{Options: Options{Forks: 30}, preview: preview.New(0)}
		for i := range 60 {
			r.hosts = append(r.hosts, fmt.Sprint("h", i))
		}
		code, err := r.run(t, writeFiles(t, files))
		require.NoError(t, err)
		require.Zero(t, code, strategy)
		assert.Empty(t, r.ran, strategy)
		last := map[event.Certainty]int{}
		for _, e := range r.events {
			if result, ok := e.(*event.Result); ok && result.Task.Name == "last" {
				last[result.Foresight.Certainty]++
			}
		}
		assert.Equal(t, map[event.Certainty]int{event.Assumed: len(r.hosts)}, last, strategy)
	}
}
