package preview

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
)

// begin starts a step of a task that all hosts take in lock step.
func begin(p *Preview, host string, task *event.Task) *Step {
	return p.Begin(host, task, Order{Window: task})
}

func endCertain(p *Preview, host string, task *event.Task) *Step {
	step := begin(p, host, task)
	p.End(step, event.Certain)
	return step
}

func giveUp(p *Preview, step *Step) *event.Cause {
	cause := p.Blame(step, &value.Doubt{Level: value.Missing, Reason: "runs a command"})
	p.Unfollowed(step, cause, false)
	p.End(step, event.Unknown)
	return cause
}

func TestAnUnfollowedStepRevisesOnlyOtherHostsOfItsWindow(t *testing.T) {
	p, first, second := New(0), &event.Task{}, &event.Task{}
	endCertain(p, "a", first)
	quick := endCertain(p, "a", second)
	cause := giveUp(p, begin(p, "b", second))

	slow := begin(p, "c", second)
	assert.Nil(t, p.Doubt(slow), "no result depends on which host was quicker")
	p.End(slow, event.Certain)
	assert.Equal(t, cause, p.Doubt(begin(p, "c", &event.Task{})))
	assert.Equal(t, []*event.Revised{{Steps: []int{quick.ID, slow.ID}, Cause: cause}}, p.Revisions())
	assert.Empty(t, p.Revisions())
}

func TestARealChangeRevisesEveryEarlierResult(t *testing.T) {
	p := New(0)
	early := endCertain(p, "a", &event.Task{})
	step := begin(p, "a", &event.Task{})
	cause := p.Blame(step, &value.Doubt{Reason: "has really changed something"})
	p.ReallyChanged(cause)
	assert.Equal(t, []*event.Revised{{Steps: []int{early.ID}, Cause: cause}}, p.Revisions())
}

func TestHostsClashOnlyWhereTheirOrderMatters(t *testing.T) {
	reads, writes := wire.Verdict{Looked: []string{"/f"}}, wire.Verdict{Wrote: []string{"/f", "/"}}
	for name, c := range map[string]struct {
		first, second wire.Verdict
		clash         bool
	}{
		"two reads":             {reads, reads, false},
		"a read, then a write":  {reads, writes, true},
		"a write, then a read":  {writes, reads, true},
		"two writes":            {writes, writes, true},
		"two names in a folder": {writes, wire.Verdict{Wrote: []string{"/g", "/"}}, false},
		"two machines":          {writes, wire.Verdict{Wrote: []string{"/f"}, Machine: "other"}, false},
		"a wide search":         {writes, wire.Verdict{LookedWidely: true}, true},
	} {
		p, task := New(0), &event.Task{}
		p.Answered(endCertain(p, "a", task), "delegate", &c.first)
		p.Answered(endCertain(p, "b", task), "delegate", &c.second)
		assert.Equal(t, c.clash, p.Revisions() != nil, name)
	}
}

func TestTheControllersChangedFilesAreInDoubt(t *testing.T) {
	p := New(0)
	step := begin(p, "a", &event.Task{})
	p.Answered(step, "localhost", &wire.Verdict{Wrote: []string{"/no/such/file", "/no/such/"}})
	for path, changed := range map[string]bool{"/no/such/file": true, "/no/such/": true, "/no": true, "/no/": false, "/no/such/other": false} {
		assert.Equal(t, changed, p.ChangedFile(path) != nil, path)
	}
}

func TestWhatIsReadForNoTaskIsBlamedOnThePlay(t *testing.T) {
	p, pos := New(0), diag.Pos{File: "site.yml", Line: 3}
	p.Cast(&value.Doubt{Level: value.Varying, Reason: "reads the clock"}, pos)
	cause := p.Doubt(begin(p, "a", &event.Task{}))
	require.NotNil(t, cause)
	assert.Equal(t, pos, cause.Pos())
	assert.Equal(t, "reads the clock", cause.Reason)
}
