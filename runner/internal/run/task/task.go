// Package task runs one task for one host. It does the templating and the I/O, changes none of the run's state,
// and hands back a Result whose effects are for the caller to apply.
//
// A task, or each item of its loop, takes three steps. prepare renders it into plain data: the request, and how often to try.
// send runs its action, and is the only step that reaches a host. finish makes the Result of the typed reply, and says whether to send again.
package task

import (
	"cmp"
	"context"
	"errors"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/preview"
	"sync"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/ahead"
	"hoist/runner/internal/run/reviewed"
)

// ErrHostTimeout is the cause with which a job's context ends when its host has used up its time. Any other cause is an interrupt.
var ErrHostTimeout = errors.New("the host's play ran past --host-timeout")

// Sessions reaches hosts.
type Sessions interface {
	Session(host string, keywords conn.Keywords, vars conn.Variables) (conn.Session, error)
}

// Lock is the project's lock. It counts its holders, and the last of them lets it go.
type Lock interface {
	Acquire(ctx context.Context) error
	Release()
}

// Runner holds what all the tasks of a run share. Any number of goroutines may use it at once.
type Runner struct {
	Vars     *vars.Manager
	Loader   *playbook.Loader
	Sessions Sessions
	Events   event.Sink
	Secrets  *secret.Set

	// Preview is nil for a real run.
	Preview     *preview.Preview
	Check, Diff bool
	// Stream asks for commands' lines as they come.
	Stream    bool
	Verbosity int
	// Connection is that of the command line or the configuration. Login is the rest of what the command line says of it.
	Connection string
	Login      conn.Options
	// RunName names the run, once its first playbook has started.
	RunName func() string

	// Recorder keeps what a preview foresees, and Gate lets only what was reviewed be really run. Either may be nil.
	Recorder *reviewed.Recorder
	Gate     *reviewed.Gate

	// Both are nil unless the run reads ahead.
	Ahead   *ahead.Reader
	Guesser *Guesser

	Lock        Lock
	LockTimeout time.Duration
}

// Job is one task for one host.
type Job struct {
	Play *vars.Play
	// Kept holds what actions keep for the whole play, across its batches.
	Kept      *sync.Map
	Host      *vars.Host
	Task      *playbook.Task
	Announced *event.Task
	// Once says that the task runs for a group of hosts, and so takes the project's lock if it changes the controller.
	Once bool
	// Coming is set where Runner.MayBeProbed says so.
	Coming Coming
	// PastRescue says that no rescue can get the result as ansible_failed_result.
	PastRescue bool

	// Order and Doubt serve a preview. Doubt is set for a handler that may not have been notified.
	Order preview.Order
	Doubt *value.Doubt
}

// Run runs a job to its end. It never panics: a fault of hoist's own fails the one task.
func (r *Runner) Run(ctx context.Context, job Job) *Result {
	running := &runningJob{Job: job, runner: r, ctx: ctx}
	if cause := running.refusal(); cause != nil {
		return running.refuse(&Result{}, cause)
	}
	result := running.run()
	result.UnknownInclude = running.unknownInclude
	if cause := running.refusal(); cause != nil {
		return running.refuse(result, cause)
	}
	return result
}

// ResetConnection closes the connection that a job's task would use. The job needs no Kept and no Announced.
func (r *Runner) ResetConnection(ctx context.Context, job Job) error {
	running := &runningJob{Job: job, runner: r, ctx: ctx}
	scope, err := running.scope(job.Host)
	if err != nil {
		return err
	}
	it := running.newItem(scope)
	session, err := it.session(cmp.Or(it.keywords().text(playbook.DelegateTo), job.Host.Name))
	if err != nil {
		return err
	}
	session.Reset()
	return nil
}
