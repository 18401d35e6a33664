package prephase_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	_ "hoist/runner/internal/run/action/all"
)

// The outcomes of a task that is hoisted. Any other is a part of the reason why it stays.
const (
	first = "first"
	moved = "moved"
)

var shorthand = strings.NewReplacer(
	"SETUP", "run_once: true, delegate_to: localhost",
	"WORK", "{command: work}",
	"CLONE", "{name: clone, git: {repo: /origin, dest: /checkout}, run_once: true, delegate_to: localhost}",
)

var projectFiles = map[string]string{
	"clone.yml":                      "[CLONE]",
	"files/motd":                     "hello",
	"templates/plain.j2":             "{{ ansible_managed }} {{ port }}",
	"templates/hosts.j2":             "{{ ansible_play_hosts }}",
	"templates/version.j2":           "{{ lookup('file', '/checkout/VERSION') }}",
	"templates/outer.j2":             "{% include 'plain.j2' %}",
	"vars/plain.yml":                 "version: v1",
	"roles/open/defaults/main.yml":   "version: v2",
	"roles/open/tasks/main.yml":      "[WORK]",
	"roles/whole/tasks/main.yml":     "[CLONE, {name: second, command: 'git pull {{ version }}', SETUP}]",
	"roles/partly/tasks/main.yml":    "[CLONE, {name: second, command: 'git pull {{ version }}', SETUP}, WORK]",
	"roles/installed/tasks/main.yml": "[CLONE]",
	"host_vars/a.yml":                "mirror: near",
	"host_vars/b.yml":                "mirror: far",
}

type rule struct {
	tasks string
	// want gives the outcome of each named task.
	want map[string]string
}

func only(outcome string) map[string]string { return map[string]string{"clone": outcome} }

func (r rule) plan(t *testing.T, in prephase.Input) (*prephase.Plan, error) {
	dir := t.TempDir()
	files := maps.Clone(projectFiles)
	files["play.yml"] = "- {hosts: all, vars: {port: 80, derived: '{{ probe.rc }}'}, handlers: [{name: h, command: git pull, SETUP}], tasks: [" + r.tasks + "]}"
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(shorthand.Replace(text)), 0o644))
	}
	events := event.Discard
	p, err := project.Open(t.Context(), project.Options{Config: config.Default(), Events: events, Inventory: []string{"a,b,"}})
	require.NoError(t, err)
	in.Vars = &vars.Manager{
		Config: p.Config, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: events, Extra: value.NewMap("forced", "v9"),
	}
	in.Loader = &playbook.Loader{Files: p.Loader, Config: p.Config, Events: events, Renderer: in.Vars.Renderer}
	book, err := in.Loader.Load(filepath.Join(dir, "play.yml"))
	require.NoError(t, err)
	in.Play, in.Body = in.Vars.Play(book.Plays[0], nil), book.Plays[0].Body
	in.Hosts, in.Connection = []*vars.Host{in.Vars.Host("a"), in.Vars.Host("b")}, "ssh"
	return prephase.Make(in)
}

func check(t *testing.T, in prephase.Input, rules map[string]rule) {
	for name, r := range rules {
		t.Run(name, func(t *testing.T) {
			plan, err := r.plan(t, in)
			require.NoError(t, err)
			got := map[string]string{}
			for _, decision := range plan.Decisions {
				outcome := "stays: " + decision.Reason
				if decision.Moved {
					outcome = moved
				} else if decision.Hoisted {
					outcome = first
				}
				got[decision.Task.ShownName()] = outcome
			}
			for task, want := range r.want {
				if want == first || want == moved {
					assert.Equal(t, want, got[task], task)
				} else {
					assert.Regexp(t, "^stays: .*"+want, got[task], task)
				}
			}
		})
	}
}

