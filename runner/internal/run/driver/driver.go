// Package driver joins the scheduler and the task runner. It carries out the scheduler's commands, and decides nothing of their order.
//
// All of it runs in the caller's goroutine, but for the tasks themselves.
package driver

import (
	"context"
	"errors"
	"hoist/runner/internal/base/value"
	"slices"
	"sync"
	"time"

	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/handler"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/tally"
	"hoist/runner/internal/run/task"
)

// ErrStopped ends a playbook after failures that leave nothing to go on with.
var ErrStopped = errors.New("the run was stopped by failures")

// Driver runs the batches of a run, one after another.
type Driver struct {
	*task.Runner
	Tally *tally.Tally
	Forks int
	// HostTimeout bounds the time that one host's tasks take over a batch, if it is not zero.
	HostTimeout time.Duration
	// Step asks before each task, until the user says to continue.
	Step bool
	// Debts lists, by host, the handlers that an earlier run left undone. Those that are taken up are removed.
	Debts map[string][]event.Debt

	// announced counts the run's banners.
	announced int
}

// Batch is a play, and the hosts to run it on now.
type Batch struct {
	Setup *play.Setup
	// Key is the play's play.Key. Kept holds what actions keep across its batches.
	Key  string
	Kept *sync.Map
	// Names lists all of the batch's hosts, and Hosts those that are not out of the run.
	Names []string
	Hosts []*vars.Host
	Plan  *prephase.Plan
	// Refused counts the hosts that have failed just before the batch began.
	Refused int
}

// batchRun holds what the scheduler's numbers stand for. It has none of the scheduler's state.
type batchRun struct {
	*Driver
	Batch
	ctx      context.Context //nolint:containedctx // it lives no longer than the call of Run
	playVars *vars.Play
	state    *schedule.State

	program  *program
	jobs     map[schedule.JobID]*job
	workers  *workers
	banners  *banners
	handlers *handler.List
	includes *includes
	moved    *movedTasks
	// notifiedDoubts has an entry for each handler that a preview has notified, which is nil if that is sure.
	notifiedDoubts map[hostAtTask]*value.Doubt

	// unknownIncludes are the jobs for which a preview that is being recorded does not know what they include.
	unknownIncludes []task.Job

	holdsLock bool
	// err ends the run. end is nil until the batch has finished.
	err error
	end *schedule.Finish
}

// Run runs a batch, and reports whether that has ended its play. An error ends the run.
func (d *Driver) Run(ctx context.Context, batch Batch) (endsPlay bool, err error) {
	r := d.newBatchRun(ctx, batch)
	defer r.workers.close()
	defer d.Ahead.Drop()
	defer r.setLock(false)
	for r.end == nil {
		r.noteInterrupt()
		if commands := r.state.Next(); len(commands) > 0 {
			r.performAll(commands)
		} else {
			r.awaitJob()
		}
	}
	r.reportRevisions()
	r.recordUnreached()
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case r.err == nil && r.end.EndsRun:
		return false, ErrStopped
	}
	return r.end.EndsPlay, r.err
}

func (d *Driver) newBatchRun(ctx context.Context, batch Batch) *batchRun {
	setup, playVars := batch.Setup, batch.Setup.Vars(batch.Names, d.Tally.Out())
	playVars.Racing = d.Preview != nil && setup.Pace() != schedule.Together
	r := &batchRun{
		Driver: d, Batch: batch, ctx: ctx, playVars: playVars, jobs: map[schedule.JobID]*job{}, notifiedDoubts: map[hostAtTask]*value.Doubt{},
		program:  newProgram(setup, batch.Plan),
		workers:  newWorkers(d.Runner, min(d.Forks, len(batch.Hosts)), d.HostTimeout),
		banners:  newBanners(d, playVars),
		handlers: handler.NewList(handler.Options{Vars: d.Vars, Play: playVars, Secrets: d.Secrets, PlayKey: batch.Key, Debts: d.Debts}),
		includes: newIncludes(d.Loader, playVars),
		moved:    newMovedTasks(d.Runner, playVars, batch.Plan),
	}
	r.handlers.Add(setup.Play.Handlers)
	scheduled := schedule.Batch{
		Strategy: setup.Strategy, Size: len(batch.Names), Forks: d.Forks, MaxFail: setup.MaxFail, Confirms: d.Step,
		LocksThroughout: batch.Plan.WholePlay, FailedBefore: batch.Refused,
	}
	for _, host := range batch.Hosts {
		scheduled.Hosts = append(scheduled.Hosts, schedule.Host{SkipsGathering: setup.SkipsGathering(host), HasDebts: r.handlers.HasDebts(host.Name)})
	}
	scheduled.PrePhase.Wanted = len(batch.Plan.Hoisted()) > 0
	for _, decision := range r.moved.decisions {
		scheduled.PrePhase.Moved = append(scheduled.PrePhase.Moved, schedule.Moved{Task: r.program.add(decision.Task), Awaited: decision.Awaited})
	}
	scheduled.Root = r.program.addPlay()
	scheduled.Handlers = r.program.addAll(slices.Concat(setup.Play.Handlers...))
	scheduled.Nodes = r.program.takeNewNodes()
	r.state = schedule.New(scheduled)
	return r
}

func (r *batchRun) performAll(commands []schedule.Command) {
	for _, command := range commands {
		if answer := r.perform(command); answer != nil {
			r.performAll(r.state.Apply(answer))
		}
	}
}

func (r *batchRun) awaitJob() {
	j := r.workers.await(r.ctx)
	r.noteInterrupt()
	if j == nil {
		r.state.Apply(schedule.Abandoned{})
		return
	}
	r.performAll(r.state.Apply(schedule.Ended{Job: j.id, Outcome: outcomeOf(j.result)}))
	if j.result.HoldsLock {
		r.Lock.Release()
	}
}

func (r *batchRun) noteInterrupt() {
	if r.ctx.Err() != nil {
		r.state.Apply(schedule.Interrupted{})
	}
}

// abort ends the run with err, unless that is nil, as soon as the running tasks have ended.
func (r *batchRun) abort(err error) {
	if err != nil && r.err == nil {
		r.err = err
		r.state.Apply(schedule.Aborted{})
	}
}
