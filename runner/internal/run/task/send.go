package task

import (
	"cmp"
	"context"
	"errors"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/ahead"
)

var errTaskTimeout = errors.New("the task's timeout")

// answer is what came of sending a prepared task once. It is plain data.
type answer struct {
	// attempt counts from 1.
	attempt int
	outcome action.Outcome
	err     error
	// timedOut says that the task's timeout ended the attempt, and cancelled that the job's context has ended.
	timedOut, cancelled bool
	// python is the interpreter that was discovered on the way, if any.
	python string
}

// sender runs the action of a prepared task, and keeps its session from one attempt to the next.
type sender struct {
	item     *item
	prepared *prepared
	// session is nil until it has been asked for.
	session conn.Session
	// delegateAddress is where another host that does the work was reached.
	delegateAddress string
	// ahead is nil unless the session has been put behind what was read ahead.
	ahead *ahead.Session
}

func (it *item) newSender(p *prepared) *sender { return &sender{item: it, prepared: p} }

// send runs the action once, within the task's timeout, and waits for a background job that is to be polled.
func (s *sender) send(attempt int) answer {
	it, p := s.item, s.prepared
	jobCtx := it.job.ctx
	c := s.actionContext()
	if p.actsOnController() {
		defer it.runner.Ahead.Suspend()()
	} else if attempt == 1 && it.runner.MayBeProbed(it.task) {
		c.Session = s.openAhead
		defer s.land()
	}
	if p.timeout > 0 {
		var cancel context.CancelFunc
		c.Ctx, cancel = context.WithTimeoutCause(jobCtx, p.timeout, errTaskTimeout)
		defer cancel()
		it.templar.Until(c.Ctx) // the lookups in a template file share the action's time
		defer it.templar.Until(jobCtx)
	}
	run := p.action()
	if it.forecast != nil {
		run = it.previewAction(p)
	}
	outcome, err := run(c)
	if outcome == nil {
		outcome = &action.Outcome{}
	}
	if err == nil && p.request.Async > 0 && p.poll > 0 && outcome.Reply.Job != "" {
		outcome.Reply, err = it.awaitJob(c, outcome.Reply.Job, p.poll)
	}
	// An action may make its change in steps of which none reports it.
	if s.session != nil && !p.request.Check && outcome.Reply.Changed {
		s.session.NoteChange(p.spec.Has(modspec.ChangesController))
	}
	a := answer{
		attempt: attempt, outcome: *outcome, err: err,
		timedOut: errors.Is(context.Cause(c.Ctx), errTaskTimeout), cancelled: jobCtx.Err() != nil,
	}
	if a.cancelled && errors.Is(err, jobCtx.Err()) {
		a.err = context.Cause(jobCtx)
	}
	if c.Discovery != nil {
		a.python = c.Discovery.Found
	}
	if it.forecast != nil {
		it.reviewAnswer(p, &a)
	}
	return a
}

func (p *prepared) action() action.Action {
	if p.foreign != nil {
		return p.foreign.Run
	}
	return action.For(p.spec)
}

// actionContext is made anew for each attempt, since an action may change it.
func (s *sender) actionContext() *action.Context {
	it, p := s.item, s.prepared
	runner, job := it.runner, it.job
	c := &action.Context{
		Ctx: job.ctx, Request: p.request, Spec: p.spec, Host: job.Host.Name, Delegate: p.delegate,
		Pos: it.task.Pos, Task: it.task, NoLog: p.noLog, Play: wholePlay{item: it},
		Templar: it.templar, SearchPath: it.scope.SearchPath(), VariableOf: it.variableOf,
		Loader: runner.Vars.Files, Config: runner.Vars.Config, Inventory: runner.Vars.Inventory, Events: runner.Events,
		Session: s.openSession, SessionOf: it.session, SessionAs: it.sessionAs,
		Again: job.again, Foreign: it.foreignAction, Discovery: it.discovery(p),
	}
	c.Args = p.request.Args.Clone()
	it.offerReview(c, p)
	if it.forecast != nil && !it.forecast.forced {
		c.Forecast = actionForecast{it.forecast, it.runner.Preview}
	}
	if runner.Stream && !p.noLog {
		c.Output = func(line string, stderr bool) {
			runner.Events.Emit(&event.Output{Host: job.Host.Name, Task: job.Announced, Line: line, Stderr: stderr})
		}
	}
	return c
}

// openSession returns the session of the host that does the work.
func (s *sender) openSession() (conn.Session, error) {
	if s.session != nil {
		return s.session, nil
	}
	own := s.item.job.Host.Name
	host := cmp.Or(s.prepared.delegate, own)
	session, err := s.item.session(host)
	if err != nil {
		return nil, err
	}
	s.session = session
	if endpoint := session.Endpoint(); host != own && !endpoint.Local {
		s.delegateAddress = endpoint.Address
	}
	return session, nil
}
