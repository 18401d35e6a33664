package engine

import (
	"cmp"
	"errors"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
)

// settle reports a job's result, applies it to its host, and moves the host on.
func (b *batch) settle(j *job) {
	b.report(j)
	b.keep(j.cursor, j, true)
	b.proceed(j.cursor, j, true)
}

// report counts a job's result and tells of it.
func (b *batch) report(j *job) {
	r := j.result
	if errors.Is(r.err, lock.ErrTimeout) && r.heldUp {
		b.abort(r.err)
	}
	shown := r.event(j.cursor.host.Name, j.announced)
	shown.Rescued = r.status == event.Failed && !r.ignored && !r.terminal && j.cursor.rescuable()
	shown.Once, shown.OwnTask = j.once, r.ownTask
	// A host is not at a task that was moved to the pre-phase.
	if r.wentWrong() && !r.noLog && j.cursor.task == j.task {
		shown.Within = j.cursor.includedItems()
	}
	if r.status != event.OK || !j.task.Includes() {
		b.count(shown)
	}
	b.Events.Emit(shown)
}

// keep gives a host the variables of a result. The effects that are not the host's own are made only for the one that ran it.
func (b *batch) keep(c *cursor, j *job, ran bool) {
	r := j.result
	for _, effect := range r.madeEffects() {
		b.apply(c, j, effect, ran)
	}
	if j.task.Register != "" {
		c.host.Set(value.NewMap(j.task.Register, r.registered()))
	}
}

// madeEffects are the effects that count: those of a task that succeeded.
func (r *result) madeEffects() []placedEffect {
	if r.status != event.OK {
		return nil
	}
	return r.effects
}

func giveVariables(host *vars.Host, effect action.Effect) {
	switch effect := effect.(type) {
	case action.SetVars:
		host.Set(effect.Vars)
	case action.IncludeVars:
		host.Include(effect.Vars)
	case action.AddFacts:
		host.AddFacts(effect.Facts)
	}
}

func (b *batch) apply(c *cursor, j *job, placed placedEffect, ran bool) {
	host := c.host
	if placed.host != "" {
		if host = b.Vars.Host(placed.host); !ran {
			return
		}
	}
	giveVariables(host, placed.Effect)
	var err error
	switch effect := placed.Effect.(type) {
	case action.SetStats:
		if ran || effect.PerHost {
			b.setStats(c.host.Name, effect)
		}
	case action.AddHost:
		if ran {
			_, err = b.Vars.Inventory.AddHost(effect.Name, effect.Groups, effect.Vars)
			b.Vars.InventoryChanged()
		}
	case action.JoinGroup:
		if ran {
			_, err = b.Vars.Inventory.AddToGroup(j.cursor.host.Name, effect.Group, effect.Parents)
			b.Vars.InventoryChanged()
		}
	}
	if err != nil {
		b.abort(diag.At(placed.pos, err))
	}
}

// proceed moves a host on from a result, its own or one that it shares.
func (b *batch) proceed(c *cursor, j *job, ran bool) {
	r := j.result
	if r.status != event.Skipped && r.status != event.Unreachable && (ran || b.setup.strategy != linear) {
		c.ranIn(j.task.Role)
	}
	switch {
	case !r.stops():
		if ran && r.status == event.OK && r.changed {
			b.notify(c, r.notify, j.task.Pos)
		}
		b.takeUpOwedAt(c, r.notify)
		b.advance(c)
	case !ran:
		b.stop(c, j)
	case b.ctx.Err() != nil:
		c.stopped = "the run was interrupted"
	case r.status == event.Unreachable || r.terminal || c.task == nil: // the last when another host has ended the play meanwhile
		c.lost = r.status == event.Unreachable
		c.failed = c.failed || !c.lost
		b.drop(c)
	default:
		b.payHandler(c, false)
		b.failWith(c, j)
	}
}

// stop fails a host because another one failed.
func (b *batch) stop(c *cursor, j *job) {
	if c.task == nil {
		return
	}
	if !c.rescuable() {
		c.stopped = b.failureNote(j)
	}
	b.failWith(c, j)
}

func (b *batch) failureNote(j *job) string {
	return "'" + b.storedTitle(cmp.Or(j.result.ownTask, j.announced)) + "' failed on " + j.cursor.host.Name
}

func (b *batch) failWith(c *cursor, j *job) {
	if c.rescuable() {
		tellRescue(c, j)
	}
	b.fail(c)
}

func tellRescue(c *cursor, j *job) {
	c.host.Set(value.NewMap("ansible_failed_task", describe(j), "ansible_failed_result", j.result.registered()))
}

// describe gives ansible_failed_task.
func describe(j *job) any {
	task := j.task
	name := ""
	if value.Truthy(task.Name) {
		name = j.announced.Name
	}
	args := j.result.args
	if args == nil {
		args = value.NewMap()
	}
	var when []string
	for _, condition := range task.When {
		when = append(when, value.Str(condition.Test))
	}
	described := value.NewMap(
		"name", name, "action", task.ActionName(), "args", args, "tags", value.Strings(task.Tags), "when", value.Strings(when),
		"register", nil, "delegate_to", nil, "no_log", j.result.noLog, "ignore_errors", false, "check_mode", j.announced.Check,
	)
	if task.Register != "" {
		described.Set("register", task.Register)
	}
	if j.result.delegate != "" {
		described.Set(string(playbook.DelegateTo), j.result.delegate)
	}
	return value.Unsafe{Value: described}
}
