// Package engine runs plays: one scheduler, a cursor for each host, and workers that each run one task.
//
// The scheduler is the goroutine that calls Run, and it owns all run state. A worker is given a task and a host,
// does the templating and the I/O, and hands back a result whose effects the scheduler then applies.
package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	runtask "hoist/runner/internal/run/task"
)

// The exit codes of a run that came to an end.
const (
	ExitFailed      = 2
	ExitUnreachable = 4
	ExitInterrupted = 99
)

// Options are what a run needs.
type Options struct {
	Vars     *vars.Manager
	Loader   *playbook.Loader
	Sessions runtask.Sessions
	Events   event.Sink
	Secrets  *secret.Set

	Forks, Verbosity int
	Check, Diff      bool
	// Stream asks for commands' lines as they come.
	Stream bool
	// Connection is that of the command line or the configuration. Login is the rest of what the command line says of it.
	Connection string
	Login      conn.Options
	// StartAt is the name, or a pattern of the name, of the first task to run. Step asks before each task.
	StartAt string
	Step    bool
	// HostTimeout bounds the time that one host's tasks take over a play, if it is not zero.
	HostTimeout time.Duration

	// RunName names the run, once its first playbook has started.
	RunName func() string

	NoHoist     bool
	LockTimeout time.Duration
	// Owed lists, by host, the handlers that an earlier run left undone. The engine removes those that it takes up.
	Owed map[string][]event.Debt
}

// Engine runs playbooks one after another. What hosts have learnt or suffered carries over.
type Engine struct {
	Options
	lock  *projectLock
	tasks *runtask.Runner
	// failed and unreachable hosts take no part in later plays. unfinished ones were stopped, or never started.
	failed, unreachable, unfinished map[string]bool
	stats                           map[string]*event.HostStats
	custom                          *value.Map
	announced                       int
	started                         bool
	began                           time.Time
}

// New returns an engine.
func New(options Options) *Engine {
	options.Forks = max(options.Forks, 1)
	lock := newProjectLock(options)
	tasks := &runtask.Runner{
		Vars: options.Vars, Loader: options.Loader, Sessions: options.Sessions, Events: options.Events, Secrets: options.Secrets,
		Check: options.Check, Diff: options.Diff, Stream: options.Stream, Verbosity: options.Verbosity,
		Connection: options.Connection, Login: options.Login, RunName: options.RunName, Lock: lock, LockTimeout: options.LockTimeout,
	}
	return &Engine{
		Options: options, lock: lock, tasks: tasks, began: time.Now(), started: options.StartAt == "",
		failed: map[string]bool{}, unreachable: map[string]bool{}, unfinished: map[string]bool{},
		stats: map[string]*event.HostStats{}, custom: value.NewMap(),
	}
}

// errStopped ends a playbook after failures that leave nothing to go on with.
var errStopped = errors.New("the run was stopped by failures")

// Run runs one playbook and returns its exit code. lockPath stands for its project. An error is a fault that belongs to no host; there is a recap even so,
// if any host had begun.
func (e *Engine) Run(ctx context.Context, book *playbook.Playbook, lockPath string) (int, error) {
	e.lock.playbook, e.lock.path = book.File, lockPath
	e.Events.Emit(&event.PlaybookStart{Path: book.Path, Plays: len(book.Plays), LaterHosts: e.laterHosts(book.Plays)})
	var err error
	for i, play := range book.Plays {
		if err = e.runPlay(ctx, play, placeOf(book.Plays, i)); err != nil {
			e.abandon(book.Plays[i+1:])
			break
		}
	}
	if errors.Is(err, errStopped) || ctx.Err() != nil {
		err = nil
	}
	if err != nil && len(e.stats) == 0 {
		return 0, err
	}
	e.Events.Emit(e.recap())
	switch {
	case ctx.Err() != nil:
		return ExitInterrupted, nil
	case len(e.unreachable) > 0:
		return ExitUnreachable, err
	case len(e.failed) > 0:
		return ExitFailed, err
	}
	return 0, err
}

// Started reports whether the task named by StartAt was found.
func (e *Engine) Started() bool { return e.started }

// Failures lists the hosts that failed or were lost, sorted.
func (e *Engine) Failures() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(e.failed)), maps.Keys(e.unreachable))
	slices.Sort(names)
	return slices.Compact(names)
}

// laterHosts foresees the hosts of all plays but the first. It renders no pattern, since a template may hold a lookup.
func (e *Engine) laterHosts(plays []*playbook.Play) []string {
	hosts := map[string]bool{}
	for _, play := range plays[min(1, len(plays)):] {
		var patterns []string
		for _, pattern := range value.Listify(play.Hosts) {
			patterns = append(patterns, value.Str(pattern))
		}
		if slices.ContainsFunc(patterns, value.HasMarkers) {
			continue
		}
		for _, host := range e.Vars.Inventory.Foresee(patterns...) {
			hosts[host.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(hosts))
}

// abandon records the hosts of plays that will not run.
func (e *Engine) abandon(plays []*playbook.Play) {
	for _, play := range plays {
		// Its other keywords may hold lookups, which have no reason to run.
		bare := &playbook.Play{Dir: play.Dir, Hosts: play.Hosts, Vars: play.Vars, VarsFiles: play.VarsFiles, Context: play.Context, Additions: play.Additions}
		if setup, err := e.prepare(bare, nil); err == nil {
			for _, host := range setup.hosts {
				if !e.unfinished[host] && !e.failed[host] && !e.unreachable[host] {
					e.Events.Emit(&event.HostStopped{Host: host, Reason: "its play was never started"})
				}
				e.unfinished[host] = true
			}
		}
	}
}
