package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

var errTaskTimeout = errors.New("the task's timeout")

// repeat runs a call until its `until` holds, or its retries are used up.
func (p *pass) repeat(c *call) error {
	r := p.result
	for attempt := 1; ; attempt++ {
		if err := p.attempt(c); err != nil {
			return err
		}
		if c.attempts > 1 {
			r.Data.Set("attempts", attempt)
		}
		p.judge()
		if c.attempts == 1 {
			return nil
		}
		if done, err := p.satisfied(); done || err != nil {
			return err
		}
		if attempt == c.attempts {
			r.Data.Update(value.NewMap("attempts", c.attempts-1, "failed", true))
			if r.Data.At("failed_when_result") != false { // failed_when has the last word, even on retries that ran out
				r.Status = event.Failed
			}
			return nil
		}
		shown := r.Event(p.host.Name, p.job.Announced)
		p.Events.Emit(&event.Retry{Host: p.host.Name, Delegate: r.Delegate, Task: shown.Task, Left: c.attempts - attempt, Data: shown.Data})
		if err := action.Sleep(p.ctx, c.delay); err != nil {
			return err
		}
	}
}

// attempt runs the action once. A failure of the module's is left in the result, for failed_when and until to judge.
func (p *pass) attempt(c *call) error {
	r := p.result
	run := c.Context
	run.Ctx, run.Args = p.ctx, c.Args.Clone()
	run.Discovery = p.discovery(c)
	if c.timeout > 0 {
		var cancel context.CancelFunc
		run.Ctx, cancel = context.WithTimeoutCause(p.ctx, c.timeout, errTaskTimeout)
		defer cancel()
		p.templar.Until(run.Ctx) // the lookups in a template file share the action's time
		defer p.templar.Until(p.running)
	}
	outcome, err := c.run(&run)
	if outcome == nil {
		outcome = &action.Outcome{}
	}
	if err == nil && c.Async > 0 && c.poll > 0 && outcome.Data.Has("ansible_job_id") {
		outcome.Data, err = p.awaitJob(&run, outcome.Data, c.poll)
	}
	// An action may make its change in steps of which none reports it.
	if c.session != nil && !c.Check && value.Truthy(outcome.Data.At("changed")) {
		c.session.NoteChange(c.Spec.Has(modspec.ChangesController))
	}
	r.Data, r.Style, r.Err, r.Effects = outcome.Data.Clone(), outcome.Style, nil, nil
	if c.Spec.Has(modspec.ListsResources) {
		r.managed = readManaged(r.Data, c.Diff).after(r.managed)
	}
	if c.NoLog {
		p.hideUnlogged(outcome)
	}
	r.NoLog = r.NoLog || outcome.Secret
	r.trusted = outcome.Unrendered || c.Spec.Has(modspec.NoConnection) && !p.templar.Tainted()
	if errors.Is(context.Cause(run.Ctx), errTaskTimeout) {
		r.Data = value.NewMap("timedout", value.NewMap("period", int(c.timeout.Seconds())))
		where := ""
		if errors.Is(err, errTaskTimeout) { // the action may know where it was stuck
			_, where, _ = strings.Cut(err.Error(), errTaskTimeout.Error())
		}
		return fmt.Errorf("Timed out after %d second(s)%s.", int(c.timeout.Seconds()), where)
	}
	if err != nil && errors.Is(err, p.ctx.Err()) {
		err = context.Cause(p.ctx)
	}
	if err != nil {
		r.Changed = value.Truthy(r.Data.At("changed"))
		if r.FailWith(err); r.Status == event.Unreachable || p.ctx.Err() != nil {
			return err
		}
	}
	p.absorb(c, outcome)
	p.keepInterpreter(c, run.Discovery)
	return nil
}

