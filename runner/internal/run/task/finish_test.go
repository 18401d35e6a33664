package task

import (
	"errors"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

// finish finishes one attempt at a command, which nothing has prepared or sent.
func (f *fixture) finish(p prepared, a answer) (r *Result, retry bool, err error) {
	p.spec, p.attempts = modspec.Lookup("command"), max(p.attempts, 1)
	a.attempt = max(a.attempt, 1)
	r = &Result{}
	retry, err = f.item().finish(&p, a, r)
	return r, retry, err
}

func replied(pairs ...any) answer { return answer{outcome: *action.NewOutcome(value.NewMap(pairs...))} }

func TestFinishJudges(t *testing.T) {
	for _, c := range []struct {
		keywords string
		answer   answer
		status   event.Status
		changed  bool
	}{
		{"", replied("changed", true, "rc", 0), event.OK, true},
		{"", replied("rc", 1), event.Failed, false},
		{"", answer{err: errors.New("refused")}, event.Failed, false},
		{"changed_when: out.rc == 2", replied("changed", true, "rc", 0), event.OK, false},
		{"changed_when: nope", replied("changed", true, "rc", 0), event.Failed, true},
		{"failed_when: out.rc > 1", replied("rc", 1), event.OK, false},
		{"failed_when: false", answer{err: errors.New("refused")}, event.OK, false},
		{"failed_when: false", replied("failed", true, "unreachable", true), event.Unreachable, false},
		{"failed_when: nope", replied("rc", 0), event.Failed, false},
		{"changed_when: true, failed_when: out is changed", replied("rc", 0), event.Failed, true},
		{"changed_when: true, failed_when: true", replied("skipped", true), event.Skipped, false},
	} {
		r, retry, err := newFixture(t, "{command: x, register: out, "+c.keywords+"}").finish(prepared{}, c.answer)
		require.NoError(t, err, c.keywords)
		assert.False(t, retry, c.keywords)
		assert.Equal(t, c.status, r.Status, c.keywords)
		assert.Equal(t, c.changed, r.Changed, c.keywords)
		assert.Equal(t, c.status == event.Failed, r.Data.At("failed"), c.keywords)
		assert.Equal(t, c.changed, r.Data.At("changed"), c.keywords)
	}
}

func TestFinishCompletesACopyOfTheData(t *testing.T) {
	f := newFixture(t, "{command: x, failed_when: false}")
	a := replied("rc", 1, "stdout", "a\nb", "invocation", value.NewMap(), "warnings", value.NewList("careful"))
	r, _, err := f.finish(prepared{}, a)
	require.NoError(t, err)
	assert.Equal(t, []string{
		"rc", "stdout", "warnings", "stdout_lines", "failed", "changed", "failed_when_suppressed_exception", "failed_when_result",
	}, r.Data.Keys())
	assert.Equal(t, []string{"a", "b"}, value.Strs(r.Data.At("stdout_lines")))
	assert.Equal(t, []*event.Warning{{Text: "careful"}}, eventsOf[*event.Warning](f))
	assert.Equal(t, 4, a.outcome.Reply.Data.Len())
}

func TestALostHostIsPastFailedWhenAndRetries(t *testing.T) {
	lost := &conn.UnreachableError{Cause: io.ErrUnexpectedEOF}
	r, retry, err := newFixture(t, "{command: x, failed_when: false}").finish(prepared{attempts: 3}, answer{err: lost})
	require.ErrorIs(t, err, lost)
	assert.False(t, retry)
	assert.Equal(t, event.Unreachable, r.Status)
}

func TestFinishAsksForRetriesUntilTheyRunOut(t *testing.T) {
	for keywords, status := range map[string]event.Status{"until: false": event.Failed, "until: false, failed_when: false": event.OK} {
		f, a := newFixture(t, "{command: x, "+keywords+"}"), replied("rc", 0)
		_, retry, _ := f.finish(prepared{attempts: 2}, a)
		assert.True(t, retry, keywords)
		a.attempt = 2
		r, retry, _ := f.finish(prepared{attempts: 2}, a)
		assert.False(t, retry, keywords)
		assert.Equal(t, status, r.Status, keywords)
		assert.Equal(t, 1, r.Data.At("attempts"), keywords)
	}
}

func TestATimeoutSaysWhereTheActionWasStuck(t *testing.T) {
	stuck := fmt.Errorf("waiting: %w", &action.StuckError{Cause: errTaskTimeout, Where: ", at slow.py:7"})
	_, _, err := newFixture(t, "command: x").finish(prepared{timeout: 3 * time.Second}, answer{err: stuck, timedOut: true})
	assert.EqualError(t, err, "Timed out after 3 second(s), at slow.py:7.")
}

func TestWhoGetsFactsAndTheInterpreter(t *testing.T) {
	for _, c := range []struct {
		prepared prepared
		hosts    []string
	}{
		{prepared{}, []string{"", "web"}},
		{prepared{delegate: "db"}, []string{""}},
		{prepared{delegate: "db", factsHost: "db"}, []string{"db", "db"}},
	} {
		a := replied("ansible_facts", value.NewMap("colour", "red"))
		a.python = "/usr/bin/python3"
		r, _, err := newFixture(t, "command: x").finish(c.prepared, a)
		require.NoError(t, err)
		var hosts []string
		for _, effect := range r.Effects {
			assert.IsType(t, action.AddFacts{}, effect.Change)
			hosts = append(hosts, effect.Host)
		}
		assert.Equal(t, c.hosts, hosts)
	}
}

func TestARetryKeepsWhatEarlierAttemptsChanged(t *testing.T) {
	changed := event.Resource{Name: "File[a]", Status: event.ResourceChanged}
	failed := event.Resource{Name: "Exec[b]", Status: "failed"}
	mended := event.Resource{Name: "Exec[b]", Status: event.ResourceChanged}
	joined := joinListings(
		action.Listing{Resources: []event.Resource{changed, failed}, Warnings: []string{"once", "twice"}},
		action.Listing{Resources: []event.Resource{mended}, Warnings: []string{"twice"}},
	)
	assert.Equal(t, action.Listing{Resources: []event.Resource{changed, mended}, Warnings: []string{"once", "twice"}}, joined)
}
