package footprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/analysis/footprint"
)

const local = ", delegate_to: localhost}"

func TestWhereATaskRunsAndWhatItChanges(t *testing.T) {
	type outcome struct {
		at                footprint.Location
		hosts, controller bool
	}
	for task, want := range map[string]outcome{
		"{command: x}":                                 {footprint.OnHosts, true, false},
		"{stat: {path: x}}":                            {footprint.OnHosts, false, false},
		"{fetch: {src: x, dest: y}}":                   {footprint.OnHosts, true, true},
		"{synchronize: {src: x, dest: y}}":             {footprint.OnHosts, true, false},
		"{synchronize: {src: x, dest: y, mode: pull}}": {footprint.OnHosts, true, true},
		"{synchronize: {src: x, dest: y, rsync_opts: [--remove-source-files]}}": {footprint.OnHosts, true, true},
		"{command: x, connection: local}":                                       {footprint.OnController, false, true},
		"{command: x, delegate_to: '{{ bridge }}'}":                             {footprint.OnController, false, true},
		"{stat: {path: x}" + local:                                              {footprint.OnController, false, false},
		"{command: x, delegate_to: '{{ mirror }}'}":                             {footprint.Unsure, true, true},
	} {
		step := lastStep(t, task)
		assert.Equal(t, want, outcome{step.Location, step.ChangesHosts(), step.ChangesController()}, task)
	}
}

func TestInstalls(t *testing.T) {
	for task, want := range map[string]bool{
		"{git: {repo: x, dest: y}" + local:                 true,
		"{git: {repo: x, dest: y}}":                        false,
		"{command: 'git clone {{ mirror }}'" + local:       true,
		"{command: {argv: [git, pull]}" + local:            true,
		"{shell: 'git clone {{ mirror | quote }}'" + local: true,
		"{shell: 'git clone {{ mirror }}'" + local:         false,
		"{shell: git pull && ./migrate.sh" + local:         false,
	} {
		assert.Equal(t, want, lastStep(t, task).Installs, task)
	}
	assert.Equal(t, "b", lastStep(t, "{git: {repo: 'git@b:site', dest: y}"+local).FetchesFromHost())
}

func TestWrites(t *testing.T) {
	for task, want := range map[string]footprint.Writes{
		"{file: {path: /srv/x}}":                                 {},
		"{file: {dest: '{{ checkout }}/x'}" + local:              {Paths: []string{"/srv/checkout/x"}},
		"{copy: {content: x, dest: '/srv/{{ mirror }}'}" + local: {Paths: []string{"/srv"}},
		"{file: {path: '/srv/{{ item }}'}, loop: [x, z]" + local: {Paths: []string{"/srv/x", "/srv/z"}},
		"{lineinfile: {path: '{{ mirror }}', line: x}" + local:   {Anywhere: true},
		"{command: make" + local:                                 {Anywhere: true},
	} {
		assert.Equal(t, &want, lastStep(t, task).Writes(), task)
	}
	batch, steps := stepsOf(t, "{known_hosts: {name: x}"+local)
	assert.Equal(t, batch.Absolute("~/.ssh"), batch.LoginFileIn(steps[0].Writes()))
}

func TestKeepsToMachine(t *testing.T) {
	for task, want := range map[string]bool{
		"{copy: {content: x, dest: y}}":                   true,
		"{copy: {content: x, dest: y, validate: 'x %s'}}": false,
		"{unarchive: {src: x.tar, dest: y}}":              true,
		"{unarchive: {src: '{{ url }}', dest: y}}":        false,
		"{set_fact: {x: 1}}":                              true,
		"{uri: {url: x}}":                                 false,
	} {
		assert.Equal(t, want, lastStep(t, task).KeepsToMachine(), task)
	}
}

func TestSeesWritesOnTheController(t *testing.T) {
	written := &footprint.Writes{Paths: []string{"/srv/checkout"}}
	for task, want := range map[string]string{
		"{copy: {src: motd, dest: x}}":                              "",
		"{copy: {src: /srv/checkout/x, dest: x}}":                   "/srv/checkout/x",
		"{copy: {src: /srv/checkout/x, dest: x, remote_src: true}}": "",
		"{copy: {dest: x}, args: '{{ more }}'}":                     "a file that its other arguments name",
		"{script: '{{ checkout }}/x --now'}":                        "/srv/checkout/x",
		"{script: {cmd: /srv/checkout/x --now}}":                    "/srv/checkout/x",
		"{include_vars: {dir: /srv}}":                               "/srv",
		`{debug: {msg: "{{ lookup('file', '/srv/checkout/x') }}"}}`: "/srv/checkout/x",
		"{stat: {path: x}" + local:                                  "the controller",
	} {
		assert.Equal(t, want, lastStep(t, task).Sees(written), task)
	}
}

func TestAnInputIsRequiredOnlyWhenItIsSureToBeTheControllers(t *testing.T) {
	for task, want := range map[string]bool{
		"{copy: {src: x, dest: y}}":                        true,
		"{copy: {src: x, dest: y, remote_src: 'no'}}":      true,
		"{copy: {src: x, dest: y, remote_src: '{{ z }}'}}": false,
		"{unarchive: {src: x, dest: y, copy: false}}":      false,
		"{template: {src: x, dest: y, remote_src: true}}":  true,
		"{synchronize: {src: x, dest: y}}":                 false,
		"{script: x --now}":                                true,
	} {
		input := footprint.InputOf(lastStep(t, task).Task)
		assert.Equal(t, "x", input.Name, task)
		assert.Equal(t, want, input.Required, task)
	}
}

func TestEffectsCountWhatTheTextPointsTo(t *testing.T) {
	after := func(tasks string) *footprint.Effects {
		effects := &footprint.Effects{}
		batch, steps := stepsOf(t, tasks)
		for _, step := range steps {
			effects.Record(step.Task, batch.LocationOf(step.Task))
		}
		return effects
	}
	built := after("{command: make site.tar, register: out" + local + ", {command: make other.tar}")
	assert.True(t, built.MayMake("site.tar"))
	assert.False(t, built.MayMake("other.tar"))
	assert.True(t, built.MaySet([]string{"out"}))
	assert.False(t, built.MaySet([]string{"port"}))
	assert.False(t, built.MayInstall())
	for _, task := range []string{"{unarchive: {src: x, dest: y}", "{shell: git pull && make", "{command: '{{ playbook_dir }}/install-roles.sh'"} {
		assert.True(t, after(task+local).MayInstall(), task)
	}
}
