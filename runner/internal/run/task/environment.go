package task

import (
	"cmp"
	"errors"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/protocol/modspec"
)

// environment renders the `environment` of every level, as NAME=value.
func (it *item) environment() ([]string, error) {
	if it.task.Environment == nil {
		return nil, nil
	}
	merged := value.NewMap()
	for _, level := range it.task.Environment {
		written, err := it.environmentLevel(level)
		if err != nil {
			return nil, err
		}
		for name, v := range written.Fields() {
			rendered, err := it.environmentValue(v)
			if errors.Is(err, template.ErrOmitted) || lacksHostEnvironment(err) {
				continue
			}
			if err != nil {
				return nil, diag.At(written.PosOf(name), err)
			}
			merged.Set(name, rendered)
		}
	}
	var pairs []string
	for name, v := range merged.Fields() {
		pairs = append(pairs, name+"="+value.Str(v))
	}
	return pairs, nil
}

// environmentLevel returns one level's mapping, which a template may give. It is nil for a level that is to be left out.
func (it *item) environmentLevel(level any) (*value.Map, error) {
	if written, isMap := level.(*value.Map); isMap {
		return written, nil
	}
	rendered, err := it.environmentValue(level)
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		return nil, err
	}
	written, isMap := rendered.(*value.Map)
	if !isMap && value.Truthy(rendered) {
		it.runner.Events.Emit(&event.Warning{Pos: it.task.Pos, Text: "could not parse environment value, skipping: " + value.Str(level)})
	}
	return written, nil
}

// environmentValue leaves out what is undefined for a task that gathers the facts, or that reaches no host.
func (it *item) environmentValue(v any) (any, error) {
	rendered, err := it.templar.Resolve(v)
	if template.IsUndefined(err) && (it.task.Gathers || it.task.Module.Spec.Has(modspec.NoConnection)) {
		return nil, template.ErrOmitted
	}
	return rendered, err
}

// lacksHostEnvironment reports whether what is undefined is ansible_env, which only gathering gives.
// As in Ansible, a longer name that holds that one counts too.
func lacksHostEnvironment(err error) bool {
	undefined, ok := errors.AsType[*jinja.Undefined](err)
	switch {
	case !ok:
		return false
	case undefined.Cause != nil:
		return lacksHostEnvironment(undefined.Cause)
	}
	return strings.Contains(cmp.Or(undefined.Name, undefined.LookedUp), "ansible_env")
}
