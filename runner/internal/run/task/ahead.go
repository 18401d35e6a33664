package task

import (
	"context"
	"iter"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/ahead"
)

// Coming is what lies before a host, as far as is known when its job starts. Any goroutine may read it.
type Coming struct {
	// Nodes are those after the job's task, if nothing fails. There are none where the host's way is not known.
	Nodes iter.Seq[playbook.Node]
	// Notified says that handlers will run at the next flush.
	Notified bool
	// LockStep says that no host starts a later task before all have ended this one.
	LockStep bool
}

// loopPlace is how far a job has come in its loop.
type loopPlace struct {
	loop *preparedLoop
	// setSoFar is what the items before the present one have set.
	setSoFar *value.Map
	present  int
}

// MayBeProbed reports whether a task's job has a use for its Coming.
func (r *Runner) MayBeProbed(task *playbook.Task) bool {
	return r.Ahead != nil && task.Module.Foreign == nil && task.Module.Spec.Has(modspec.Probed)
}

// noteRole lets guesses pass over a role that the host will not enter again.
func (j *runningJob) noteRole() {
	if j.runner.Ahead != nil && j.Task.Role != nil {
		j.runner.Ahead.Host(j.Host.Name).Enter(j.Task.Role.Identity)
	}
}

// openAhead is openSession behind the answers that were read ahead.
func (s *sender) openAhead() (conn.Session, error) {
	session, err := s.openSession()
	if err != nil {
		return nil, err
	}
	if it := s.item; s.ahead == nil {
		s.ahead = it.runner.Ahead.Host(it.job.Host.Name).Through(session, it.job.reach(), it.prepareGuess)
	}
	return s.ahead, nil
}

// land waits for the probes that went with the request, if any did.
func (s *sender) land() {
	if s.ahead != nil {
		s.ahead.Land(s.item.job.ctx)
	}
}

// actsOnController is true for work that no session would see.
func (p *prepared) actsOnController() bool {
	if p.foreign != nil {
		return p.foreign.HasAction()
	}
	return p.spec.Has(modspec.ChangesController|modspec.NoConnection) && !p.spec.Has(modspec.OnlyVariables)
}

// reach is where a change may bear on the job's host. In lock step a play can count on what any host's earlier task did.
func (j *runningJob) reach() wire.Reach {
	if j.Coming.LockStep {
		return wire.Anywhere
	}
	return wire.OnTheHost
}

// prepareGuess takes what a guess needs of the item, which goes on meanwhile.
func (it *item) prepareGuess() ahead.Guess {
	job, runner, scope := it.job.Job, it.runner.Guesser, it.scope
	place := it.job.loopPlace
	place.setSoFar = place.setSoFar.Clone()
	return func(ctx context.Context, plan *ahead.Plan) {
		g := &guess{ctx: ctx, runner: runner, job: job, plan: plan, vars: scope.Guess(runner.Templates), roles: map[string]bool{}}
		g.after(place)
	}
}
