package task

import (
	"io"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/reviewed"
)

// refusal returns why the job's host is not as it was reviewed, or nil. Its facts are still gathered, since other hosts may read them.
func (j *runningJob) refusal() error {
	if j.runner.Gate == nil || j.Task.Gathers {
		return nil
	}
	return j.runner.Gate.Refusal(j.Host.Name)
}

// refuse makes r a failure that is past ignore_errors and any rescue. Its message has nothing that no_log would hide.
func (j *runningJob) refuse(r *Result, cause error) *Result {
	refused := &Result{
		Changed: r.Changed, Delegate: r.Delegate, HoldsLock: r.HoldsLock, Foresight: r.Foresight,
		Fatal: r.Fatal || j.writtenAsFatal(), Terminal: true, Style: event.Plain,
	}
	refused.FailWith(cause)
	return refused
}

func (j *runningJob) reviewRequest(scope *vars.Scope) reviewed.Request {
	return reviewed.Request{
		Host: j.Host.Name, Task: j.Task, Vars: j.runner.Vars, Play: j.Play, Scope: scope, Module: j.Task.Module,
		Once: j.Once, NoLog: j.Announced.NoLog, GuessedItems: includeDoubt(scope).AtLeast(value.Varying),
	}
}

// reviewRequest has what is known of the item, but for its arguments and its endpoint.
func (it *item) reviewRequest(p *prepared) reviewed.Request {
	request := it.job.reviewRequest(it.scope)
	request.NoLog = request.NoLog || p.noLog
	request.Delegate = p.delegate
	if p.foreign != nil {
		request.Module.Foreign = p.foreign
	} else if p.spec != nil {
		request.Module.Spec = p.spec
	}
	return request
}

// reviewLookups comes before anything of the task is rendered.
func (j *runningJob) reviewLookups(scope *vars.Scope) error {
	switch runner := j.runner; {
	case runner.Recorder != nil:
		runner.Recorder.NoteLookups(j.reviewRequest(scope))
	case runner.Gate != nil:
		return runner.Gate.CheckSource(j.reviewRequest(scope))
	}
	return nil
}

// admit refuses an item that is about to be really sent, and is not as it was reviewed.
func (it *item) admit(sender *sender) error {
	if it.runner.Gate == nil || it.forecast != nil && !it.forecast.forced {
		return nil
	}
	request := it.reviewRequest(sender.prepared)
	if reviewed.ChangesNothing(it.task, request.Module.Spec) {
		return nil
	}
	session, err := sender.openSession()
	if err != nil {
		return err
	}
	request.Rendered, request.Endpoint = &sender.prepared.request, new(session.Endpoint())
	it.admission, err = it.runner.Gate.Admit(request)
	return err
}

// offerReview gives an action the hooks by which it tells what it has fetched and what it sends.
func (it *item) offerReview(c *action.Context, p *prepared) {
	c.Reviewed = it.runner.Recorder != nil || it.runner.Gate != nil
	if !c.Reviewed {
		c.Fetched = func(string, string) error { return nil }
		c.Sending = func(string, func(io.Writer) error) error { return nil }
		return
	}
	c.Fetched = func(source, commit string) error { return it.fetched(p, source, commit) }
	c.Sending = it.sending
}

func (it *item) fetched(p *prepared, source, commit string) error {
	// With arguments that are a guess, the real run may ask for another version.
	if it.forecast != nil && it.forecast.arguments.AtLeast(value.Varying) {
		return nil
	}
	request := it.reviewRequest(p)
	if recorder := it.runner.Recorder; recorder != nil {
		recorder.NoteCommit(request, source, commit)
	}
	if gate := it.runner.Gate; gate != nil {
		return gate.CheckCommit(request, source, commit)
	}
	return nil
}

func (it *item) sending(name string, write func(io.Writer) error) error {
	if it.recording != nil {
		if err := it.recording.Sending(name, write); err != nil {
			return err
		}
	}
	if it.admission != nil {
		return it.admission.Sending(name, write)
	}
	return nil
}
