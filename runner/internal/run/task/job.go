package task

import (
	"context"
	"errors"
	"hoist/runner/internal/run/preview"
	"runtime/debug"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

var errInterrupted = errors.New("the run was interrupted")

// runningJob is a job under way, with what the items of its loop share. It belongs to one goroutine.
type runningJob struct {
	Job
	runner *Runner
	ctx    context.Context //nolint:containedctx // it lives no longer than the call that runs it
	// holdsLock is set once the job has the project's lock, which it keeps for all items of a loop.
	holdsLock bool
	// asked holds the keys that actions have given to again.
	asked map[string]bool
	// loopPlace is zero outside a loop, and guess is nil for a job that is really run.
	loopPlace loopPlace
	guess     *vars.Guess

	// These serve a preview. doubts are those that the templates have met since they were last taken, and loopDoubt is that about the items.
	step      *preview.Step
	doubts    template.Doubts
	loopDoubt *value.Doubt
	// unknownInclude is Result.UnknownInclude.
	unknownInclude bool
}

// run turns a panic into the task's failure.
func (j *runningJob) run() (r *Result) {
	defer func() {
		if fault := recover(); fault != nil {
			data := value.NewMap("exception", string(debug.Stack()))
			r = j.bareFailure(data, diag.Errorf(j.Task.Pos, "a fault in hoist stopped the task: %v", fault))
		}
		if j.holdsLock && j.ctx.Err() != nil { // the caller may have given up on the result
			j.runner.Lock.Release()
		} else {
			r.HoldsLock = j.holdsLock
		}
		j.endStep(r)
	}()
	if j.runner.Preview != nil {
		j.step = j.runner.Preview.Begin(j.Host.Name, j.Announced, j.Order)
	}
	j.noteRole()
	r = j.runTask()
	j.keepPrivate(r)
	if cause := context.Cause(j.ctx); cause != nil && r.WentWrong() {
		j.endEarly(r, cause)
	}
	return r
}

func (j *runningJob) runTask() *Result {
	scope, err := j.scope(j.Host)
	if err == nil {
		err = j.reviewLookups(scope)
	}
	if err != nil {
		return j.bareFailure(value.NewMap(), err)
	}
	if j.step != nil {
		j.doubtName(scope)
	}
	var r *Result
	if j.Task.Loop != nil {
		r = j.runLoop(scope)
	} else {
		r = j.newItem(scope).run()
	}
	if r.WentWrong() && !r.NoLog && j.ctx.Err() == nil {
		r.OwnTask = j.ownTask(scope)
	}
	return r
}

// bareFailure is a failure that leaves no variables to render the task's keywords with.
func (j *runningJob) bareFailure(data *value.Map, err error) *Result {
	r := &Result{Data: data, NoLog: j.Announced.NoLog, Fatal: j.writtenAsFatal()}
	r.FailWith(err)
	return r
}

// endEarly blames a failure on the end of the job's context, and puts it past ignore_errors and any rescue.
func (j *runningJob) endEarly(r *Result, cause error) {
	if j.interrupted() {
		cause = errInterrupted
		r.cutOff = true
	}
	r.Data.Delete("unreachable")
	r.FailWith(cause)
	r.Fatal = r.Fatal || r.Ignored && j.writtenAsFatal()
	r.Ignored = false
	r.Terminal = true
	r.Looped = false
}

func (j *runningJob) interrupted() bool {
	return j.ctx.Err() != nil && !errors.Is(context.Cause(j.ctx), ErrHostTimeout)
}

// writtenAsFatal reads any_errors_fatal without rendering it. A template counts as true.
func (j *runningJob) writtenAsFatal() bool {
	written := j.Task.Setting(playbook.AnyErrorsFatal)
	if written == nil {
		return j.runner.Vars.Config.AnyErrorsFatal
	}
	fatal, plain := value.ParseBool(written)
	return fatal || !plain
}

// scope returns a host's variables at the job's task.
func (j *runningJob) scope(host *vars.Host) (*vars.Scope, error) {
	scopeAt := j.Play.TaskScope
	if j.guess != nil {
		scopeAt = j.guess.Scope
	}
	scope, err := scopeAt(host, j.Task)
	if err != nil {
		return nil, err
	}
	return scope.WithFallback(func(name string) (any, bool) { return j.connectionDefault(scope, name) }), nil
}

func (j *runningJob) newTemplar(scope *vars.Scope) *template.Templar {
	return scope.Templar().WithCollections(j.Task.Collections).Until(j.ctx).Noting(&j.doubts)
}

// again is action.Context.Again.
func (j *runningJob) again(key string) bool {
	if j.asked == nil {
		j.asked = map[string]bool{}
	}
	before := j.asked[key]
	j.asked[key] = true
	return before
}
