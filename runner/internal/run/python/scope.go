package python

import (
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/run/python/helper"
)

// unrendered is a task's own variables, which a plugin gets as they were written.
type unrendered struct{ value.View }

// scopedCall is a call that gives the plugin the templar's variables, and renders templates for it.
func (r *Runtime) scopedCall(t *template.Templar, operation string, args ...any) helper.Call {
	call := r.newCall(operation, append(args, "scope", unrendered{t.Scope()}, "basedir", baseDir(t.SearchPath()))...)
	call.Read = func(view value.View, name string) (any, bool, error) {
		v, found := view.Lookup(name)
		_, isView := v.(value.View)
		if _, renders := view.(value.Namespace); !found || isView || !renders {
			return helper.Trusted{Value: v}, found, nil
		}
		// As in Ansible, what hostvars gives is rendered by that host's variables, and is left as it is if one is undefined.
		rendered, err := t.With(value.NewMap("host", view, "name", name)).Resolve(value.Trust("{{ host[name] }}", diag.Pos{}))
		if template.IsUndefined(err) {
			return v, true, nil
		}
		return value.Unsafe{Value: rendered}, true, err
	}
	call.Serve = func(request string, args *value.Map) (any, error) {
		if request != "render" {
			return nil, fmt.Errorf("only an action plugin may ask for '%s'", request)
		}
		assigned, _ := args.At("variables").(*value.Map)
		return t.With(assigned).Resolve(args.At("value"))
	}
	return call
}
