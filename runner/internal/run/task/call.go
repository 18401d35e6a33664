package task

import (
	"fmt"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// Runnable is a module of the user's that knows how to run itself.
type Runnable interface {
	playbook.ForeignModule
	Run(*action.Context) (*action.Outcome, error)
}

// call is a task with all that it needs rendered.
type call struct {
	action.Context
	run action.Action
	// attempts is 1 without until or retries.
	attempts             int
	delay, poll, timeout time.Duration
	// factsHost is the host that gets the facts, if not the task's own.
	factsHost string
	// session is nil until the action has asked for it.
	session conn.Session
}

func (p *pass) prepareCall() (*call, error) {
	module, err := p.module()
	if err != nil {
		return nil, err
	}
	c := &call{Context: action.Context{
		Host: p.host.Name, Pos: p.task.Pos, Templar: p.templar, SearchPath: p.scope.SearchPath(), Events: p.Events,
		Loader: p.Vars.Files, Config: p.Vars.Config, Inventory: p.Vars.Inventory, SessionOf: p.session, SessionAs: p.sessionAs, Again: p.again,
		Task: p.task, VariableOf: p.variableOf, Foreign: p.foreign, Play: wholePlay{p},
	}}
	if runnable, foreign := module.Foreign.(Runnable); foreign {
		c.run, c.Module = runnable.Run, runnable.FullName()
	} else {
		c.run, c.Module, c.Spec = action.For(module.Spec), module.Spec.Name, module.Spec
	}
	if c.Args, err = p.arguments(module); err != nil {
		return nil, err
	}
	p.result.Args = c.Args
	p.Secrets.NotePasswords(c.Args)
	if c.Spec != nil {
		for _, text := range c.Spec.Secrets(c.Args) {
			p.Secrets.AddPassword(text)
		}
		p.hideSplitSecrets(c)
		if err := c.Spec.CheckNames(c.Args); err != nil {
			return nil, err
		}
	}
	if !c.Spec.Has(modspec.NoConnection) {
		if c.Env, err = p.environment(); err != nil {
			return nil, err
		}
	}
	p.readModes(c)
	p.readDelegation(c)
	return c, p.err
}

func (p *pass) foreign(name string) (action.Action, error) {
	if p.Loader.Modules == nil {
		return nil, nil
	}
	module, err := p.Loader.Modules.Find(name, p.task.Context)
	runnable, found := module.Foreign.(Runnable)
	if !found {
		return nil, err
	}
	return func(c *action.Context) (*action.Outcome, error) {
		c.Module, c.Spec = runnable.FullName(), nil
		return runnable.Run(c)
	}, err
}

// module returns the task's module, whose name may be a template.
func (p *pass) module() (playbook.Module, error) {
	module, name := p.task.Module, p.task.ActionName()
	if _, templated := p.task.Action.(*value.Template); templated {
		rendered, err := p.templar.Resolve(p.task.Action)
		if name = value.Str(rendered); err != nil {
			return module, err
		}
	}
	if module.FullName() == "" { // an earlier task may have installed it by now
		var err error
		if module, err = p.Loader.FindModule(name, p.task.Context, p.play.Dir, p.task.Pos); err != nil {
			return module, err
		}
	}
	if module.FullName() == "" {
		return module, playbook.MissingModule(name, p.task.Pos)
	}
	if playbook.IsStructural(name) {
		return module, fmt.Errorf("%s cannot be named by a template", name)
	}
	return module, nil
}

func (p *pass) readModes(c *call) {
	settings, task := p.Vars.Config, p.task
	c.Request = wire.Request{
		Module: c.Module, Args: c.Args, Env: c.Env, Verbosity: p.Verbosity, AsyncDir: settings.AsyncDir, Defaults: p.handedDefaults(c.Spec),
		Check: p.Flag(playbook.CheckMode, p.Check), Diff: p.Flag(playbook.Diff, p.Diff), Async: int(p.amount("async", task.Async, 0)),
		AnswersCancel: c.Spec.Has(modspec.ListsResources),
	}
	if dir, ok := p.scope.Defined("ansible_async_dir"); ok {
		rendered, _ := p.render("ansible_async_dir", dir, task.Pos)
		c.AsyncDir = value.Str(rendered)
	}
	// The scheduler went on without these if they have a fault, and the task must not: it would run on every host, or on all at once.
	p.Flag(playbook.RunOnce, false)
	p.Number(playbook.Throttle, 0)
	c.timeout = seconds(float64(p.Number(playbook.Timeout, settings.TaskTimeout)))
	c.poll = seconds(p.amount("poll", task.Poll, float64(settings.PollInterval)))
	retries := 0.0
	if task.Until != nil {
		retries = 3
	}
	c.attempts = 1 + max(0, int(p.amount("retries", task.Retries, retries)))
	if c.delay = seconds(p.amount("delay", task.Delay, 5)); c.delay < 0 {
		c.delay = time.Second
	}
	notify, _ := p.nearest(playbook.Notify)
	for _, name := range value.Listify(notify) {
		for _, name := range value.Listify(name) {
			p.result.Notify = append(p.result.Notify, value.Str(name))
		}
	}
	p.result.NoLog = p.NoLog(settings.NoLog)
	c.NoLog = p.result.NoLog
	if p.Stream && !p.result.NoLog {
		c.Output = func(line string, stderr bool) {
			p.Events.Emit(&event.Output{Host: p.host.Name, Task: p.job.Announced, Line: line, Stderr: stderr})
		}
	}
	if c.Async > 0 && c.Spec.Has(modspec.NoConnection|modspec.NoAsync) {
		p.fault(fmt.Errorf("This action (%s) does not support async.", task.ActionName()))
	}
}

func (p *pass) readDelegation(c *call) {
	target := p.host.Name
	delegate, err := p.delegate()
	if p.fault(err); delegate != "" {
		if target, c.Delegate = delegate, delegate; target != p.host.Name {
			p.result.Delegate = target
		}
		if p.Flag(playbook.DelegateFacts, false) {
			c.factsHost = target
		}
	}
	c.Session = func() (_ conn.Session, err error) {
		if c.session == nil {
			if c.session, err = p.session(target); err == nil && target != p.host.Name && !c.session.Endpoint().Local {
				p.result.address = c.session.Endpoint().Address
			}
		}
		return c.session, err
	}
}

// lockIfSetup takes the project's lock for a task that runs once and changes the controller.
func (p *pass) lockIfSetup(c *call) error {
	if !p.job.Once || p.locked || c.Spec.Has(modspec.ReadsOnly|modspec.Waits|modspec.NoConnection) {
		return nil
	}
	session, err := c.Session()
	if err != nil || !session.Endpoint().Local {
		return err
	}
	err = p.Lock.Acquire(p.ctx)
	p.locked, p.result.LockFailed = err == nil, err != nil
	return err
}
