package driver

import (
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// readAhead tells a job what follows it.
func (r *batchRun) readAhead(job *task.Job, host schedule.HostID, id schedule.NodeID) {
	// Hosts that go at their own pace meet at a run_once task, and may count on what the others did before it.
	if job.Once && r.Setup.Pace() != schedule.Together {
		r.Ahead.Drop()
	}
	if !r.MayBeProbed(job.Task) {
		return
	}
	coming := r.state.Coming(host, id)
	numbered := r.program.numbered // only ever added to
	job.Coming = task.Coming{Notified: coming.Notified, LockStep: coming.LockStep, Nodes: func(yield func(playbook.Node) bool) {
		for _, run := range coming.Runs {
			for _, id := range run {
				if !yield(numbered[id-1]) {
					return
				}
			}
		}
	}}
}
