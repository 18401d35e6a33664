// Package launch puts a run together: from an open project and what the caller asks for, to a loader and an engine.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hoist/runner/internal/run/preview"
	"slices"
	"time"

	"hoist/roles"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	_ "hoist/runner/internal/run/action/all" // registers the native modules
	"hoist/runner/internal/run/engine"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/python"
	"hoist/runner/internal/run/reviewed"
	"hoist/runner/internal/run/task"
)

// Request says what to run, and how. A zero field leaves the setting to the configuration.
type Request struct {
	Project *project.Project
	Python  *python.Runtime
	// Playbooks are run in turn. Without any, Play is run, as if it stood in a playbook in Dir.
	Playbooks []string
	Play      *value.Map
	Dir       string

	Login                      conn.Options
	Tags, SkipTags             []string
	Forks, Verbosity           int
	Check, Diff, ForceHandlers bool
	Stream, Step, NoHoist      bool
	StartAt, LockFile          string
	HostTimeout, LockTimeout   time.Duration
	// Owed lists, by host, the handlers that an earlier run left undone.
	Owed map[string][]event.Debt
	// Preview has the run change nothing, and foresee what it would do.
	Preview bool
	// Recorder keeps what a preview foresees. Expected holds a real run to a saved one. Either may be nil.
	Recorder *reviewed.Recorder
	Expected *reviewed.Expectation

	runName func() string
	gate    *reviewed.Gate
	typed   play.Typed
}

// Launch is a run that is ready to start. It connects to nothing until [Recorded.Run] starts it.
type Launch struct {
	Request
	Vars   *vars.Manager
	Loader *playbook.Loader
	Engine *engine.Engine
	pool   *conn.Pool
	runner *task.Runner
}

// New prepares a run. Close ends it.
func New(r Request) *Launch {
	p, settings := r.Project, r.Project.Config
	r.Forks, r.Diff = cmp.Or(r.Forks, settings.Forks), r.Diff || settings.DiffAlways
	r.Tags, r.SkipTags = slices.Concat(settings.TagsRun, r.Tags), slices.Concat(settings.TagsSkip, r.SkipTags)
	r.Login.Connection = cmp.Or(r.Login.Connection, settings.Transport)
	r.Login.Events, r.Login.Secret = p.Events, p.Secrets.AddPassword
	r.Login.Changed = r.Python.NoteChange
	l := &Launch{Request: r, pool: conn.NewPool(settings, r.Login)}
	l.Vars = &vars.Manager{
		Config: settings, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: p.Events,
		Extra: p.ExtraVars, Run: runVariables(&r), HostTimeout: r.HostTimeout, Connections: conn.Names(),
	}
	if p.FactCache != nil {
		l.Vars.Cache = p.FactCache
	}
	l.Loader = &playbook.Loader{
		Files: p.Loader, Config: settings, Events: p.Events, Tags: playbook.Selection{Only: r.Tags, Skip: r.SkipTags},
		ForceHandlers: r.ForceHandlers || settings.ForceHandlers, Renderer: l.Vars.Renderer, ShippedRoles: shippedRoles,
		Modules: r.Python,
	}
	var foresight *preview.Preview
	if r.Preview {
		foresight = l.beginPreview()
	}
	l.runner = &task.Runner{
		Vars: l.Vars, Loader: l.Loader, Sessions: l.pool, Events: p.Events, Secrets: p.Secrets,
		Preview: foresight, Verbosity: r.Verbosity, Check: r.Check, Diff: r.Diff, Stream: r.Stream,
		Connection: r.Login.Connection, Login: r.Login, RunName: r.runName, LockTimeout: r.LockTimeout,
		Recorder: r.Recorder, Gate: r.gate,
	}
	if settings.ReadAhead && !r.Preview && !r.Step {
		l.runner.ReadAhead(l.pool)
	}
	l.Engine = engine.New(engine.Options{
		Runner: l.runner,
		Forks:  r.Forks, StartAt: r.StartAt, Step: r.Step, HostTimeout: r.HostTimeout, NoHoist: r.NoHoist, Owed: r.Owed, Typed: r.typed,
	})
	return l
}

func shippedRoles(name string) (string, error) {
	if !slices.Contains(roles.Names(), name) {
		return "", nil
	}
	return roles.Dir()
}

// Close ends the run's connections.
func (l *Launch) Close() { l.pool.Close() }

// Each loads the playbooks one at a time, since one may write what the next needs, and stops at visit's first error.
// It makes sure first that they all exist.
func (l *Launch) Each(visit func(book *playbook.Playbook) error) error {
	if len(l.Playbooks) == 0 {
		lone, err := l.loadLonePlay()
		if err != nil {
			return err
		}
		return visit(&playbook.Playbook{Plays: []*playbook.Play{lone}, File: lone.Dir})
	}
	for _, name := range l.Playbooks {
		if _, err := l.Loader.FindPlaybook(".", name, diag.Pos{}); err != nil {
			return err
		}
	}
	for _, name := range l.Playbooks {
		book, err := l.Loader.Load(name)
		if err == nil {
			err = visit(book)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var errFailures = errors.New("hosts failed")

// run runs everything that was asked for, and returns the exit code. An error is a fault that ended the run.
func (l *Launch) run(ctx context.Context) (int, error) {
	l.noteLaterPlaybooks()
	code := 0
	err := l.Each(func(book *playbook.Playbook) (err error) {
		if err := l.refuseUnknownPlugins(book); err != nil {
			return err
		}
		for _, p := range book.Plays {
			l.Project.NotePasswordsBeside(p.Dir)
			l.noteVaults(p)
		}
		code, err = l.Engine.Run(ctx, book, cmp.Or(l.LockFile, lock.ProjectDir(book.File)))
		if err != nil || code == 0 {
			return err
		}
		l.writeRetryFile(book)
		if ctx.Err() == nil && l.Engine.OnlyRefused() {
			return nil
		}
		return errFailures
	})
	switch {
	case errors.Is(err, errFailures):
		return code, nil
	case err == nil && !l.Engine.Started():
		l.Project.Events.Emit(&event.Error{Err: fmt.Errorf(`No matching task "%s" found. --start-at-task sees into imports, but not into includes`, l.StartAt)})
	}
	return code, err
}
