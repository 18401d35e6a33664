package task

import (
	"context"
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// What `retries` and `delay` are for a task with `until` that sets neither.
const (
	defaultRetries      = 3
	defaultDelaySeconds = 5
)

// prepared is an item with all that it needs rendered. It is plain data, and sending it changes none of it.
type prepared struct {
	// falseCondition is the part of `when` that skips the item, and include is what an include asks for. With either, there is nothing to send.
	falseCondition *playbook.Condition
	include        *playbook.Target

	// spec is the native module's, and foreign is the user's own module. One of them is nil.
	spec    *modspec.Spec
	foreign Runnable
	request wire.Request
	// delegate is what delegate_to gives, which may be the task's own host. shownDelegate is what the result says of it.
	delegate, shownDelegate string
	// factsHost gets the facts under delegate_facts.
	factsHost string

	// attempts is 1 without until or retries.
	attempts             int
	delay, poll, timeout time.Duration
	notify               []string
	noLog                bool
}

// prepare renders the item, and reaches no host. With an error it returns what it had rendered by then, for the failure to show.
func (it *item) prepare() (*prepared, error) {
	p := &prepared{}
	delegateErr, err := it.prepareDelegate(p)
	if err != nil {
		return p, err
	}
	falseCondition, err := it.firstFalse()
	if err != nil {
		return p, err
	}
	if falseCondition != nil {
		p.falseCondition = falseCondition
		return p, nil
	}
	// What the condition or the delegate's name read has no bearing on whether the arguments hold a host's words.
	if it.task.When != nil || it.task.Setting(playbook.DelegateTo) != nil {
		it.templar = it.job.newTemplar(it.scope)
	}
	if err := context.Cause(it.job.ctx); err != nil {
		return p, err
	}
	if it.task.Includes() {
		p.include, err = it.includeTarget()
		return p, err
	}
	if !it.task.Module.Spec.Has(modspec.NoConnection) { // before the arguments, whose lookups may act
		it.runner.Events.Emit(&event.Acting{})
	}
	if err := it.prepareRequest(p); err != nil {
		return p, err
	}
	keywords := it.keywords()
	it.prepareModes(p, keywords)
	it.prepareAttempts(p, keywords)
	it.prepareReport(p, keywords)
	if p.request.Async > 0 && p.spec.Has(modspec.NoConnection|modspec.NoAsync) {
		keywords.fault(fmt.Errorf("This action (%s) does not support async.", it.task.ActionName()))
	}
	keywords.fault(delegateErr)
	if p.delegate != "" && keywords.Flag(playbook.DelegateFacts, false) {
		p.factsHost = p.delegate
	}
	return p, keywords.err
}

// prepareRequest finds the module, and renders its arguments and environment.
func (it *item) prepareRequest(p *prepared) error {
	module, err := it.module()
	if err != nil {
		return err
	}
	if runnable, ok := module.Foreign.(Runnable); ok {
		p.foreign = runnable
		p.request.Module = runnable.FullName()
	} else {
		p.spec = module.Spec
		p.request.Module = module.Spec.Name
	}
	p.request.Args, err = it.arguments(module)
	if err != nil {
		return err
	}
	it.hideArguments(p.spec, p.request.Args)
	if p.spec != nil {
		if err := p.spec.CheckNames(p.request.Args); err != nil {
			return err
		}
	}
	if !p.spec.Has(modspec.NoConnection) {
		p.request.Env, err = it.environment()
	}
	return err
}

// prepareModes completes the request.
func (it *item) prepareModes(p *prepared, keywords *Keywords) {
	request := &p.request
	request.Verbosity = it.runner.Verbosity
	request.Defaults = it.handedDefaults(p.spec)
	request.Check = keywords.Flag(playbook.CheckMode, it.runner.Check)
	request.Diff = keywords.Flag(playbook.Diff, it.runner.Diff || it.runner.Preview != nil)
	request.Async = int(keywords.amount("async", it.task.Async, 0))
	request.AnswersCancel = p.spec.Has(modspec.ListsResources)
	if !p.spec.Has(modspec.NoConnection) {
		request.AsyncDir = it.asyncDir(keywords)
	}
	// The scheduler went on without these if they have a fault, and the task must not: it would run on every host, or on all at once.
	keywords.Flag(playbook.RunOnce, false)
	keywords.Number(playbook.Throttle, 0)
}

func (it *item) asyncDir(keywords *Keywords) string {
	dir, ok := it.scope.Defined("ansible_async_dir")
	if !ok {
		return it.runner.Vars.Config.AsyncDir
	}
	rendered, _ := keywords.render("ansible_async_dir", dir, it.task.Pos)
	return value.Str(rendered)
}

func (it *item) prepareAttempts(p *prepared, keywords *Keywords) {
	config, task := it.runner.Vars.Config, it.task
	p.timeout = seconds(float64(keywords.Number(playbook.Timeout, config.TaskTimeout)))
	p.poll = seconds(keywords.amount("poll", task.Poll, float64(config.PollInterval)))
	retries := 0.0
	if task.Until != nil {
		retries = defaultRetries
	}
	p.attempts = 1 + max(0, int(keywords.amount("retries", task.Retries, retries)))
	p.delay = seconds(keywords.amount("delay", task.Delay, defaultDelaySeconds))
	if p.delay < 0 {
		p.delay = time.Second
	}
}

// prepareReport reads who is to hear of the result.
func (it *item) prepareReport(p *prepared, keywords *Keywords) {
	notify, _ := keywords.nearest(playbook.Notify)
	for _, names := range value.Listify(notify) {
		p.notify = append(p.notify, value.Strs(names)...)
	}
	p.noLog = keywords.NoLog(it.runner.Vars.Config.NoLog)
}

func seconds(amount float64) time.Duration { return time.Duration(amount * float64(time.Second)) }
