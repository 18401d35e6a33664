package python

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// startPatience bounds the import of ansible-core.
const startPatience = 2 * time.Minute

// pool holds the helper, and the workers that are between calls.
type pool struct {
	mu sync.Mutex
	// servers has a helper for each set of collection folders, which ansible-core reads only once. There is seldom a second.
	servers map[string]*helper.Server
	// idle workers were set up for view.
	idle    []*pooled
	view    *catalog.View
	changes changes
	closed  bool
}

func (p *pool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.dropIdle()
	for _, server := range p.servers {
		server.Close()
	}
}

func (p *pool) dropIdle() {
	for _, worker := range p.idle {
		worker.End()
	}
	p.idle = nil
}

// take returns an idle worker that knows the view and is current, or else one whose process is yet to be forked.
func (p *pool) take(view *catalog.View) *pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.view != view {
		p.view = view
		p.dropIdle()
	}
	for len(p.idle) > 0 {
		worker := p.idle[len(p.idle)-1]
		p.idle = p.idle[:len(p.idle)-1]
		if worker.isCurrent(p.changes) {
			return worker
		}
		worker.Retire()
	}
	return &pooled{born: p.changes}
}

func (p *pool) give(worker *pooled, view *catalog.View) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if worker.Alive() && view == p.view && !p.closed {
		p.idle = append(p.idle, worker)
	} else {
		worker.End()
	}
}

// fork starts the helper too, if it has not been started or has died.
func (p *pool) fork(ctx context.Context, python string, environment *value.Map) (*helper.Worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errors.New("the run has ended")
	}
	key := value.Repr(environment)
	if server := p.servers[key]; server != nil {
		if worker, err := server.Fork(); err == nil {
			return worker, nil
		}
		server.Close()
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	server, err := helper.Start(ctx, python, environment)
	if err != nil {
		return nil, err
	}
	if p.servers == nil {
		p.servers = map[string]*helper.Server{}
	}
	p.servers[key] = server
	return server.Fork()
}

// subject is the plugin that a call is about.
type subject struct {
	kind       catalog.Kind
	name, path string
}

func (s subject) String() string {
	return fmt.Sprintf("the %s plugin '%s' (%s)", s.kind, s.name, s.path)
}

// blame adds the plugin's path to an error, with the line if Python gave one.
func (s subject) blame(err error) error {
	if err == nil {
		return nil
	}
	place := s.path
	if raised, ok := errors.AsType[*helper.Exception](err); ok && strings.HasPrefix(raised.Place, s.path+":") {
		place = raised.Place
	} else if ok && raised.Place != "" {
		place += ", in " + raised.Place
	}
	plugin := fmt.Sprintf(" (in the %s plugin %s)", s.kind, place)
	if stuck, ok := errors.AsType[*action.StuckError](err); ok {
		return diag.Errorf(diag.Pos{}, "%w", &action.StuckError{Cause: stuck.Cause, Where: stuck.Where + plugin})
	}
	return diag.Errorf(diag.Pos{}, "%w%s", err, plugin)
}

// newWorker returns a worker that knows the view's folders.
func (r *Runtime) newWorker(ctx context.Context, about subject, view *catalog.View) (*helper.Worker, error) {
	core, err := r.Catalog.Core(about.String())
	if err != nil {
		return nil, err
	}
	paths := slices.DeleteFunc(slices.Concat(view.CollectionDirs, r.config.CollectionsPaths), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
	environment := value.NewMap("ANSIBLE_COLLECTIONS_PATH", strings.Join(append(paths, os.DevNull), string(filepath.ListSeparator)))
	if r.config.File != "" {
		environment.Set("ANSIBLE_CONFIG", r.config.File)
	}
	worker, err := r.workers.fork(ctx, core.Python, environment)
	if err != nil {
		return nil, about.blame(err)
	}
	folders, passwords := value.NewMap(), value.NewList()
	for kind, dirs := range view.Folders {
		folders.Set(string(kind), value.Strings(dirs))
	}
	if r.Keyring != nil {
		for _, secret := range r.Keyring.Secrets {
			passwords.Items = append(passwords.Items, value.NewList(secret.ID, value.Bytes(secret.Password)))
		}
	}
	begin := r.newCall("session.begin", "folders", folders, "passwords", passwords, "verbosity", r.Verbosity, "check", r.Check)
	begin.Patience = startPatience
	sendOutput(&begin, event.Discard)
	if _, err := worker.Run(ctx, begin); err != nil {
		worker.End()
		return nil, about.blame(err)
	}
	return worker, nil
}

func (r *Runtime) newCall(operation string, args ...any) helper.Call {
	call := helper.Call{
		Operation: operation, Args: value.NewMap(args...), Patience: time.Duration(r.config.PluginTimeout) * time.Second,
		IsUndefined: template.IsUndefined, Decrypted: r.Loader.NoteDecrypted,
	}
	sendOutput(&call, r.Events)
	return call
}

// sendOutput has what a plugin prints, and warns of, go to a sink.
func sendOutput(call *helper.Call, to event.Sink) {
	call.Print = func(text string, stderr bool) { to.Emit(&event.Message{Text: text, Stderr: stderr}) }
	call.Warn = func(text string, deprecation bool) { to.Emit(&event.Warning{Text: text, Deprecation: deprecation}) }
}

// call makes a call in whichever worker is free.
func (r *Runtime) call(ctx context.Context, about subject, call helper.Call) (result any, err error) {
	view := r.Catalog.View()
	worker := r.workers.take(view)
	worker.noteUse(about.kind)
	if worker.Worker == nil {
		worker.Worker, err = r.newWorker(ctx, about, view)
		if err != nil {
			return nil, err
		}
	}
	call.Origin = diag.Pos{File: about.path}
	call.Seal = func(ciphertext string) (any, error) {
		return r.Loader.Load("!vault "+value.JSON(ciphertext, value.JSONOptions{}), about.path)
	}
	result, err = worker.Run(ctx, call)
	r.workers.give(worker, view)
	return result, about.blame(err)
}
