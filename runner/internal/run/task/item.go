package task

import (
	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/reviewed"
)

// item is one item of a task's loop, or the whole of a task that has none. It is prepared once, and then sent and finished for each attempt.
type item struct {
	runner *Runner
	job    *runningJob
	task   *playbook.Task
	scope  *vars.Scope
	// templar remembers whether what it rendered held a host's words.
	templar *template.Templar
	// loopVars is nil outside a loop.
	loopVars *value.Map
	// hostAddress is the ansible_host of the task's own host, once a session has asked for it.
	hostAddress string
	// forecast is nil outside a preview.
	forecast *forecast
	// recording and admission are nil unless the item is being recorded, or is held to what was.
	recording *reviewed.Recording
	admission *reviewed.Admission
}

func (j *runningJob) newItem(scope *vars.Scope) *item {
	return &item{runner: j.runner, job: j, task: j.Task, scope: scope, templar: j.newTemplar(scope)}
}

func (it *item) run() *Result {
	if it.runner.Preview != nil {
		return it.foresee()
	}
	p, err := it.prepare()
	r := &Result{Args: p.request.Args, Delegate: p.shownDelegate, Notify: p.notify, NoLog: p.noLog}
	switch {
	case err != nil:
	case p.falseCondition != nil:
		return it.skipped(p.falseCondition)
	case p.include != nil:
		r.askToInclude(*p.include)
	default:
		err = it.perform(p, r)
	}
	return it.conclude(r, err)
}

// perform sends a prepared task until its `until` holds, or its retries are used up. Each attempt is finished into r.
func (it *item) perform(p *prepared, r *Result) error {
	sender := it.newSender(p)
	defer func() { r.address, r.hostAddress = sender.delegateAddress, it.hostAddress }()
	if err := it.admit(sender); err != nil {
		return err
	}
	if it.admission != nil {
		defer it.admission.End()
	}
	if err := it.lockIfSetup(sender, r); err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		retry, err := it.finish(p, sender.send(attempt), r)
		if !retry || err != nil || it.job.refusal() != nil {
			return err
		}
		if it.forecast != nil && !it.forecast.forced {
			it.awaitsChange(r)
			return nil
		}
		host := it.job.Host.Name
		shown := r.Event(host, it.job.Announced)
		it.runner.Events.Emit(&event.Retry{Host: host, Delegate: r.Delegate, Task: shown.Task, Left: p.attempts - attempt, Data: shown.Data})
		if err := await.Sleep(it.job.ctx, p.delay); err != nil {
			return err
		}
		it.runner.Ahead.Drop()
	}
}

// lockIfSetup takes the project's lock for a task that runs once and changes the controller.
func (it *item) lockIfSetup(sender *sender, r *Result) error {
	job := it.job
	if !job.Once || job.holdsLock || sender.prepared.spec.Has(modspec.ReadsOnly|modspec.Waits|modspec.NoConnection) {
		return nil
	}
	session, err := sender.openSession()
	if err != nil || !session.Endpoint().Local {
		return err
	}
	if err := it.runner.Lock.Acquire(job.ctx); err != nil {
		r.LockFailed = true
		return err
	}
	job.holdsLock = true
	it.runner.Ahead.Drop()
	return nil
}

func (it *item) skipped(falseCondition *playbook.Condition) *Result {
	test := falseCondition.Test
	if text, ok := value.Text(test); ok {
		test = text
	}
	return &Result{
		Status:  event.Skipped,
		Data:    value.NewMap("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", test),
		NoLog:   it.keywords().NoLog(it.runner.Vars.Config.NoLog),
		trusted: true,
	}
}

// conclude adds what the keywords say of a result, and err if there is one.
func (it *item) conclude(r *Result, err error) *Result {
	if err != nil {
		r.FailWith(diag.At(it.task.Pos, err))
	}
	config, keywords := it.runner.Vars.Config, it.keywords()
	r.NoLog = r.NoLog || keywords.NoLog(config.NoLog)
	if r.Data.At("failed") == true && !r.Data.Has("exception") && !it.templar.Classic() {
		r.Data.Set("exception", noTraceback)
	}
	switch r.Status {
	case event.Failed:
		r.Ignored = keywords.Flag(playbook.IgnoreErrors, false) && !r.LockFailed
	case event.Unreachable:
		r.Ignored = keywords.Flag(playbook.IgnoreUnreachable, false)
	}
	r.Fatal = r.Stops() && keywords.Flag(playbook.AnyErrorsFatal, config.AnyErrorsFatal)
	if keywords.err != nil && r.Status == event.OK {
		r.FailWith(keywords.err)
	}
	return r
}
