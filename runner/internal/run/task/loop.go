package task

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/action"
)

// looping is a loop under way.
type looping struct {
	*worker
	items []any
	// trusted is set if no item came from a host or a lookup.
	trusted            bool
	name, indexName    string
	pause              time.Duration
	extended, allItems bool
	// fingerprint stands for all the items, where ansible_loop shows them to an included file.
	fingerprint [sha256.Size]byte
	// carried holds what earlier items set, which later ones see.
	carried *value.Map
}

func (w *worker) runLoop(ctx context.Context, scope *vars.Scope) *Result {
	whole := w.newPass(ctx, scope)
	l, err := whole.prepareLoop()
	if template.IsUndefined(err) {
		// A condition may be there to guard the list.
		if failing, fault := FirstFalse(whole.templar, whole.task.When); failing != nil && fault == nil {
			return whole.skip(failing)
		}
	}
	if err != nil {
		return whole.conclude(err)
	}
	if len(l.items) == 0 {
		whole.result.Status, whole.result.trusted = event.Skipped, true
		whole.result.Data = value.NewMap("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		return whole.conclude(nil)
	}
	var results []*Result
	for i := range l.items {
		if i > 0 && l.pause > 0 {
			_ = action.Sleep(ctx, l.pause) // an interrupt fails the item
		}
		r, last := l.runItem(ctx, scope, i)
		if results = append(results, r); last || ctx.Err() != nil && r.Stops() {
			break
		}
	}
	return summary(results)
}

func (p *pass) prepareLoop() (*looping, error) {
	loop := p.task.Loop
	l := &looping{worker: p.worker, name: "item", allItems: true, carried: value.NewMap()}
	var err error
	if l.items, err = p.loopItems(loop); err != nil {
		return nil, diag.At(loop.Pos, err)
	}
	l.trusted = !p.templar.Tainted()
	if v, ok := p.render("loop_var", loop.Var, loop.Pos); ok && v != nil {
		l.name = value.Str(v)
		p.fault(diag.At(loop.Pos, playbook.CheckName(l.name)))
	}
	if v, ok := p.render("index_var", loop.IndexVar, loop.Pos); ok && v != nil {
		l.indexName = value.Str(v)
		p.fault(diag.At(loop.Pos, playbook.CheckName(l.indexName)))
	}
	if v, ok := p.render("extended", loop.Extended, loop.Pos); ok && v != nil {
		l.extended = p.asFlag("extended", v, loop.Pos)
	}
	if v, ok := p.render("extended_allitems", loop.AllItems, loop.Pos); ok && v != nil {
		l.allItems = p.asFlag("extended_allitems", v, loop.Pos)
	}
	if l.extended && p.task.Includes() {
		l.fingerprint = sha256.Sum256([]byte(value.Repr(value.NewList(l.items...))))
	}
	l.pause = seconds(p.amount("pause", loop.Pause, 0))
	if _, taken := p.scope.Defined(l.name); taken && len(l.items) > 0 {
		p.Events.Emit(&event.Warning{Pos: loop.Pos, Text: "The loop variable '" + l.name + "' is already in use. Set loop_var under loop_control."})
	}
	return l, p.err
}

func seconds(amount float64) time.Duration { return time.Duration(amount * float64(time.Second)) }

func (p *pass) loopItems(loop *playbook.Loop) ([]any, error) {
	if loop.Lookup != "" {
		return p.templar.ForAction(value.Str(p.task.Action)).Lookup(loop.Lookup, loop.Items, loop.Pos)
	}
	return p.templar.List(loop.Items, loop.Pos)
}

// variables returns the loop's variables for one item, plain and as the scope holds them.
func (l *looping) variables(i int) (plain, marked *value.Map) {
	plain = value.NewMap(l.name, l.items[i], "ansible_loop_var", l.name)
	if l.indexName != "" {
		plain.Update(value.NewMap(l.indexName, i, "ansible_index_var", l.indexName))
	}
	if l.extended {
		plain.Set("ansible_loop", l.progress(i))
	}
	marked = plain.Clone()
	marked.Set(l.name, markedUnless(l.trusted, l.items[i]))
	if l.extended {
		marked.Set("ansible_loop", markedUnless(l.trusted, plain.At("ansible_loop")))
	}
	return plain, marked
}

func (l *looping) progress(i int) *value.Map {
	count := len(l.items)
	progress := value.NewMap(
		"index", i+1, "index0", i, "first", i == 0, "last", i == count-1, "length", count, "revindex", count-i, "revindex0", count-i-1,
	)
	if l.allItems {
		progress.Set("allitems", value.NewList(l.items...))
	}
	if i < count-1 {
		progress.Set("nextitem", l.items[i+1])
	}
	if i > 0 {
		progress.Set("previtem", l.items[i-1])
	}
	return progress
}

// runItem runs one item and tells of it. last says that break_when ends the loop.
func (l *looping) runItem(ctx context.Context, scope *vars.Scope, i int) (r *Result, last bool) {
	plain, marked := l.variables(i)
	p := l.newPass(ctx, scope.Under(l.carried).With(marked))
	p.item = marked
	r = p.run()
	r.cutOff = r.Stops() && ctx.Err() != nil && !errors.Is(context.Cause(ctx), ErrHostTimeout)
	l.carried.Update(p.learnt())
	r.Data.Update(plain)
	r.trusted = r.trusted && l.trusted
	label := l.items[i]
	if loop := p.task.Loop; loop.Label != nil || loop.BreakWhen != nil {
		after := l.templarOf(scope.Under(l.carried).With(marked))
		var err error
		if loop.Label != nil {
			if label, err = after.Resolve(loop.Label); err != nil {
				label, err = l.items[i], fmt.Errorf("Failed to template loop_control.label: %w", err)
			}
		}
		if loop.BreakWhen != nil && err == nil {
			var failing *playbook.Condition
			failing, err = FirstFalse(after, loop.BreakWhen)
			last = failing == nil
		}
		if err != nil {
			p.conclude(err)
		}
	}
	l.tell(r, label, i)
	return r, last
}

func (l *looping) tell(r *Result, label any, i int) {
	if r.NoLog {
		label = "(censored due to no_log)"
	}
	for at := range r.Includes {
		if r.Includes[at].Label = label; l.extended {
			r.Includes[at].Position = fmt.Sprint(i, l.fingerprint)
		}
	}
	shown := r.Event(l.host.Name, l.job.Announced)
	shown.IsItem, shown.Label, shown.Once = true, label, l.job.Once
	l.Events.Emit(shown)
}

// summary is the result of a whole loop.
func summary(items []*Result) *Result {
	whole := &Result{Status: event.Skipped, Looped: true, trusted: true, Ignored: true, Style: items[0].Style}
	list := value.NewList()
	var failed, lost bool
	for _, r := range items {
		list.Items = append(list.Items, r.Data)
		whole.Changed, whole.NoLog, whole.trusted = whole.Changed || r.Changed, whole.NoLog || r.NoLog, whole.trusted && r.trusted
		whole.Ignored, whole.Fatal = whole.Ignored && !r.Stops(), whole.Fatal || r.Fatal
		failed, lost = failed || r.Status == event.Failed, lost || r.Status == event.Unreachable
		whole.declined = whole.declined || r.declined
		if r.LockFailed {
			whole.LockFailed, whole.Err = true, r.Err
		}
		if r.Status != event.Skipped {
			whole.Status, whole.Args = event.OK, r.Args
		}
		if r.Status == event.OK {
			whole.Effects, whole.Includes = append(whole.Effects, r.Effects...), append(whole.Includes, r.Includes...)
			whole.Notify = append(whole.Notify, r.Notify...)
		}
	}
	whole.Data = value.NewMap("results", list, "skipped", whole.Status == event.Skipped, "changed", whole.Changed, "msg", "All items completed")
	if lost {
		whole.Status = event.Unreachable
		whole.Data.Set("unreachable", true)
	}
	if failed {
		whole.Status = event.Failed
		whole.Data.Update(value.NewMap("failed", true, "msg", "One or more items failed"))
	}
	// What stopped the host is the loop's outcome, and a failure that was ignored did not.
	if lost && !whole.Ignored && !slices.ContainsFunc(items, func(r *Result) bool { return r.Status == event.Failed && !r.Ignored }) {
		whole.Status = event.Unreachable
	}
	if whole.Status == event.Skipped {
		whole.Data.Set("msg", "All items skipped")
	}
	whole.Ignored = whole.Ignored && (failed || lost)
	return whole
}
