package launch

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// Each case has the looks that took a round trip, and those that were probed. The first look carries the probes.
func TestWhatIsReadAhead(t *testing.T) {
	for name, c := range map[string]struct{ tasks, sent, probed string }{
		"tasks and items": {`
			{look: {at: "{{ item }}"}, loop: [1, 2, 3]}
			{look: {at: 4}}
			{block: [{look: {at: 5}}], rescue: [{look: {at: never}}], always: [{look: {at: 6}}]}`, "1", "2 3 4 5 6"},
		"equal requests take an answer each": {`
			{look: {at: 1}, loop: [1, 2, 3]}`, "1", "1 1"},
		"variables that are set on the way": {`
			{look: {at: 1}}
			{set_fact: {n: 2}}
			{include_vars: more.yml}
			{debug: {var: n}}
			{assert: {that: n == 2}}
			{look: {at: "{{ n }}{{ more }}"}}`, "1", "2m"},
		"includes and roles": {`
			{look: {at: 1}}
			{include_tasks: part.yml, loop: [2, 3]}
			{include_role: {name: web}}`, "1", "2 3 web"},
		"results that others need take two round trips": {`
			{look: {at: 1}, register: r}
			{look: {at: "{{ r.at }}x"}}
			{look: {at: 2}, register: r}
			{look: {at: "{{ r.at }}x"}}
			{look: {at: 3}, register: r}
			{look: {at: 3x}, when: r.at == '3'}`, "1 1x", "2 3 2x 3x"},
		"a command that is not known to run is passed over": {`
			{look: {at: 1}, register: r}
			{command: "true", when: r is changed}
			{look: {at: 2}}`, "1", "2"},
		"a command ends the answers, whatever it says": {`
			{look: {at: 1}, register: r}
			{command: "true", when: r is not changed, changed_when: false}
			{look: {at: 2}}`, "1 2", "2"},
		"guessing stops at a command": {`
			{look: {at: 1}}
			{command: "true"}
			{look: {at: 2}}`, "1 2", ""},
		"a change ends the probes and the answers": {`
			{look: {at: 1}}
			{look: {at: 2}}
			{look: {at: 3, does: write}, changed_when: false}
			{look: {at: 4}}`, "1 3 4", "2 3"},
		"so does a write that the module keeps quiet about": {`
			{look: {at: 1}, register: r}
			{look: {at: "{{ r.at }}x", does: quietly write}}
			{look: {at: 2}}`, "1 1x 2", "2"},
		"a probe that fails is not the task's failure": {`
			{look: {at: 1}}
			{look: {at: 2, does: fail}, failed_when: false}`, "1 2", "2"},
		"a lookup that acts": {`
			{look: {at: 1}}
			{debug: {msg: "{{ lookup('pipe', 'true') }}"}}
			{look: {at: 2}}`, "1 2", "2"},
		"a lookup that acts in a name": {`
			{look: {at: 1}}
			{look: {at: 2}, name: "{{ lookup('pipe', 'echo name') }}"}`, "1 2", "2"},
		"a retry": {`
			{look: {at: 1}}
			{debug: {msg: x}, register: r, until: r.attempts == 2, delay: 0}
			{look: {at: 2}}`, "1 2", ""},
		"a loop's pause": {`
			{look: {at: 1}}
			{debug: {msg: x}, loop: [1, 2], loop_control: {pause: 0.01}}
			{look: {at: 2}}`, "1 2", "2"},
		"a background job": {`
			{command: "true", async: 60, poll: 0}
			{look: {at: "{{ item }}"}, loop: [1, 2, 3]}`, "1 2 3", ""},
		"work on the controller": {`
			{look: {at: 1}, register: r}
			{command: "true", delegate_to: localhost, when: r is not changed}
			{look: {at: 2}}`, "1 2", "2"},
		"a guard that is not decided": {`
			{look: {at: 1}, register: r}
			{fail: , when: r is changed}
			{look: {at: 2}, register: r}
			{meta: end_host, when: r is changed}
			{look: {at: 3}}
			{assert: {that: hostvars.b.broken is not defined}}
			{look: {at: 4}}`, "1 2 3 4", ""},
		"a guard that is decided": {`
			{look: {at: 1}}
			{fail: , when: false}
			{meta: flush_handlers}
			{look: {at: 2}}
			{meta: end_host}
			{look: {at: never}}`, "1", "2"},
		"throttle": {`
			{look: {at: 1}}
			{look: {at: 2}, throttle: 1}`, "1 2", ""},
		"chance and the clock": {`
			{look: {at: 1}}
			{look: {at: "{{ [2] | random }}"}}
			{look: {at: "{{ 3 if now() }}"}}`, "1 2 3", ""},
		"secrets and the content of files": {`
			{look: {at: 1}}
			{look: {at: 2}, no_log: true}
			{look: {at: 3, password: x}}
			{set_fact: {word: hush-word}, no_log: true}
			{look: {at: "{{ word | upper }}"}}
			{look: {at: 4}, environment: {WORD: "{{ word }}"}}
			{look: {at: "{{ lookup('file', 'word') }}"}}`, "1 2 3 HUSH-WORD 4 written", ""},
		"content that has passed through variables": {`
			{set_fact: {text: "{{ lookup('file', 'word') }}"}}
			{set_fact: {made: "{{ text[:4] }}"}}
			{slurp: {src: "{{ playbook_dir }}/word"}, register: read}
			{look: {at: 1}}
			{look: {at: "{{ made }}"}}
			{look: {at: "{{ read.content | b64decode | trim }}"}}
			{look: {at: "{{ item }}"}, loop: "{{ lookup('file', 'word') | list | batch(4) | map('join') }}"}`, "writ written writ ten", "1"},
		"nothing is probed beside a task that changes something": {`
			{look: {at: 1, does: write}}
			{look: {at: 2}}`, "1 2", ""},
		"a lost agent is no task's fault": {`
			{look: {at: 1}}
			{look: {at: 2, does: die ahead}}
			{look: {at: 3}}`, "1 2 3", "2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newAheadRun(t)
			r.write("more.yml", "more: m\n")
			r.write("word", "written\n")
			r.write("part.yml", `[{look: {at: "{{ item }}"}}]`)
			r.write("roles/web/tasks/main.yml", `[{look: {at: "{{ site }}"}}]`)
			r.write("roles/web/defaults/main.yml", "site: web\n")
			r.run("hosts: a", strings.ReplaceAll(c.tasks, "\t", " "))
			assert.Empty(t, r.failures)
			assert.Equal(t, c.sent, r.seen("a", "sent"))
			assert.Equal(t, c.probed, r.seen("a", "probed"))
		})
	}
}