func TestLinearMovesOnlyWhatIsTagged(t *testing.T) {
	check(t, prephase.Input{}, map[string]rule{
		"at the start":      {"CLONE, WORK", only(first)},
		"after a read":      {"{stat: {path: /x}}, {set_fact: {x: 1}}, CLONE", only(first)},
		"any command":       {"{name: clone, command: build, SETUP}", only(first)},
		"after a change":    {"WORK, CLONE", only("linear keeps")},
		"tagged":            {"WORK, {name: clone, command: build, SETUP, tags: hoist}", only(moved)},
		"tagged, and doubt": {"WORK, {assert: {that: true}}, {name: clone, command: build, SETUP, tags: hoist}", only(moved)},
		"on a host":         {"{name: clone, command: git pull, run_once: true}", only("runs on a host")},
		"delegate unknown":  {"{name: clone, command: x, run_once: true, loop: [b], delegate_to: \"{{ item | default('localhost') }}\"}", only("not sure")},
		"nohoist":           {"{name: clone, command: git pull, SETUP, tags: nohoist}", only("tagged nohoist")},
	})
}

func TestWhatMakesAStretch(t *testing.T) {
	around := func(task string) string { return "WORK, CLONE, {name: next, SETUP, " + task + "}" }
	ends := map[string]string{"clone": moved, "next": "may do more"}
	joins := map[string]string{"clone": moved, "next": moved}
	check(t, prephase.Input{Free: true}, map[string]rule{
		"a file":            {around("file: {path: /x, state: directory}"), joins},
		"a variable":        {around("set_fact: {x: 1}"), joins},
		"a template":        {around("template: {src: plain.j2, dest: /x}"), joins},
		"an installer":      {around("shell: 'cd /checkout && ./install_modules.sh {{ item }}', loop: [a]"), joins},
		"one in argv":       {around("command: {argv: [git, -C, '{{ port }}', pull]}"), joins},
		"a command":         {around("command: ./migrate.sh"), ends},
		"one behind a git":  {around("shell: git pull && ./migrate.sh"), ends},
		"one in a value":    {around("shell: 'git pull {{ more }} {{ item }}', loop: [a], vars: {more: '; ./migrate.sh'}"), ends},
		"one in an item":    {around("shell: 'git pull {{ item }}', loop: [a, '; ./migrate.sh']"), ends},
		"one not yet known": {around("shell: 'git pull {{ ansible_x }}'"), ends},
		"one in a later if": {around("shell: 'git pull {% if ansible_x %} && ./migrate.sh {% endif %}'"), ends},
		"one behind sh -c":  {around("command: \"sh -c 'git pull {{ ansible_x }}'\""), ends},
		"one partly quoted": {around("shell: 'git pull {{ ansible_x ~ port | quote }}'"), ends},
		"a quoted result": {
			"WORK, {set_fact: {ref: v1}, SETUP}, {name: clone, shell: 'git pull {{ ref | quote }}', SETUP}", only(moved),
		},
		"one in a branch":  {around("shell: '{% if ansible_x %}git pull{% else %}./migrate.sh{% endif %}'"), ends},
		"uri":              {around("uri: {url: 'http://b/'}"), ends},
		"a download":       {around("get_url: {url: 'http://b/', dest: /x}"), ends},
		"an archive's URL": {around("unarchive: {src: 'http://b/x.tar', dest: /x, remote_src: true}"), ends},
		"a service":        {around("service: {name: x, state: restarted}"), ends},
		"a validator":      {around("copy: {content: x, dest: /x, validate: 'check %s'}"), ends},
		"a missing module": {around("some.collection.module: {}"), ends},
		"no install":       {"WORK, {name: clone, file: {path: /x}, SETUP}", only("no install is among")},
		"broken by a command": {
			"WORK, {name: folder, file: {path: /x}, SETUP}, {command: build, SETUP}, CLONE",
			map[string]string{"folder": "no install is among", "clone": "may change the controller"},
		},
		"without run_once": {"WORK, {name: clone, command: git pull, delegate_to: localhost}", only(moved)},
		"one for each host": {
			"WORK, {name: clone, command: 'git pull {{ mirror }}', delegate_to: localhost}", only("no run_once, and it reads mirror"),
		},
	})
}

