// Package engine runs playbooks: each play in turn, and each batch of a play through the driver.
package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/driver"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/tally"
	"hoist/runner/internal/run/task"
)

// The exit codes of a run that came to an end.
const (
	ExitFailed      = 2
	ExitUnreachable = 4
	ExitInterrupted = 99
)

// Options are what a run needs.
type Options struct {
	// The engine sets the runner's Lock.
	*task.Runner

	Forks int
	// StartAt is the name, or a pattern of the name, of the first task to run. Step asks before each task.
	StartAt string
	Step    bool
	// HostTimeout bounds the time that one host's tasks take over a play, if it is not zero.
	HostTimeout time.Duration

	NoHoist bool
	// Typed may be nil. It has the answers to vars_prompt that an earlier pass was given, and takes this one's.
	Typed play.Typed
	// Owed lists, by host, the handlers that an earlier run left undone. The engine removes those that it takes up.
	Owed map[string][]event.Debt
}

// Engine runs playbooks one after another. Hosts keep their variables and their failures from one to the next.
type Engine struct {
	options Options
	lock    *projectLock
	tally   *tally.Tally
	driver  *driver.Driver
	// started is set once the task that StartAt names was found.
	started bool
	// stopped is set once failures have ended a playbook early.
	stopped bool
	prompts *play.Prompter
}

// New returns an engine.
func New(o Options) *Engine {
	e := &Engine{options: o, lock: &projectLock{timeout: o.LockTimeout, events: o.Events}, tally: tally.New(), started: o.StartAt == ""}
	o.Lock = e.lock
	e.prompts = play.NewPrompter(o.Vars, o.Secrets, o.Typed)
	e.driver = &driver.Driver{Runner: o.Runner, Tally: e.tally, Forks: max(o.Forks, 1), HostTimeout: o.HostTimeout, Step: o.Step, Debts: o.Owed}
	return e
}

// Started reports whether the task named by StartAt was found.
func (e *Engine) Started() bool { return e.started }

// Failures lists the hosts that failed or were lost, sorted.
func (e *Engine) Failures() []string { return e.tally.Out() }

// Run runs one playbook and returns its exit code. lockPath stands for its project.
// An error is a fault that belongs to no host. There is a recap even so, if any host had begun.
func (e *Engine) Run(ctx context.Context, book *playbook.Playbook, lockPath string) (int, error) {
	e.lock.playbook, e.lock.path = book.File, lockPath
	laterHosts := play.Foresee(e.options.Vars.Inventory, book.Plays[min(1, len(book.Plays)):])
	e.options.Events.Emit(&event.PlaybookStart{Path: book.Path, Plays: len(book.Plays), LaterHosts: laterHosts})
	var err error
	for i := range book.Plays {
		err = e.runPlay(ctx, book.Plays, i)
		if err != nil {
			e.stopped = true
			e.abandon(book.Plays[i+1:])
			break
		}
	}
	if errors.Is(err, driver.ErrStopped) || ctx.Err() != nil {
		err = nil
	}
	if err != nil && e.tally.Empty() {
		return 0, err
	}
	e.options.Events.Emit(e.tally.Recap())
	switch {
	case ctx.Err() != nil:
		return ExitInterrupted, nil
	case len(e.tally.Lost) > 0:
		return ExitUnreachable, err
	case len(e.tally.Failed) > 0:
		return ExitFailed, err
	}
	return 0, err
}

func (e *Engine) runPlay(ctx context.Context, plays []*playbook.Play, index int) error {
	o := &e.options
	answers, err := e.prompts.Ask(ctx, plays[index])
	if err != nil {
		e.abandon(plays[index : index+1])
		return err
	}
	setup, err := play.Prepare(o.Vars, plays[index], answers)
	if err != nil {
		return err
	}
	setup.HidePasswords(o.Secrets, e.tally.Out())
	e.skipToStart(setup)
	if !e.announceDoubt(setup, index) {
		return nil
	}
	if len(setup.Hosts) == 0 {
		e.announce(setup, index, nil)
		o.Events.Emit(&event.NoHostsMatched{})
	}
	key, kept := play.Key(plays, index), &sync.Map{}
	for i, names := range setup.Batches {
		e.announce(setup, index, names)
		endsPlay, err := e.runBatch(ctx, driver.Batch{Setup: setup, Key: key, Kept: kept, Names: names, Hosts: e.hostsInRun(names)})
		if err != nil {
			for _, host := range slices.Concat(setup.Batches[i+1:]...) {
				if e.options.Gate != nil && e.tally.IsOut(host) {
					continue
				}
				e.tally.Unfinished[host] = true
				o.Events.Emit(&event.HostStopped{Host: host, Reason: "its batch was never started"})
			}
		}
		if err != nil || endsPlay {
			return err
		}
	}
	return nil
}

func (e *Engine) runBatch(ctx context.Context, batch driver.Batch) (endsPlay bool, err error) {
	if len(batch.Hosts) == 0 || !e.started {
		return false, nil
	}
	batch, err = e.withoutRefused(ctx, batch)
	if len(batch.Hosts) == 0 || err != nil {
		return false, err
	}
	batch.Plan, err = e.makePlan(batch.Setup, batch.Names, batch.Hosts)
	if err != nil {
		return false, err
	}
	return e.driver.Run(ctx, batch)
}

func (e *Engine) hostsInRun(names []string) []*vars.Host {
	var hosts []*vars.Host
	for _, name := range names {
		if !e.tally.IsOut(name) {
			hosts = append(hosts, e.options.Vars.Host(name))
		}
	}
	return hosts
}

func (e *Engine) skipToStart(setup *play.Setup) {
	if !e.started {
		e.started = setup.StartAt(e.options.StartAt)
	}
}

func (e *Engine) announce(setup *play.Setup, index int, hosts []string) {
	check, plain := value.ParseBool(setup.Play.Context.Setting(playbook.CheckMode))
	e.options.Events.Emit(&event.PlayStart{
		Name: setup.Name, Written: play.WrittenName(setup.Play), Pattern: strings.Join(setup.Patterns, ","), Strategy: setup.Strategy,
		Pos: setup.Play.Pos, Number: index + 1, Hosts: hosts, AllHosts: setup.Hosts, Check: check || !plain && e.options.Check,
		Vars: setup.Play.Vars, ExtraVars: e.options.Vars.Extra, OwnPace: setup.Pace() != schedule.Together,
	})
}

// abandon records the hosts of plays that will not run.
func (e *Engine) abandon(plays []*playbook.Play) {
	for _, p := range plays {
		for _, host := range play.HostsOf(e.options.Vars, p) {
			if !e.tally.Unfinished[host] && !e.tally.IsOut(host) {
				e.options.Events.Emit(&event.HostStopped{Host: host, Reason: "its play was never started"})
			}
			e.tally.Unfinished[host] = true
		}
	}
}
