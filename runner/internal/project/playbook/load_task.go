package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

var (
	loopControlKeys = []string{"loop_var", "index_var", "label", "pause", "extended", "extended_allitems", "break_when"}
	metaActions     = []string{
		"clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role", "flush_handlers", "noop",
		"refresh_inventory", "reset_connection",
	}
)

// task reads one task. An import gives the block of what it imports.
func (l *load) task(entry *value.Map, c *Context) (Node, error) {
	outer := *c
	t := &Task{
		Context: c, Pos: entry.Pos, Name: entry.At("name"), outer: &outer,
		Retries: entry.At("retries"), Delay: entry.At("delay"), Async: entry.At("async"), Poll: entry.At("poll"),
		ChangedWhen: conditions(entry.At("changed_when"), entry.PosOf("changed_when")),
		FailedWhen:  conditions(entry.At("failed_when"), entry.PosOf("failed_when")),
		Until:       conditions(entry.At("until"), entry.PosOf("until")),
		Listen:      value.Strs(entry.At("listen")),
	}
	if err := l.inherit(c, entry); err != nil {
		return nil, err
	}
	if register := entry.At("register"); register != nil {
		if err := CheckName(register); err != nil {
			return nil, diag.Syntaxf(entry.PosOf("register"), "register: %w", err)
		}
		t.Register = value.Str(register)
	}
	if err := t.readLoop(entry); err != nil {
		return nil, err
	}
	if err := l.readAction(t, entry); err != nil {
		return nil, err
	}
	switch name := fqcn.Short(t.ActionName()); name {
	case "meta":
		t.Kind = Meta
		return t, t.checkMeta()
	case "include_tasks", "import_tasks", "include":
		return l.taskInclusion(t, entry, name)
	case "include_role", "import_role":
		return l.roleInclusion(t, entry, name == "import_role")
	}
	return t, nil
}

func (t *Task) checkMeta() error {
	if _, templated := t.Args.At(modspec.RawParams).(*value.Template); templated {
		return nil
	}
	return t.CheckMeta(t.MetaAction())
}

// CheckMeta refuses a meta action that does not exist, or that cannot run where the task is.
func (t *Task) CheckMeta(action string) error {
	switch {
	case !slices.Contains(metaActions, action):
		return diag.Errorf(t.Pos, "invalid meta action requested: %s", action).WithHint(diag.Suggest(action, metaActions))
	case action == "end_role" && t.Handler:
		return diag.Syntaxf(t.Pos, "Cannot execute 'end_role' from a handler")
	case action == "end_role" && t.Role == nil:
		return diag.Syntaxf(t.Pos, "Cannot execute 'end_role' from outside of a role")
	}
	return nil
}

func (t *Task) readLoop(entry *value.Map) error {
	for key, items := range entry.Fields() {
		lookup, isWith := strings.CutPrefix(key, "with_")
		switch {
		case key != "loop" && !isWith, key == "loop" && items == nil:
			continue
		case t.Loop != nil:
			return diag.Syntaxf(entry.PosOf(key), "duplicate loop in task: %s", key)
		case items == nil:
			return diag.Syntaxf(entry.PosOf(key), "you must specify a value when using %s", key)
		case !isWith:
			lookup = ""
		}
		t.Loop = &Loop{Lookup: lookup, Items: items, Pos: entry.PosOf(key)}
	}
	control, isMap := entry.At("loop_control").(*value.Map)
	if !isMap && entry.At("loop_control") != nil {
		return diag.Syntaxf(entry.PosOf("loop_control"), "loop_control must be a mapping, and cannot be a variable itself")
	}
	if loop := t.Loop; loop != nil {
		loop.Var, loop.IndexVar, loop.Label = control.At("loop_var"), control.At("index_var"), control.At("label")
		loop.Pause, loop.Extended, loop.AllItems = control.At("pause"), control.At("extended"), control.At("extended_allitems")
		loop.BreakWhen = conditions(control.At("break_when"), control.PosOf("break_when"))
	}
	return checkKeywords(control, "LoopControl", loopControlKeys)
}

// refuseKeyword fails on a keyword that a task does not take, or warns if the configuration says so.
func (l *load) refuseKeyword(entry *value.Map, key, owner string, known []string) error {
	if l.Config.InvalidTaskAttributeFailed {
		return unknownKeyword(entry, key, owner, known)
	}
	l.Events.Emit(&event.Warning{Pos: entry.PosOf(key), Text: "Ignoring invalid attribute: " + key})
	return nil
}
