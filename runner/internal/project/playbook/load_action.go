package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
	"hoist/runner/internal/protocol/modspec"
)

// readAction finds the task's module and arguments, in whichever form they are written.
func (l *load) readAction(t *Task, entry *value.Map) error {
	key, err := l.actionKey(t, entry)
	if err != nil {
		return err
	}
	pos, given := entry.PosOf(key), entry.At(key)
	t.Action = key
	if key == "action" || key == "local_action" {
		t.Action, given, err = splitAction(given, pos)
		if err != nil {
			return err
		}
	}
	if key == "local_action" {
		t.settings = extended(t.settings, Setting{DelegateTo, "localhost", pos})
	}
	if name, known := t.Action.(string); known {
		t.Module, err = l.FindModule(name, t.Context, l.play.Dir, pos)
		if err != nil {
			return err
		}
	}
	t.Args = value.NewMap()
	t.Args.Pos = pos
	switch args := entry.At("args").(type) {
	case nil:
	case *value.Map:
		t.Args.Update(args)
	case *value.Template:
		t.ArgSets = []any{args}
	default:
		return diag.Syntaxf(entry.PosOf("args"), "`args` must be a mapping, or a template that gives one")
	}
	if err := t.addArgs(given, pos); err != nil {
		return err
	}
	if _, unknown := t.Action.(*value.Template); !unknown {
		t.ArgSets, t.Args = t.ArgsFor(t.Module)
	}
	return nil
}

// actionKey returns the one key of a task that is no keyword, or else action or local_action.
func (l *load) actionKey(t *Task, entry *value.Map) (string, error) {
	known := taskKeywords
	if t.Handler {
		known = handlerKeywords
	}
	var actions, strays []string
	for key := range entry.Fields() {
		isAction := key == "action" || key == "local_action"
		if !isAction && (slices.Contains(known, key) || strings.HasPrefix(key, "with_") || key == "static" && entry.Has("include")) {
			continue
		}
		if _, err := l.FindModule(key, t.Context, l.play.Dir, entry.Pos); isAction || err == nil {
			actions = append(actions, key)
		} else {
			strays = append(strays, key)
		}
	}
	switch {
	case len(actions) > 1:
		return "", diag.Syntaxf(entry.PosOf(actions[1]), "conflicting action statements: %s", strings.Join(actions, ", "))
	case len(actions)+len(strays) == 0:
		return "", diag.Syntaxf(entry.Pos, "no module/action detected in task.")
	case len(actions) == 0:
		return strays[0], nil
	}
	for _, key := range strays {
		if err := l.refuseKeyword(entry, key, "Task", known); err != nil {
			return "", err
		}
	}
	return actions[0], nil
}

// splitAction reads the value of `action`: a module's name and arguments as text, or a mapping with `module`.
func splitAction(v any, pos diag.Pos) (action, args any, err error) {
	m, isMap := v.(*value.Map)
	if isMap {
		m = m.Clone()
		v, _ = m.Delete("module")
	}
	text, _ := value.Text(v)
	name, rest := keyvalue.FirstWord(text)
	if name == "" {
		return nil, nil, diag.Syntaxf(pos, "`action` must name a module")
	}
	if !isMap {
		return value.Trust(name, pos), value.Trust(rest, pos), nil
	}
	nested, _ := m.Delete("args")
	if text, isText := value.Text(nested); isText {
		rest = strings.TrimLeft(rest+" "+text, " ")
	}
	pairs, err := keyvalue.Parse(rest, modspec.Lookup(name).Has(modspec.RunsCommand), pos)
	m.Update(pairs)
	m.Update(mapAt(nested))
	return value.Trust(name, pos), m, err
}

// addArgs lays arguments over those that the task has so far.
func (t *Task) addArgs(v any, pos diag.Pos) error {
	if m, ok := v.(*value.Map); ok || v == nil {
		t.Args.Update(m)
		return nil
	}
	if _, opaque := v.(*value.Vault); t.isFreeForm(t.Module) && (opaque || isUnsafe(v)) {
		t.Args.Set(modspec.RawParams, v)
		return nil
	}
	text, ok := value.Text(v)
	if !ok || isUnsafe(v) {
		return diag.Syntaxf(pos, "the arguments of %s must be a mapping or text, not a %s", t.ActionName(), value.TypeName(v))
	}
	pairs, err := keyvalue.Parse(text, t.Module.Spec.Has(modspec.RunsCommand), pos)
	if err != nil {
		return err
	}
	t.Args.Update(pairs)
	return nil
}

// ArgsFor returns ArgSets and Args as a module takes them. Unless it takes free-form text, a template that stands
// among the arguments without a name is one more set.
func (t *Task) ArgsFor(module Module) (sets []any, args *value.Map) {
	set, isTemplate := t.Args.At(modspec.RawParams).(*value.Template)
	if !isTemplate || t.isFreeForm(module) || !wholeTemplate(value.Str(set)) {
		return t.ArgSets, t.Args
	}
	args = t.Args.Clone()
	args.Delete(modspec.RawParams)
	return append(slices.Clone(t.ArgSets), set), args
}

func (t *Task) isFreeForm(module Module) bool {
	return module.Spec.Has(modspec.FreeForm) || IsStructural(t.ActionName())
}

func isUnsafe(v any) bool {
	_, unsafe := v.(value.Unsafe)
	return unsafe
}

func wholeTemplate(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%")) && strings.HasSuffix(text, "}")
}
