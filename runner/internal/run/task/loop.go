package task

import (
	"crypto/sha256"
	"fmt"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// preparedLoop is a task's loop, with its items and its loop_control rendered.
type preparedLoop struct {
	items []any
	// trusted is set if no item came from a host or a lookup.
	trusted bool
	// private is set if they may hold what a lookup has read or fetched.
	private            bool
	name, indexName    string
	pause              time.Duration
	extended, allItems bool
	// fingerprint stands for all the items, where ansible_loop shows them to an included file.
	fingerprint [sha256.Size]byte
}

func (j *runningJob) runLoop(scope *vars.Scope) *Result {
	whole := j.newItem(scope)
	loop, err := whole.prepareLoop()
	if j.runner.Preview != nil {
		if r := j.foreseeLoop(whole, loop, err); r != nil {
			return r
		}
	}
	if template.IsUndefined(err) {
		// A condition may be there to guard the list.
		if falseCondition, fault := FirstFalse(whole.templar, j.Task.When); falseCondition != nil && fault == nil {
			return whole.skipped(falseCondition)
		}
	}
	if err != nil {
		return whole.conclude(&Result{}, err)
	}
	if len(loop.items) == 0 {
		return whole.emptyLoop()
	}
	kept := j.newKeptItems()
	setSoFar := value.NewMap()
	for i := range loop.items {
		if i > 0 && loop.pause > 0 && j.runner.Preview == nil {
			_ = await.Sleep(j.ctx, loop.pause) // an interrupt fails the item
			j.runner.Ahead.Drop()
		}
		j.loopPlace = loopPlace{loop, setSoFar, i}
		r, last := j.runItem(loop, i, scope, setSoFar)
		kept.add(r)
		if last || j.ctx.Err() != nil && r.Stops() || j.refusal() != nil {
			break
		}
	}
	return summarize(kept.results)
}

func (it *item) emptyLoop() *Result {
	data := value.NewMap("changed", false, "skipped", true, "skipped_reason", "No items in the list", "results", value.NewList())
	return it.conclude(&Result{Status: event.Skipped, Data: data, trusted: true}, nil)
}

func (it *item) prepareLoop() (*preparedLoop, error) {
	written := it.task.Loop
	items, err := it.loopItems(written)
	if err != nil {
		return nil, diag.At(written.Pos, err)
	}
	loop := &preparedLoop{items: items, trusted: !it.templar.Tainted(), private: it.job.doubts.ReadPrivate}
	keywords := it.keywords()
	variableName := func(keyword string, v any, otherwise string) string {
		if v, ok := keywords.render(keyword, v, written.Pos); ok && v != nil {
			keywords.fault(diag.At(written.Pos, playbook.CheckName(value.Str(v))))
			return value.Str(v)
		}
		return otherwise
	}
	flag := func(keyword string, v any, otherwise bool) bool {
		if v, ok := keywords.render(keyword, v, written.Pos); ok && v != nil {
			return keywords.asFlag(keyword, v, written.Pos)
		}
		return otherwise
	}
	loop.name = variableName("loop_var", written.Var, "item")
	loop.indexName = variableName("index_var", written.IndexVar, "")
	loop.extended = flag("extended", written.Extended, false)
	loop.allItems = flag("extended_allitems", written.AllItems, true)
	if loop.extended && it.task.Includes() {
		loop.fingerprint = sha256.Sum256([]byte(value.Repr(value.NewList(items...))))
	}
	loop.pause = seconds(keywords.amount("pause", written.Pause, 0))
	if _, taken := it.scope.Defined(loop.name); taken && len(items) > 0 {
		text := "The loop variable '" + loop.name + "' is already in use. Set loop_var under loop_control."
		it.runner.Events.Emit(&event.Warning{Pos: written.Pos, Text: text})
	}
	return loop, keywords.err
}

func (it *item) loopItems(loop *playbook.Loop) ([]any, error) {
	if loop.Lookup != "" {
		return it.templar.ForAction(value.Str(it.task.Action)).Lookup(loop.Lookup, loop.Items, loop.Pos)
	}
	return it.templar.List(loop.Items, loop.Pos)
}

// variables returns the loop's variables for one item, plain and as the scope holds them.
func (l *preparedLoop) variables(i int) (plain, marked *value.Map) {
	plain = value.NewMap(l.name, l.items[i], "ansible_loop_var", l.name)
	if l.indexName != "" {
		plain.Update(value.NewMap(l.indexName, i, "ansible_index_var", l.indexName))
	}
	if l.extended {
		plain.Set("ansible_loop", l.progress(i))
	}
	marked = plain.Clone()
	marked.Set(l.name, markedUnless(l.trusted, l.items[i]))
	if l.private {
		marked.Set(l.name, asPrivate(marked.At(l.name)))
	}
	if l.extended {
		marked.Set("ansible_loop", markedUnless(l.trusted, plain.At("ansible_loop")))
	}
	return plain, marked
}

func (l *preparedLoop) progress(i int) *value.Map {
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

// runItem runs one item and tells of it. It sees, and adds to, what the items before it have set. last says that break_when ends the loop.
func (j *runningJob) runItem(loop *preparedLoop, i int, scope *vars.Scope, setSoFar *value.Map) (r *Result, last bool) {
	plain, marked := loop.variables(i)
	it := j.newItem(scope.WithSetByLoop(setSoFar).With(marked))
	it.loopVars = marked
	r = it.run()
	r.cutOff = r.Stops() && j.interrupted()
	if written := j.Task.Loop; i < len(loop.items)-1 || written.Label != nil || written.BreakWhen != nil {
		it.addVariablesSetBy(r, setSoFar)
	}
	r.Data.Update(plain)
	r.msgIsErr = r.msgIsErr && !plain.Has("msg")
	r.trusted = r.trusted && loop.trusted
	label := loop.items[i]
	if written := j.Task.Loop; written.Label != nil || written.BreakWhen != nil {
		var err error
		label, last, err = labelAndBreak(j.newTemplar(scope.WithSetByLoop(setSoFar).With(marked)), written, label)
		if doubt := j.doubts.Take(); doubt.AtLeast(value.Varying) && j.runner.Preview != nil {
			label, last, err = loop.items[i], false, nil
			j.doubtLaterItems(doubt)
		}
		if err != nil {
			it.conclude(r, err)
		}
	}
	if r.NoLog {
		label = "(censored due to no_log)"
	}
	for at := range r.Includes {
		r.Includes[at].Label = label
		if loop.extended {
			r.Includes[at].Position = fmt.Sprint(i, loop.fingerprint)
		}
	}
	shown := r.Event(j.Host.Name, j.Announced)
	shown.IsItem, shown.Label, shown.Once = true, label, j.Once
	j.runner.Events.Emit(shown)
	return r, last
}

// labelAndBreak renders the parts of loop_control that see an item's result. The item is its own label if it has no other.
func labelAndBreak(templar *template.Templar, loop *playbook.Loop, item any) (label any, last bool, err error) {
	label = item
	if loop.Label != nil {
		label, err = templar.Resolve(loop.Label)
		if err != nil {
			return item, false, fmt.Errorf("Failed to template loop_control.label: %w", err)
		}
	}
	if loop.BreakWhen == nil {
		return label, false, nil
	}
	falseCondition, err := FirstFalse(templar, loop.BreakWhen)
	return label, falseCondition == nil, err
}
