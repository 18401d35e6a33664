package schedule

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// written builds plays by hand, for what generated ones seldom come to.
type written struct{ generator }

func (w *written) task(name string) *item {
	task := w.item(Module, "")
	task.name = name
	return task
}

func (w *written) block(tasks ...*item) *item {
	block := w.item(Block, "block")
	block.sections[mainSection] = tasks
	return block
}

func (w *written) driver(t *testing.T, strategy string, hosts int, tasks ...*item) *fakeDriver {
	batch := Batch{Strategy: strategy, Hosts: make([]Host, hosts), Size: hosts, Forks: hosts, MaxFail: -1}
	return newFakeDriver(t, &play{root: w.block(tasks...), batch: batch}, 0)
}

func TestARoleRunsOnceUnlessItRepeats(t *testing.T) {
	w := &written{}
	role := func(name string, repeats bool) *item {
		task, end := w.task(name), w.item(Meta, "end_role")
		task.Role, end.Role, end.action = "web", "web", EndRole
		block := w.block(task, w.block(end, w.task("never")))
		block.Role, block.RoleRepeats = "web", repeats
		return block
	}
	first := role("first", false)
	first.sections[mainSection][0].skippedBy = 1
	d := w.driver(t, "linear", 2, first, role("second", false), role("third", true))
	d.drive()
	assert.Equal(t, map[HostID][]string{0: {"first", "third"}, 1: {"second", "third"}}, d.ran)
}

func TestAHostThatDeclinesAThrottledTaskLetsTheNextOneIn(t *testing.T) {
	for seed := range uint64(20) {
		w := &written{}
		task := w.task("one at a time")
		task.keywords.Throttle = 1
		batch := Batch{Strategy: "free", Hosts: make([]Host, 5), Size: 5, Forks: 5, MaxFail: -1, Confirms: true}
		d := newFakeDriver(t, &play{root: w.block(task), batch: batch}, seed)
		d.drive()
		assert.Empty(t, d.end.Casualties)
	}
}

func TestAMovedTaskThatFailsEndsThePlayForAll(t *testing.T) {
	w := &written{}
	clone := w.task("clone")
	clone.Key, clone.failsOn = "clone", 0
	batch := Batch{Strategy: "free", Hosts: make([]Host, 2), Size: 2, Forks: 2, MaxFail: -1, PrePhase: PrePhase{Wanted: true}}
	d := newFakeDriver(t, &play{root: w.block(w.task("work"), clone), moved: []*item{clone}, batch: batch}, 0)
	d.drive()
	assert.Empty(t, d.ran)
	assert.Equal(t, []Casualty{{Host: 0, Fate: Broken}, {Host: 1, Fate: Broken, Stop: Stop{SetupFailed, 1}}}, d.end.Casualties)
	assert.True(t, d.end.EndsRun)
	assert.False(t, d.locked)
}

func TestAbandonedJobsLeaveTheirHostsUnfinished(t *testing.T) {
	for _, strategy := range Strategies {
		w := &written{}
		task := w.task("hangs")
		task.Instant = true
		d := w.driver(t, strategy.Name(), 2, task)
		for commands := d.state.Next(); len(commands) > 0; commands = d.state.Next() {
			d.performAll(commands)
		}
		d.apply(Interrupted{})
		d.apply(Abandoned{})
		d.performAll(d.state.Next())
		stop := Stop{Reason: RunEnded}
		assert.Equal(t, []Casualty{{0, Unfinished, stop}, {1, Unfinished, stop}}, d.end.Casualties, strategy.Name())
	}
}