func TestUnderLinearAnyHostsChangeEndsAnAnswer(t *testing.T) {
	for condition, sent := range map[string]string{"r is not changed": "1 2", "r is changed": "1"} {
		r := newAheadRun(t)
		r.run("hosts: all", "{look: {at: 1}, register: r}\n{command: 'true', when: ["+condition+", inventory_hostname == 'b']}\n{look: {at: 2}}")
		assert.Empty(t, r.failures)
		assert.Equal(t, sent, r.seen("a", "sent"), condition)
	}
}

func TestAnAnswerStandsForTwoSeconds(t *testing.T) {
	r := newAheadRun(t)
	r.onResult["slow"] = func() { r.pass(1100 * time.Millisecond) }
	r.run("hosts: a", "{look: {at: 1}, name: slow}\n{look: {at: 2}, name: slow}\n{look: {at: 3}}")
	assert.Equal(t, "1 3", r.seen("a", "sent"))
}

func TestAGuessLeavesNoTrace(t *testing.T) {
	r := newAheadRun(t)
	r.write("part.yml", `
- {look: {at: 2, at: 2}, when: "'text'"}
- {set_fact: {word: hush-word}, no_log: true}
- look: {at: 3}
- look: {at: "{{ lookup('pipe', 'touch ran') }}{{ lookup('password', playbook_dir ~ '/password') }}"}
- look: {at: made, does: write}`)
	r.run("hosts: a", "{look: {at: 1}, failed_when: true}\n{set_fact: {file: part.yml}}\n{include_tasks: '{{ file }}'}")
	assert.Equal(t, "2 3 made", r.seen("a", "probed"))
	assert.Empty(t, r.warnings)
	assert.False(t, r.launch.Project.Secrets.Has("hush-word"))
	assert.NoFileExists(t, filepath.Join(r.dir, "ran"))
	assert.NoFileExists(t, filepath.Join(r.dir, "password"))
	assert.NoFileExists(t, filepath.Join(r.servers["a"].Home, "made"))
}

func TestARunThatChangesEverythingProbesNothing(t *testing.T) {
	r := newAheadRun(t)
	r.run("hosts: a", `{look: {at: "{{ item }}", does: write}, loop: "{{ range(100) | list }}"}`)
	assert.Len(t, strings.Fields(r.seen("a", "sent")), 100)
	assert.Empty(t, r.seen("a", "probed"))
}

func TestALongRunThatChangesNothingTakesFewRoundTrips(t *testing.T) {
	r := newAheadRun(t)
	r.run("hosts: a", `{look: {at: "{{ item }}"}, loop: "{{ range(100) | list }}"}`)
	assert.Equal(t, "0 65", r.seen("a", "sent"))
}
