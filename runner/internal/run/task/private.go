package task

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/run/action"
)

// keepPrivate marks the variables that a job has made of a file's content, or of what a lookup has fetched.
// A guess knows no marked value, so none is sent to a host for a task that may never run.
func (j *runningJob) keepPrivate(r *Result) {
	if j.runner.Ahead == nil {
		return
	}
	if !r.trusted && (j.doubts.ReadPrivate || hasContent(r.Data)) {
		r.doubt = template.Private
	}
	if !j.doubts.ReadPrivate {
		return
	}
	for i, effect := range r.Effects {
		if change, sets := effect.Change.(action.SetVars); sets {
			marked := change.Vars.Clone()
			for name, v := range marked.Fields() {
				marked.Set(name, asPrivate(v))
			}
			r.Effects[i].Change = action.SetVars{Vars: marked}
		}
	}
}

// asPrivate marks a value that came from a host or a lookup. No other can hold what they gave.
func asPrivate(v any) any {
	if unsafe, isUnsafe := v.(value.Unsafe); isUnsafe {
		unsafe.Doubt = template.Private
		return unsafe
	}
	return v
}

func hasContent(result *value.Map) bool {
	for _, item := range value.Listify(result.At("results")) {
		if item, isMap := item.(*value.Map); isMap && item.Has("content") {
			return true
		}
	}
	return result.Has("content")
}