func TestWhatStandsInTheWay(t *testing.T) {
	pull := func(argument string) string {
		return "{name: clone, command: \"git -C /checkout pull " + argument + "\", SETUP}"
	}
	check(t, prephase.Input{Free: true}, map[string]rule{
		"nothing":                {"WORK, {copy: {src: motd, dest: /x}}, {template: {src: plain.j2, dest: /x}}, CLONE", only(moved)},
		"a result":               {"{command: work, register: probe}, " + pull("{{ derived }}"), only("reads probe")},
		"a fact that -e beats":   {"WORK, {set_fact: {forced: 1}}, " + pull("{{ forced }}"), only(moved)},
		"included variables":     {"WORK, {include_vars: plain.yml}, " + pull("{{ version }}"), only("reads version")},
		"a public role":          {"{include_role: {name: open, public: true}}, " + pull("{{ version }}"), only("reads version")},
		"a module's fact":        {"{some.collection.module: {}}, " + pull("{{ version | default(1) }}"), only("reads version")},
		"one that a play beats":  {"{some.collection.module: {}}, " + pull("{{ port }}"), only(moved)},
		"hostvars":               {"{command: work, register: r}, " + pull("{{ hostvars.a.x }}"), only("through hostvars")},
		"the live hosts":         {"WORK, " + pull("{{ ansible_play_hosts }}"), only("ansible_play_hosts")},
		"those, in a template":   {"WORK, {template: {src: hosts.j2, dest: /x}, SETUP}, CLONE", only("may change the controller")},
		"the first host":         {"WORK, " + pull("{{ mirror }}"), only("first host may fail")},
		"a lookup that acts":     {"WORK, " + pull("{{ lookup('pipe', 'x') }}"), only("lookup pipe")},
		"a host as the source":   {"WORK, " + pull("git@b:app.git"), only("fetches from b")},
		"a guard":                {"WORK, {assert: {that: true}}, CLONE", only("may stop the play")},
		"an end":                 {"WORK, {meta: end_host}, CLONE", only("may stop the play")},
		"fetch":                  {"{fetch: {src: /x, dest: /y}}, CLONE", only("may change the controller")},
		"a pull":                 {"{synchronize: {mode: pull, src: /x, dest: /y}}, CLONE", only("may change the controller")},
		"a push":                 {"{synchronize: {src: /x, dest: /y}}, CLONE", only(moved)},
		"a push that moves":      {"{synchronize: {src: /x, dest: /y, rsync_opts: [--remove-source-files]}}, CLONE", only("may change the controller")},
		"a push of the clone":    {"{synchronize: {src: /checkout/, dest: /y}}, CLONE", only("reads /checkout")},
		"a copy from the clone":  {"{copy: {src: '/checkout/{{ item }}', dest: /y}, loop: [a]}, CLONE", only("reads /checkout")},
		"a copy of an item":      {"{copy: {src: '{{ item }}', dest: /y}, loop: [vendor/a]}, {name: clone, git: {repo: /o, dest: vendor}, SETUP}", only("reads vendor/a")},
		"a copy of other items":  {"{copy: {src: '{{ item }}', dest: /y}, loop: [motd]}, CLONE", only(moved)},
		"a copy for each host":   {"{copy: {src: '{{ inventory_hostname }}.conf', dest: /y}}, CLONE", only(`reads \*.conf`)},
		"a script of the clone":  {"{script: {cmd: /checkout/x --now}}, CLONE", only("reads /checkout/x")},
		"a template of it":       {"{template: {src: plain.j2, dest: /y, remote_src: true}}, {name: clone, git: {repo: /o, dest: templates}, SETUP}", only("reads plain.j2")},
		"an argument's name":     {"{command: work, register: r}, {name: clone, set_fact: {'{{ r.stdout }}': 1}, SETUP}, {command: git pull, SETUP}", only("reads r")},
		"delimiters in defaults": {"{template: {src: plain.j2, dest: /y}, module_defaults: {template: {block_end_string: x}}}, CLONE", only("not known")},
		"delimiters in args":     {"{template: {src: plain.j2, dest: /y}, args: '{{ more }}'}, CLONE", only("not known")},
		"a source in args":       {"{copy: {dest: /y}, args: '{{ more }}'}, CLONE", only("other arguments")},
		"a source that it hides": {"{copy: {src: clone.yml, dest: /y}}, {name: clone, git: {repo: /o, dest: files}, SETUP}", only("reads clone.yml")},
		"a template's include":   {"{template: {src: outer.j2, dest: /y}}, CLONE", only("includes another")},
		"a script, own files":    {"{copy: {src: motd, dest: /y}}, {name: clone, command: ./install.sh, SETUP}", only(moved)},
		"a script, other files":  {"{copy: {src: clone.yml, dest: /y}}, {name: clone, command: ./install.sh, SETUP}", only("reads clone.yml")},
		"a script in files":      {"{copy: {src: motd, dest: /y}}, {name: clone, command: ./install.sh chdir=files, SETUP}", only("reads motd")},
		"a pull of the project":  {"{copy: {src: motd, dest: /y}}, {name: clone, command: git pull, SETUP}", only("reads motd")},
		"the names of hosts":     {"WORK, {lineinfile: {path: /etc/hosts, line: x}, SETUP, name: clone}, " + "{command: git pull, SETUP}", only("logins")},
		"a look at the clone":    {"WORK, {stat: {path: /checkout}, delegate_to: localhost}, CLONE", only("reads the controller")},
		"a test of it":           {"{command: work, when: \"'/checkout' is exists\"}, CLONE", only("test exists")},
		"a file of it":           {"{template: {src: version.j2, dest: /x}}, CLONE", only("reads /checkout/VERSION")},
		"another file":           {"{command: \"work {{ lookup('file', 'motd') }}\"}, CLONE", only(moved)},
		"an earlier lookup":      {"{command: work, with_lines: x}, CLONE", only("through the lookup lines")},
		"a rescue":               {"WORK, {block: [CLONE], rescue: [WORK]}", only("rescue or always")},
		"a handler":              {"{command: work, notify: h}", map[string]string{"h": "is a handler"}},
		"a known include":        {"WORK, {include_tasks: clone.yml, when: port > 1}", only(moved)},
		"an include's test":      {"WORK, {include_tasks: clone.yml, when: \"'/checkout' is not exists\"}", only("a second time")},
		"an unknown include":     {"{include_tasks: '{{ inventory_hostname }}.yml'}, CLONE", only("not known before the run")},
		"a role just installed":  {"WORK, {command: ansible-galaxy install x, SETUP}, {include_role: {name: installed}}", only("may update")},
		"a role included before": {
			"{include_role: {name: open}}, {name: clone, git: {repo: /origin, dest: roles/open}, SETUP}", only("included before it"),
		},
	})
}

