package task

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
)

// worker runs one job. It reads the run's state, and changes none of it.
type worker struct {
	*Runner
	play *vars.Play
	// kept holds what actions keep for the whole play.
	kept *sync.Map
	host *vars.Host
	job  Job
	// locked is set once the worker holds the project's lock, which it keeps for all items of a loop.
	locked bool
	asked  map[string]bool
	// running ends with the job. It is nil for work that the scheduler does itself.
	running context.Context //nolint:containedctx // a worker lives no longer than its job
}

func (w *worker) again(key string) bool {
	if w.asked == nil {
		w.asked = map[string]bool{}
	}
	before := w.asked[key]
	w.asked[key] = true
	return before
}

// run never panics: a fault of hoist's own fails the one task.
func (w *worker) run(ctx context.Context) (r *Result) {
	w.running = ctx
	defer func() {
		if fault := recover(); fault != nil {
			r = &Result{NoLog: w.job.Announced.NoLog, Fatal: w.plainlyFatal(), Data: value.NewMap("exception", string(debug.Stack()))}
			r.FailWith(diag.Errorf(w.job.Task.Pos, "a fault in hoist stopped the task: %v", fault))
		}
		if w.locked && ctx.Err() != nil { // the scheduler may have given up on the result
			w.Lock.Release()
		} else {
			r.HoldsLock = w.locked
		}
	}()
	scope, err := w.scope(w.host)
	switch {
	case err != nil:
		r = &Result{NoLog: w.job.Announced.NoLog, Fatal: w.plainlyFatal()}
		r.FailWith(err)
	case w.job.Task.Loop != nil:
		r = w.runLoop(ctx, scope)
	default:
		r = w.newPass(ctx, scope).run()
	}
	if err == nil && r.WentWrong() && !r.NoLog && ctx.Err() == nil {
		r.OwnTask = w.ownTask(scope)
	}
	if cause := context.Cause(ctx); cause != nil && r.WentWrong() {
		if !errors.Is(cause, ErrHostTimeout) {
			cause, r.cutOff = errors.New("the run was interrupted"), true
		}
		r.Data.Delete("unreachable")
		r.FailWith(cause)
		r.Fatal = r.Fatal || r.Ignored && w.plainlyFatal()
		r.Ignored, r.Terminal, r.Looped = false, true, false
	}
	return r
}

// plainlyFatal reads any_errors_fatal for a failure that leaves nothing to render it with. A template counts as true.
func (w *worker) plainlyFatal() bool {
	written := w.job.Task.Setting(playbook.AnyErrorsFatal)
	if written == nil {
		return w.Vars.Config.AnyErrorsFatal
	}
	fatal, plain := value.ParseBool(written)
	return fatal || !plain
}

// scope returns a host's variables at the job's task.
func (w *worker) scope(host *vars.Host) (*vars.Scope, error) {
	scope, err := w.play.TaskScope(host, w.job.Task)
	if err != nil {
		return nil, err
	}
	return scope.WithFallback(func(name string) (any, bool) { return w.connectionDefault(scope, name) }), nil
}

// pass is one run through a task: the whole of it, or one item of its loop.
type pass struct {
	*worker
	Keywords
	ctx     context.Context //nolint:containedctx // a pass lives no longer than its job
	scope   *vars.Scope
	templar *template.Templar
	// item holds the loop's variables.
	item       *value.Map
	delegation delegation
	result     *Result
}

func (w *worker) newPass(ctx context.Context, scope *vars.Scope) *pass {
	p := &pass{worker: w, ctx: ctx, scope: scope, templar: w.templarOf(scope), result: &Result{}}
	p.Keywords = Keywords{task: w.job.Task, source: func() (renderer, error) { return p.templar, nil }}
	return p
}

func (w *worker) templarOf(scope *vars.Scope) *template.Templar {
	return scope.Templar().WithCollections(w.job.Task.Collections).Until(w.running)
}

func (p *pass) run() *Result {
	if err := p.takeDelegate(); err != nil {
		return p.conclude(err)
	}
	failing, err := FirstFalse(p.templar, p.task.When)
	if err == nil && failing != nil {
		return p.skip(failing)
	}
	if err == nil {
		// What the condition read has no bearing on whether the arguments hold a host's words.
		p.templar = p.templarOf(p.scope)
		err = p.execute()
	}
	return p.conclude(err)
}

func (p *pass) skip(failing *playbook.Condition) *Result {
	test := failing.Test
	if text, ok := value.Text(test); ok {
		test = text
	}
	r := p.result
	r.Status, r.trusted, r.NoLog, r.Delegate = event.Skipped, true, p.NoLog(p.Vars.Config.NoLog), ""
	r.Data = value.NewMap("changed", false, "skipped", true, "skip_reason", "Conditional result was False", "false_condition", test)
	return r
}

// conclude adds what the keywords say of a result, and err if there is one.
func (p *pass) conclude(err error) *Result {
	r := p.result
	if err != nil {
		r.FailWith(diag.At(p.task.Pos, err))
	}
	p.err = nil
	r.NoLog = r.NoLog || p.NoLog(p.Vars.Config.NoLog)
	if r.Data.At("failed") == true && !r.Data.Has("exception") && !p.templar.Classic() {
		r.Data.Set("exception", noTraceback)
	}
	switch r.Status {
	case event.Failed:
		r.Ignored = p.Flag(playbook.IgnoreErrors, false) && !r.LockFailed
	case event.Unreachable:
		r.Ignored = p.Flag(playbook.IgnoreUnreachable, false)
	}
	r.Fatal = r.Stops() && p.Flag(playbook.AnyErrorsFatal, p.Vars.Config.AnyErrorsFatal)
	if p.err != nil && r.Status == event.OK {
		r.FailWith(p.err)
	}
	return r
}

// execute runs a task whose condition holds.
func (p *pass) execute() error {
	if err := context.Cause(p.ctx); err != nil {
		return err
	}
	if p.task.Includes() {
		return p.requestInclude()
	}
	if !p.task.Module.Spec.Has(modspec.NoConnection) {
		p.Events.Emit(&event.Acting{})
	}
	call, err := p.prepareCall()
	if err != nil {
		return err
	}
	if err := p.lockIfSetup(call); err != nil {
		return err
	}
	return p.repeat(call)
}

func (p *pass) requestInclude() error {
	args, err := p.arguments(p.task.Module)
	if err != nil {
		return err
	}
	key := "file"
	if p.task.Kind == playbook.IncludesRole {
		key = "name"
	}
	if !value.Truthy(args.At(key)) {
		return fmt.Errorf("%s was given no %s", p.task.ActionName(), key)
	}
	r := p.result
	options := args.Clone()
	r.Style, r.Data = event.Silent, value.NewMap("changed", false, "include_args", options)
	if file, ok := options.Delete("file"); ok {
		r.Data.Set("include", file)
	}
	r.Includes = []Include{{Target: playbook.Target{Args: args, Vars: p.item}}}
	return nil
}
