package engine

import (
	"slices"

	"hoist/runner/internal/base/event"
)

// failureLimits is the state of any_errors_fatal and max_fail_percentage in one batch.
type failureLimits struct {
	// casualties are the hosts that have failed for good, or will have once they have tidied up.
	casualties map[*cursor]bool
	// imposed holds the places whose fatal failure is a halt already.
	imposed map[visitKey]bool
	// tooMany and fatal say which limit was passed. Either ends the run once the hosts have tidied up.
	tooMany, fatal bool
}

func newFailureLimits() failureLimits {
	return failureLimits{casualties: map[*cursor]bool{}, imposed: map[visitKey]bool{}}
}

func (l *failureLimits) passed() bool { return l.tooMany || l.fatal }

func (b *batch) countCasualty(c *cursor) {
	if b.setup.maxFail >= 0 && (c.failed || c.doomed()) {
		b.limits.casualties[c] = true
	}
}

// checkCasualties halts the hosts once more have failed than max_fail_percentage allows.
func (b *batch) checkCasualties() {
	failed := float64(len(b.limits.casualties))
	if b.setup.maxFail < 0 || b.limits.tooMany || failed*100 <= b.setup.maxFail*float64(len(b.hosts)) {
		return
	}
	b.limits.tooMany = true
	b.impose(&halt{reason: "more hosts failed than max_fail_percentage allows", catch: noCatch})
}

// imposeFatal is any_errors_fatal for hosts that go at their own pace. place is where the job's host stood.
func (b *batch) imposeFatal(j *job, place []frame) {
	h := &halt{reason: b.failureNote(j), cause: j, place: place, catch: noCatch}
	key := visitKey{j.task, flushTask(place)}
	for depth := range place {
		if place[depth].rescues() {
			h.catch, key.node = depth, place[depth].block
		}
	}
	// Each host takes a run_once task's result, and so its rescue, when it comes to the task.
	if b.limits.imposed[key] || j.once && h.catch != noCatch {
		return
	}
	b.limits.imposed[key] = true
	b.limits.fatal = b.limits.fatal || h.catch == noCatch
	b.impose(h)
}

// spreads reports whether a job's failure is that of all hosts in lock step, and not only of those at its task.
func (b *batch) spreads(j *job) bool {
	return j.result.Stops() && (j.result.Fatal || j.once && b.setup.strategy == linear)
}

// spreadFailures is any_errors_fatal for hosts in lock step.
func (b *batch) spreadFailures(jobs []*job) {
	i := slices.IndexFunc(jobs, b.spreads)
	if i < 0 || b.halted() {
		return
	}
	spared := map[*cursor]bool{}
	for _, j := range jobs {
		spared[j.cursor] = j.result.Stops()
	}
	for _, c := range b.cursors {
		if spared[c] {
			continue
		}
		// A host that has since left the block, or come to the play's end, still shares the failure.
		if len(c.behind) > 0 && !c.failed && c.task != jobs[i].task {
			c.frames, c.task = slices.Clone(c.behind), jobs[i].task
		}
		b.stop(c, jobs[i])
	}
}

// concludeLimits ends the run if a limit was passed.
func (b *batch) concludeLimits() {
	if !b.limits.passed() {
		return
	}
	if b.limits.tooMany {
		b.Events.Emit(&event.NoHostsRemaining{})
	}
	b.abort(errStopped)
}
