package lint

import (
	"slices"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

func (w *walker) module(task *playbook.Task, at reach) {
	if _, templated := task.Action.(*value.Template); templated {
		return
	}
	switch module := task.Module; {
	case module.Foreign != nil:
		w.python[PythonUse{Pos: task.Pos, Kind: "module", Name: module.FullName(), Task: task.Title()}] = true
	case module.Spec == nil:
		if w.effects.MayInstall() {
			at = at.doubting(mayBeInstalled)
		}
		w.report(at.ifConditional(), task.Pos, playbook.MissingModule(task.ActionName(), task.Args.Pos))
	default:
		args := w.withoutOmittable(task, at)
		for _, err := range module.Spec.CheckWritten(args, footprint.WritesAllArguments(task)) {
			w.report(at, task.Args.Pos, err)
		}
		w.passedOn(task, at)
		w.input(task, at)
	}
}

const mayBeOmitted = "its value may be omit"

func (w *walker) omittable(v any) bool {
	_, templated := v.(*value.Template)
	return templated && w.vars.Templates.Analyze(v, false).Omits
}

// withoutOmittable warns of the unknown parameters that the module may never be given, and returns the others.
func (w *walker) withoutOmittable(task *playbook.Task, at reach) *value.Map {
	args := task.Args.Clone()
	for name, v := range task.Args.Fields() {
		if value.HasMarkers(name) || !w.omittable(v) {
			continue
		}
		one := value.NewMap(name, v)
		one.SetPos(name, task.Args.PosOf(name))
		if err := task.Module.Spec.CheckNames(one); err != nil {
			w.report(at.doubting(mayBeOmitted), task.Args.Pos, err)
			args.Delete(name)
		}
	}
	return args
}

// passedOn checks the arguments of a module that hands those which it does not know to another.
func (w *walker) passedOn(task *playbook.Task, at reach) {
	spec := task.Module.Spec
	if !spec.Has(modspec.OpenArgs) || spec.HandsTo == nil {
		return
	}
	others := spec.HandsTo
	if spec.LikelyHandsTo != nil {
		others = spec.LikelyHandsTo(task.Args)
	}
	var known []string
	for _, name := range append([]string{spec.Name}, others...) {
		for _, param := range modspec.Lookup(name).Params() {
			known = append(append(known, param.Name), param.Aliases...)
		}
	}
	for name, v := range task.Args.Fields() {
		if slices.Contains(known, name) || value.HasMarkers(name) {
			continue
		}
		err := diag.Errorf(task.Args.PosOf(name), "Unsupported parameters for (%s) module: %s", spec.Name, name).
			WithHint(diag.Suggest(name, known))
		if err.Hint == "" {
			w.report(at.doubting("another system's module may take it"), task.Pos, err)
		} else if w.omittable(v) {
			w.report(at.doubting(mayBeOmitted), task.Pos, err)
		} else {
			w.report(at, task.Pos, err)
		}
	}
}

var flagKeywords = []playbook.Keyword{
	playbook.AnyErrorsFatal, playbook.Become, playbook.CheckMode, playbook.DelegateFacts, playbook.Diff, playbook.IgnoreErrors,
	playbook.IgnoreUnreachable, playbook.NoLog, playbook.RunOnce,
}

// keywords checks the keywords whose values are plain.
func (w *walker) keywords(task *playbook.Task, at reach) {
	for _, setting := range task.AllSettings() {
		text, plain := setting.Value.(string)
		if !plain {
			continue
		}
		check := w.options.PluginChecks[setting.Keyword]
		_, isFlag := value.ParseBool(text)
		switch {
		case check != nil:
			w.report(at.ifConditional(), setting.Pos, check(text))
		case !isFlag && slices.Contains(flagKeywords, setting.Keyword):
			w.report(at, setting.Pos, diag.Errorf(setting.Pos, "the keyword '%s' must be true or false, not %s", setting.Keyword, value.Repr(text)))
		}
	}
	for name, v := range map[string]any{"async": task.Async, "delay": task.Delay, "poll": task.Poll, "retries": task.Retries} {
		text, plain := v.(string)
		if _, isNumber := modspec.ToFloat(text); plain && !isNumber {
			w.report(at, task.Pos, diag.Errorf(task.Pos, "the keyword '%s' must be a number, not %s", name, value.Repr(text)))
		}
	}
}
