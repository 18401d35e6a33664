package task

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

func TestALoopGoesOnAfterAFailedItem(t *testing.T) {
	f := newFixture(t, `{command: "{{ item }}", loop: [one, "false", skip, two], when: item != 'skip', loop_control: {label: "<{{ item }}>"}}`)
	r := f.run()
	assert.Equal(t, []string{"web: one", "web: false", "web: two"}, f.sent)
	assert.True(t, r.Stops() && r.Looped && r.Changed)
	assert.Equal(t, "One or more items failed", r.Data.At("msg"))
	assert.Len(t, value.Listify(r.Data.At("results")), 4)
	told := map[any]event.Status{}
	for _, e := range eventsOf[*event.Result](f) {
		told[e.Label] = e.Status
	}
	assert.Equal(t, map[any]event.Status{"<one>": event.OK, "<false>": event.Failed, "<skip>": event.Skipped, "<two>": event.OK}, told)
}

func TestBreakWhenSeesTheItemsResult(t *testing.T) {
	f := newFixture(t, `{command: "{{ item }}", loop: [a, b, c], register: out, loop_control: {break_when: "out.stdout == 'b'"}}`)
	assert.Equal(t, event.OK, f.run().Status)
	assert.Equal(t, []string{"web: a", "web: b"}, f.sent)
}

func TestAnItemSeesWhatEarlierOnesSet(t *testing.T) {
	f := newFixture(t, `{set_fact: {total: "{{ total | default(0) + item }}"}, loop: [1, 2, 3]}`)
	r := f.run()
	require.Len(t, r.Effects, 1, "one effect stands for all items")
	last, _ := r.Effects[0].Change.(action.SetVars)
	assert.Equal(t, 6, last.Vars.At("total"))
	assert.False(t, f.job.Host.SetByTask("total"), "an effect is for the caller to apply")
}

func TestALoopWithNothingToDoIsPassedOver(t *testing.T) {
	for _, keywords := range []string{"loop: []", "loop: [1], when: false", `loop: "{{ nope }}", when: nope is defined`} {
		f := newFixture(t, "{command: x, "+keywords+"}")
		assert.True(t, f.run().PassedOver(), keywords)
		assert.Empty(t, f.sent, keywords)
	}
}

func TestALoopedIncludeAsksForEachItem(t *testing.T) {
	r := newFixture(t, `{include_tasks: "{{ item }}.yml", loop: [a, b]}`).run()
	require.Len(t, r.Includes, 2)
	assert.Equal(t, "b.yml", r.Includes[1].Args.At("file"))
	assert.Equal(t, "b", r.Includes[1].Label)
}

func TestWhatStoppedTheHostIsTheLoopsStatus(t *testing.T) {
	for _, c := range []struct {
		ignoreFailure, ignoreLoss bool
		status                    event.Status
	}{{false, false, event.Failed}, {false, true, event.Failed}, {true, false, event.Unreachable}, {true, true, event.Failed}} {
		r := summarize([]*Result{{Status: event.Failed, Ignored: c.ignoreFailure}, {Status: event.Unreachable, Ignored: c.ignoreLoss}, {}})
		assert.Equal(t, c.status, r.Status, "%+v", c)
		assert.Equal(t, c.ignoreFailure && c.ignoreLoss, r.Ignored, "%+v", c)
	}
}
