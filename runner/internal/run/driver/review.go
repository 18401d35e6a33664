package driver

import (
	"errors"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/reviewed"
	"hoist/runner/internal/run/task"
)

// recordResult tells a preview's recorder of a failure, and keeps an include that it could not follow.
func (r *batchRun) recordResult(j *job, rescued bool) {
	if r.Recorder == nil {
		return
	}
	result := j.result
	if result.UnknownInclude {
		r.unknownIncludes = append(r.unknownIncludes, j.Job)
	}
	if !result.Stops() || rescued {
		return
	}
	lost := result.Status == event.Unreachable
	cause := result.Err
	if !lost || cause == nil || result.NoLog {
		shown := result.Event(j.Host.Name, j.Announced).Data
		cause = errors.New("'" + j.Task.Title() + "': " + shown.StrOr("msg", "its result has no message to show"))
	}
	r.Recorder.NoteFailure(j.Host.Name, cause, lost)
}

// recordUnknownMeta tells a preview's recorder of a meta task that may or may not act.
func (r *batchRun) recordUnknownMeta(j task.Job, scope *vars.Scope) {
	if r.Recorder != nil {
		r.Recorder.NoteSteering(reviewed.Request{Host: j.Host.Name, Task: j.Task, Vars: r.Vars, Play: r.playVars, Scope: scope}, false)
	}
}

// recordUnreached has a preview's recorder read the tasks that the real run may come to, though the preview has not.
func (r *batchRun) recordUnreached() {
	if r.Recorder == nil || r.ctx.Err() != nil {
		return
	}
	reader := r.Recorder.NewReader(r.Loader)
	for _, host := range r.Hosts {
		r.Recorder.NoteHost(host.Name)
		for _, node := range r.program.numbered {
			if t, isTask := node.(*playbook.Task); isTask && reviewed.IsReserve(t) {
				reader.Read(reviewed.Request{Host: host.Name, Task: t, Vars: r.Vars, Play: r.playVars})
			}
		}
	}
	for _, j := range r.unknownIncludes {
		reader.Read(reviewed.Request{Host: j.Host.Name, Task: j.Task, Vars: r.Vars, Play: r.playVars, Once: j.Once})
	}
}
