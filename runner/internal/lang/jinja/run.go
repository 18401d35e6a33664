package jinja

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// run is the state of one call of Template.Run.
type run struct {
	Settings
	// site is the tag that is running. After a failure it is the tag that failed.
	site       site
	calls      int
	autoescape bool
	// readOnly is set for one expression that changes no data, and sees no identity.
	readOnly bool
	// containers are the host's variables that were read, so that a change to one lasts for the run.
	containers []binding
}

// instance is one template with the templates that it extends.
type instance struct {
	run *run
	top *frame
	// globalsOnly is set for a template that was loaded without context.
	globalsOnly bool
	// blocks holds each block's definitions, the most derived first.
	blocks map[string][]*blockStatement
	// parent is set once `extends` has run.
	parent *Template
}

// frame is one scope of variables.
type frame struct {
	*instance
	outer    *frame
	bindings []binding
}

type binding struct {
	name  string
	value any
}

func find(bindings []binding, name string) int {
	for i := range bindings {
		if bindings[i].name == name {
			return i
		}
	}
	return -1
}

func (f *frame) inner() *frame { return &frame{instance: f.instance, outer: f} }

func (f *frame) set(name string, v any) {
	if i := find(f.bindings, name); i >= 0 {
		f.bindings[i].value = v
	} else {
		f.bindings = append(f.bindings, binding{name, v})
	}
}

func (f *frame) get(name string) any {
	for scope := f; scope != nil; scope = scope.outer {
		if i := find(scope.bindings, name); i >= 0 {
			return scope.bindings[i].value
		}
	}
	if name == "self" {
		return blockTable{f.instance}
	}
	if v, ok := f.run.variable(name, f.globalsOnly); ok {
		return v
	}
	return MissingVariable(name, f.names)
}

func (f *frame) names() []string {
	var names []string
	if !f.globalsOnly {
		names = slices.Clone(f.run.Host.VariableNames())
	}
	for scope := f; scope != nil; scope = scope.outer {
		for _, b := range scope.bindings {
			names = append(names, b.name)
		}
	}
	return names
}

func (r *run) variable(name string, globalsOnly bool) (v any, ok bool) {
	if !globalsOnly {
		if i := find(r.containers, name); i >= 0 {
			return r.containers[i].value, true
		}
		v, ok = r.Host.Variable(name)
		if ok {
			if container, isContainer := v.(*shared); isContainer {
				container.readOnly = r.readOnly
				r.containers = append(r.containers, binding{name, v})
			}
			return v, true
		}
	}
	v, ok = r.Host.Global(name)
	if !ok {
		v, ok = globals[name]
	}
	return v, ok
}

// failure returns err as a value that knows where it arose.
func (r *run) failure(err error) *Undefined {
	u := Postpone(err)
	if u.site.source == nil {
		u.site = r.site
	}
	return u
}

// settle turns an outcome into a value: a failure is postponed, unless it is a broken limit.
func (r *run) settle(v any, err error) (any, error) {
	if u, ok := v.(*Undefined); ok && err == nil {
		err = u
	}
	if err == nil {
		return v, nil
	}
	u := r.failure(err)
	if u.Cause != nil && IsLimit(u.Cause) {
		return nil, u
	}
	return u, nil
}

// nested runs a macro, a block or another template, and guards against recursion without end.
func (r *run) nested(kind, name string, f func() error) error {
	if r.calls >= maxCalls {
		return limitf("recursive loop detected: %s '%s' is nested more than %d levels deep", kind, name, maxCalls)
	}
	caller := r.site
	r.calls++
	err := f()
	if err != nil {
		err = r.failure(err)
	}
	r.calls--
	r.site = caller
	return err
}

// checkFunctions refuses a template that needs an unknown filter or test, before it has any effect.
func (r *run) checkFunctions(t *Template) error {
	for kind, uses := range [...][]Use{t.Usage.Filters, t.Usage.Tests} {
		for i := range uses {
			if uses[i].Guarded {
				continue
			}
			if _, err := r.function(uses[i].Name, kind == 1); err != nil {
				r.site = uses[i].site
				return err
			}
		}
	}
	return nil
}

func (r *run) function(name string, isTest bool) (*Func, error) {
	if isTest {
		return r.Host.Test(name)
	}
	return r.Host.Filter(name)
}

func (r *run) invoke(f *Func, args []any, keywords *value.Map) (any, error) {
	return f.invoke(&Call{Host: r.Host, callState: callState{r.site, r.autoescape, r.Text, r.Observer}}, args, keywords)
}
