package footprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/analysis/footprint"
)

func TestReadsFollowsVariablesTemplatesAndConditions(t *testing.T) {
	for tasks, want := range map[string][]string{
		"{debug: {msg: '{{ url }}'}}":                               {"url", "port"},
		"{debug: {var: url}}":                                       {"url", "port"},
		"{assert: {that: [port > 1]}, when: wanted}":                {"wanted", "port"},
		"{template: {src: site.j2, dest: /x}}":                      {"url", "port"},
		"{command: 'x {{ item }}', loop: '{{ list }}'}":             {"list"},
		"{command: x, register: out, until: out.rc == code}":        {"code"},
		"{set_fact: {'{{ key }}': 1}}":                              {"key"},
		"{include_vars: late.yml}, {debug: {msg: '{{ late }}'}}":    {"late", "port"},
		`{debug: {msg: "{{ query('inventory_hostnames', 'x') }}"}}`: {"groups"},
	} {
		reads := lastStep(t, tasks).Reads()
		assert.Equal(t, want, reads.Variables, tasks)
		assert.Empty(t, reads.Opaque, tasks)
	}
}

func TestReadsSaysWhatItCannotTell(t *testing.T) {
	for tasks, want := range map[string]string{
		"{debug: {msg: '{{ vars[name] }}'}}":                                                               "vars",
		"{some.collection.module: {}}":                                                                     "the module some.collection.module",
		"{template: {src: missing.j2, dest: /x}}":                                                          "not known before the run",
		"{template: {src: outer.j2, dest: /x}}":                                                            "cannot be told",
		"{template: {src: site.j2, dest: /x, variable_start_string: '[['}}":                                "not known before the run",
		"{template: {src: site.j2, dest: /x}, module_defaults: {template: {variable_start_string: '[['}}}": "not known before the run",
		"{command: git pull, delegate_to: localhost}, {template: {src: site.j2, dest: /x}}":                "an earlier task may update",
	} {
		assert.Contains(t, lastStep(t, tasks).Reads().Opaque, want, tasks)
	}
	assert.Equal(t, "the lookup pipe", lastStep(t, `{debug: {msg: "{{ lookup('pipe', 'date') }}"}}`).Reads().Acts)
}

func TestSets(t *testing.T) {
	for tasks, want := range map[string]footprint.Sets{
		"{command: x}":                        {},
		"{command: x, register: out}":         {Variables: []string{"out"}},
		"{set_fact: {x: 1, cacheable: true}}": {Variables: []string{"x", "cacheable"}, Facts: true},
		"{set_fact: {'{{ key }}': 1}}":        {Variables: []string{"{{ key }}"}, Anything: true},
		"{include_vars: late.yml}":            {Variables: []string{"late"}},
		"{include_vars: '{{ mirror }}.yml'}":  {Anything: true},
		"{package_facts: {}}":                 {Facts: true},
		"{group_by: {key: x}}":                {Facts: true, Anything: true},
		"{some.collection.module: {}}":        {Facts: true, AnyFact: true},
	} {
		got := lastStep(t, tasks).Sets()
		assert.ElementsMatch(t, want.Variables, got.Variables, tasks)
		assert.Equal(t, []bool{want.Facts, want.Anything, want.AnyFact}, []bool{got.Facts, got.Anything, got.AnyFact}, tasks)
	}
}

func TestNoTaskSetsAnExtraVariable(t *testing.T) {
	step := lastStep(t, "{set_fact: {forced: 2, port: 2}}")
	assert.False(t, step.SetsByName("forced"))
	assert.True(t, step.SetsByName("port"))
}

func TestKnownRendersOnlyWhatNoHostOrTaskChanges(t *testing.T) {
	known := func(tasks string) (any, footprint.Doubt) {
		step := lastStep(t, tasks)
		return step.Known(step.Task.Args.At("msg"))
	}
	rendered, doubt := known("{debug: {msg: '{{ url }}'}}")
	assert.Equal(t, "http://x:80", rendered)
	assert.Empty(t, doubt)
	for tasks, want := range map[string]string{
		"{debug: {msg: '{{ mirror }}'}}":                     "may differ between hosts",
		"{debug: {msg: '{{ 9 | random }}'}}":                 "only known during the run",
		"{set_fact: {port: 1}}, {debug: {msg: '{{ url }}'}}": "it reads port, which 'set_fact' (play.yml:1) may set",
	} {
		_, doubt := known(tasks)
		assert.Contains(t, doubt, want, tasks)
	}
}
