package engine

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

func (w *worker) runLoop(ctx context.Context, scope *vars.Scope) *result {
	whole := w.newPass(ctx, scope)
	l, err := whole.prepareLoop()
	if template.IsUndefined(err) {
		// A condition may be there to guard the list.
		if failing, fault := firstFalse(whole.templar, whole.task.When); failing != nil && fault == nil {
			return whole.skip(failing)
		}
	}
	if err != nil {
		return whole.conclude(err)
	}
	if len(l.items) == 0 {
		whole.result.status, whole.result.trusted = event.Skipped, true
		whole.result.data = value.NewMap("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
		return whole.conclude(nil)
	}
	var results []*result
	for i := range l.items {
		if i > 0 && l.pause > 0 {
			_ = action.Sleep(ctx, l.pause) // an interrupt fails the item
		}
		r, last := l.runItem(ctx, scope, i)
		if results = append(results, r); last || ctx.Err() != nil && r.stops() {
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
func (l *looping) runItem(ctx context.Context, scope *vars.Scope, i int) (r *result, last bool) {
	plain, marked := l.variables(i)
	p := l.newPass(ctx, scope.Under(l.carried).With(marked))
	p.item = marked
	r = p.run()
	r.cutOff = r.stops() && ctx.Err() != nil && !errors.Is(context.Cause(ctx), errHostTimeout)
	l.carried.Update(p.learnt())
	r.data.Update(plain)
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
			failing, err = firstFalse(after, loop.BreakWhen)
			last = failing == nil
		}
		if err != nil {
			p.conclude(err)
		}
	}
	l.tell(r, label, i)
	return r, last
}

func (l *looping) tell(r *result, label any, i int) {
	if r.noLog {
		label = "(censored due to no_log)"
	}
	for at := range r.includes {
		if r.includes[at].label = label; l.extended {
			r.includes[at].position = fmt.Sprint(i, l.fingerprint)
		}
	}
	shown := r.event(l.host.Name, l.job.announced)
	shown.IsItem, shown.Label, shown.Once = true, label, l.job.once
	l.Events.Emit(shown)
}

// summary is the result of a whole loop.
func summary(items []*result) *result {
	whole := &result{status: event.Skipped, looped: true, trusted: true, ignored: true, style: items[0].style}
	list := value.NewList()
	var failed, lost bool
	for _, r := range items {
		list.Items = append(list.Items, r.data)
		whole.changed, whole.noLog, whole.trusted = whole.changed || r.changed, whole.noLog || r.noLog, whole.trusted && r.trusted
		whole.ignored, whole.fatal = whole.ignored && !r.stops(), whole.fatal || r.fatal
		failed, lost = failed || r.status == event.Failed, lost || r.status == event.Unreachable
		whole.declined = whole.declined || r.declined
		if r.heldUp {
			whole.heldUp, whole.err = true, r.err
		}
		if r.status != event.Skipped {
			whole.status, whole.args = event.OK, r.args
		}
		if r.status == event.OK {
			whole.effects, whole.includes = append(whole.effects, r.effects...), append(whole.includes, r.includes...)
			whole.notify = append(whole.notify, r.notify...)
		}
	}
	whole.data = value.NewMap("results", list, "skipped", whole.status == event.Skipped, "changed", whole.changed, "msg", "All items completed")
	if lost {
		whole.status = event.Unreachable
		whole.data.Set("unreachable", true)
	}
	if failed {
		whole.status = event.Failed
		whole.data.Update(value.NewMap("failed", true, "msg", "One or more items failed"))
	}
	// What stopped the host is the loop's outcome, and a failure that was ignored did not.
	if lost && !whole.ignored && !slices.ContainsFunc(items, func(r *result) bool { return r.status == event.Failed && !r.ignored }) {
		whole.status = event.Unreachable
	}
	if whole.status == event.Skipped {
		whole.data.Set("msg", "All items skipped")
	}
	whole.ignored = whole.ignored && (failed || lost)
	return whole
}
