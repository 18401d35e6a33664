package task

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

func TestPrepareRendersEverythingAndSendsNothing(t *testing.T) {
	f := newFixture(t, `{command: "echo {{ inventory_hostname }}", environment: {A: "{{ 1 + 1 }}"}, check_mode: true, timeout: 7,`+
		` delegate_to: db, delegate_facts: true, until: false, delay: 2, notify: [one, two], module_defaults: {command: {chdir: /srv}}}`)
	p, err := f.item().prepare()
	require.NoError(t, err)
	assert.Empty(t, f.sent)
	assert.Equal(t, "command", p.request.Module)
	assert.Equal(t, "echo web", p.request.Args.At(modspec.RawParams))
	assert.Equal(t, "/srv", p.request.Args.At("chdir"))
	assert.Equal(t, []string{"A=2"}, p.request.Env)
	assert.True(t, p.request.Check)
	assert.Equal(t, []string{"db", "db"}, []string{p.delegate, p.factsHost})
	assert.Equal(t, 4, p.attempts)
	assert.Equal(t, []time.Duration{2 * time.Second, 7 * time.Second}, []time.Duration{p.delay, p.timeout})
	assert.Equal(t, []string{"one", "two"}, p.notify)
}

func TestSendingLeavesWhatWasPreparedAsItIs(t *testing.T) {
	f := newFixture(t, `{command: "echo {{ inventory_hostname }}", environment: {A: b}}`)
	it := f.item()
	sent, err := it.prepare()
	require.NoError(t, err)
	require.NoError(t, it.perform(sent, &Result{}))
	fresh, err := f.item().prepare()
	require.NoError(t, err)
	assert.Equal(t, fresh, sent)
}

func TestAFalseConditionLeavesTheRestUnrendered(t *testing.T) {
	p, err := newFixture(t, `{command: "{{ nope }}", delegate_to: "{{ nope }}", when: [true, 1 == 2]}`).item().prepare()
	require.NoError(t, err)
	assert.Equal(t, "1 == 2", value.Str(p.falseCondition.Test))
	assert.Nil(t, p.request.Args)
}

func TestPrepareFaults(t *testing.T) {
	for task, message := range map[string]string{
		`{command: "{{ nope }}"}`:                         "'nope' is undefined",
		`{command: x, when: nope}`:                        "'nope' is undefined",
		`{command: x, delegate_to: "{{ nope }}"}`:         "the keyword 'delegate_to' has no value",
		`{command: x, delegate_to: "{{ '' }}"}`:           "Empty hostname",
		`{command: x, run_once: "{{ 'perhaps' }}"}`:       "'run_once' must be true or false",
		`{command: x, throttle: "{{ 'few' }}"}`:           "'throttle' must be a number",
		`{command: x, environment: {A: "{{ nope }}"}}`:    "'nope' is undefined",
		`{debug: {}, async: 5}`:                           "does not support async",
		`{include_tasks: {file: "{{ omit }}"}}`:           "was given no file",
		`{action: "{{ 'include_tasks' }}", args: {a: b}}`: "cannot be named by a template",
	} {
		_, err := newFixture(t, task).item().prepare()
		assert.ErrorContains(t, err, message, task)
	}
}

func TestNoLogIsOnInDoubt(t *testing.T) {
	p, err := newFixture(t, `{command: x, no_log: "{{ nope }}"}`).item().prepare()
	require.Error(t, err)
	assert.True(t, p.noLog)
}
