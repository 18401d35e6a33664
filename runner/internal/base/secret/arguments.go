package secret

import "hoist/runner/internal/base/value"

// NoteModuleResult makes passwords of a module's no_log arguments: those that it does not show in its result's invocation.
// Those of a background job wait for NoteJobResult.
func (s *Set) NoteModuleResult(args, result *value.Map) {
	if s == nil {
		return
	}
	if invocation, ok := result.At("invocation").(*value.Map); ok {
		s.noteHiddenArguments(args, invocation.At("module_args"))
	} else if id, isJob := value.Text(result.At("ansible_job_id")); isJob {
		s.jobArguments.Store(id, args)
	}
}

// NoteJobResult takes any result from a host, and acts on one that a background job has ended with.
func (s *Set) NoteJobResult(result *value.Map) {
	id, isJob := value.Text(result.At("ansible_job_id"))
	if s == nil || !isJob || !result.Has("invocation") {
		return
	}
	if args, waiting := s.jobArguments.LoadAndDelete(id); waiting {
		s.NoteModuleResult(args.(*value.Map), result)
	}
}

func (s *Set) noteHiddenArguments(given, shown any) {
	if text, _ := shown.(string); text == value.HiddenArgument {
		s.AddPasswordValue(given)
		return
	}
	if fields, isMap := given.(*value.Map); isMap {
		shownFields, _ := shown.(*value.Map)
		for name, v := range fields.Fields() {
			s.noteHiddenArguments(v, shownFields.At(name))
		}
		return
	}
	shownItems, isList := value.Items(shown)
	if !isList {
		return
	}
	items := value.Listify(given)
	for i, item := range items[:min(len(items), len(shownItems))] {
		s.noteHiddenArguments(item, shownItems[i])
	}
}