// absorb completes the data as playbooks expect it, and takes out what is not for them.
func (p *pass) absorb(c *call, outcome *action.Outcome) {
	r := p.result
	data := r.Data
	addLines(data)
	if rc, ok := data.Get("rc"); !data.Has("failed") {
		data.Set("failed", ok && rc != 0 && rc != "0")
	}
	if !data.Has("changed") {
		data.Set("changed", false)
	}
	// As in Ansible, the invocation stays at -vvv, and in a loop's items.
	if verbose := p.Verbosity >= 3; p.task.Loop == nil && !verbose {
		data.Delete("invocation")
	} else if (verbose || p.task.Register != "") && c.Spec != nil && !c.Spec.Has(modspec.NoConnection) && !data.Has("invocation") {
		data.Set("invocation", value.NewMap("module_args", c.Spec.Completed(c.Args)))
	}
	for _, key := range []string{"warnings", "deprecations"} {
		for _, text := range value.Listify(data.At(key)) {
			if details, ok := text.(*value.Map); ok {
				text = details.At("msg")
			}
			if !r.NoLog && !c.Spec.Has(modspec.NoConnection) {
				p.Events.Emit(&event.Warning{Text: value.Str(text), Deprecation: key == "deprecations"})
			}
		}
	}
	r.diffs = nil
	for _, diff := range value.Listify(data.At("diff")) {
		if diff, ok := diff.(*value.Map); ok && c.Diff {
			r.diffs = append(r.diffs, diff)
		}
	}
	effects := outcome.Effects
	if facts, ok := data.At("ansible_facts").(*value.Map); ok && effects == nil && !c.Spec.Has(modspec.NoConnection) {
		if p.task.Gathers {
			facts, r.Style = facts.Clone(), event.Quiet
			facts.Set(vars.GatheredMark, true)
		}
		effects = []action.Effect{action.AddFacts{Facts: facts}}
	}
	for _, effect := range effects {
		r.Effects = append(r.Effects, Effect{effect, c.factsHost, p.task.Pos})
	}
	r.readStatus()
}

// learnt returns the variables that the result gives its host, for the conditions and loop items that come before it is settled.
func (p *pass) learnt() *value.Map {
	learnt := value.NewMap()
	for _, placed := range p.result.Effects {
		if placed.Host != "" && placed.Host != p.host.Name {
			continue
		}
		switch effect := placed.Change.(type) {
		case action.SetVars:
			learnt.Update(effect.Vars)
		case action.IncludeVars:
			learnt.Update(effect.Vars)
		case action.AddFacts:
			learnt.Update(p.host.FactVariables(effect.Facts))
		}
	}
	if p.task.Register != "" {
		learnt.Set(p.task.Register, p.result.Registered())
	}
	return learnt
}

// judge applies changed_when and failed_when.
func (p *pass) judge() {
	r, task := p.result, p.task
	if task.ChangedWhen == nil && task.FailedWhen == nil || r.Data.Has("skipped") {
		return
	}
	defer r.readStatus()
	if task.ChangedWhen != nil {
		failing, err := FirstFalse(p.templarOf(p.scope.With(p.learnt())), task.ChangedWhen)
		if err != nil {
			p.misjudged("changed_when_result", err)
			return
		}
		r.Data.Set("changed", failing == nil)
	}
	if task.FailedWhen != nil {
		failing, err := FirstFalse(p.templarOf(p.scope.With(p.learnt())), task.FailedWhen)
		if err != nil {
			p.misjudged("failed_when_result", err)
			return
		}
		if exception, ok := r.Data.Delete("exception"); ok && failing == nil {
			r.Data.Set("exception", exception)
		} else if failing != nil && r.Status == event.Failed && !p.templar.Classic() {
			r.Data.Set("failed_when_suppressed_exception", cmp.Or[any](exception, noTraceback))
		}
		r.Data.Update(value.NewMap("failed", failing == nil, "failed_when_result", failing == nil))
		if failing != nil {
			r.Err = nil
		}
	}
}

func (p *pass) misjudged(key string, err error) {
	p.result.Err = err
	p.result.Data.Update(value.NewMap("failed", true, key, err.Error()))
}

// satisfied tests `until`, which without a condition asks only for success.
func (p *pass) satisfied() (bool, error) {
	if p.task.Until == nil {
		return p.result.Status != event.Failed, nil
	}
	failing, err := FirstFalse(p.templarOf(p.scope.With(p.learnt())), p.task.Until)
	return failing == nil, err
}
