package task

import (
	"context"
	"errors"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

var (
	errUnknown = errors.New("the guess does not know the request")
	errProbed  = errors.New("the request has no answer yet")
	errSecret  = errors.New("the request holds a secret")
)

// item guesses one item, or a task with no loop. Its result is nil if that is not known.
func (g *guess) item(it *item) (_ *Result, goesOn bool) {
	t, spec := it.task, it.task.Module.Spec
	if t.Module.Foreign != nil {
		spec = nil
	}
	falseCondition, known := g.firstFalse(it)
	switch {
	case !known:
		return nil, g.passOver(t)
	case t.Kind == playbook.Meta:
		return nil, !g.unsureOfGuards() && (falseCondition != nil || g.isIdleMeta(t))
	case spec.Has(modspec.Guard) && g.unsureOfGuards():
		return nil, false
	case falseCondition != nil:
		return it.skipped(falseCondition), true
	case !t.Includes() && !spec.Has(modspec.Probed|modspec.OnlyVariables):
		return nil, false // it will end the answers to all that follows
	}
	p, err := it.prepare()
	keywords := it.keywords()
	once, throttled := keywords.Flag(playbook.RunOnce, false), keywords.Number(playbook.Throttle, 0) > 0
	switch {
	case it.job.doubts.Take() != nil || err != nil || p.falseCondition != nil:
		return nil, g.passOver(t)
	case once || p.factsHost != "": // another host may run it, or get its variables
		return nil, g.passOver(t)
	case p.include != nil:
		r := &Result{}
		r.askToInclude(*p.include)
		return r, true
	case spec.Has(modspec.Probed) && (throttled || p.noLog || p.request.Async > 0):
		return nil, false
	}
	return g.perform(it, p)
}

// firstFalse is known if one part is known to be false, whatever the others are, or all are known to hold.
func (g *guess) firstFalse(it *item) (_ *playbook.Condition, known bool) {
	known = true
	for i, condition := range it.task.When {
		holds, err := it.job.newTemplar(it.scope).Condition(condition.Test, condition.Pos)
		if it.job.doubts.Take() != nil || err != nil {
			known = false
		} else if !holds {
			return &it.task.When[i], true
		}
	}
	return nil, known
}

// unsureOfGuards says that a condition may have read a variable which will be another by then.
func (g *guess) unsureOfGuards() bool { return g.swayed || g.vars.ReadOthers }

func (g *guess) isIdleMeta(t *playbook.Task) bool {
	name := t.MetaAction()
	return name == "noop" || name == "flush_handlers" && !g.job.Coming.Notified
}

// perform runs the item's action, on a session that only takes probes.
func (g *guess) perform(it *item, p *prepared) (_ *Result, goesOn bool) {
	sender := it.newSender(p)
	session := &guessedSession{guess: g, job: it.job}
	if p.spec.Has(modspec.Probed) && !g.takes(sender) {
		return nil, g.passOver(it.task)
	}
	c := sender.actionContext()
	c.Loader, c.Discovery, c.Guessed = g.runner.files, nil, true
	c.Session = func() (conn.Session, error) { return session, nil }
	outcome, err := action.For(p.spec)(c)
	switch {
	case errors.Is(err, errProbed):
		return nil, true
	case errors.Is(err, errSecret):
		return nil, false
	case it.job.doubts.Take() != nil || err != nil:
		return nil, g.passOver(it.task)
	}
	r := &Result{Args: p.request.Args}
	retry, err := it.finish(p, answer{attempt: 1, outcome: *outcome}, r)
	it.conclude(r, err)
	if it.job.doubts.Take() != nil {
		return nil, g.passOver(it.task)
	}
	return r, !retry && !r.Stops() && !r.Changed && (!p.spec.Has(modspec.Guard) || !g.unsureOfGuards())
}

// guessedSession adds requests to the plan. An action that calls any other method of it ends the guess.
type guessedSession struct {
	conn.Session
	guess *guess
	job   *runningJob
}

// takes reports whether an item is for the agent that the probes go to.
func (g *guess) takes(sender *sender) bool {
	session, err := sender.openSession()
	return sender.item.job.doubts.Take() == nil && err == nil && g.plan.Takes(session)
}

func (s *guessedSession) Run(_ context.Context, request wire.Request, _ wire.Peer) (wire.Reply, error) {
	sent := []any{request.Args, request.Defaults, value.Strings(request.Env)}
	switch {
	case s.job.doubts.Worst != nil:
		return wire.Reply{}, errUnknown
	case slices.ContainsFunc(sent, s.guess.runner.Secrets.OccursIn), len(modspec.Lookup(request.Module).Secrets(request.Args)) > 0:
		return wire.Reply{}, errSecret
	}
	reply, answered := s.guess.plan.Add(request)
	if !answered {
		return reply, errProbed
	}
	return reply, nil
}