func TestWhatMovesTogether(t *testing.T) {
	const probe = "{command: work, register: version}, "
	check(t, prephase.Input{Free: true}, map[string]rule{
		"a preparation": {
			probe + "{name: wipe, file: {path: /checkout, state: absent}, SETUP}, {name: clone, command: 'git clone {{ version }}', SETUP}",
			map[string]string{"wipe": "prepares for 'clone'", "clone": "reads version"},
		},
		"a role of setup alone": {probe + "{import_role: {name: whole}}", map[string]string{"clone": "whole or not at all", "second": "reads version"}},
		"any other role":        {probe + "{import_role: {name: partly}}", map[string]string{"clone": moved, "second": "reads version"}},
	})
}

func TestATagCannotOverrideASureDependence(t *testing.T) {
	for tasks, want := range map[string]string{
		"{command: work, register: probe}, {command: 'build {{ derived }}', SETUP, tags: hoist}":          "it reads probe",
		"WORK, {block: [{command: build, SETUP, tags: hoist}], always: [WORK]}":                           "rescue or always",
		"WORK, {block: [{add_host: {name: c}}, {command: 'build {{ groups.all }}'}], SETUP, tags: hoist}": "it reads the inventory",
	} {
		_, err := rule{tasks: tasks}.plan(t, prephase.Input{})
		assert.ErrorContains(t, err, want, tasks)
	}
}
