package task

import (
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// prepareDelegate renders delegate_to, once, since it may pick a host at random.
// It comes before `when`, which may read the delegate's variables, so a fault in rendering it counts only if the task runs.
func (it *item) prepareDelegate(p *prepared) (ifItRuns, err error) {
	keywords := it.keywords()
	named, pos := keywords.nearest(playbook.DelegateTo)
	if keywords.err != nil || named == "" {
		p.shownDelegate = value.Str(it.task.Setting(playbook.DelegateTo))
	}
	switch named {
	case nil:
		return keywords.err, nil
	case "":
		return nil, diag.Errorf(pos, "Empty hostname produced from delegate_to")
	}
	p.delegate = value.Str(named)
	if p.delegate != it.job.Host.Name {
		p.shownDelegate = p.delegate
	}
	it.scope = it.scopeWithDelegate(p.delegate)
	it.templar = it.job.newTemplar(it.scope)
	return keywords.err, nil
}

// scopeWithDelegate lets the connection variables that the task's own host lacks describe the delegate.
func (it *item) scopeWithDelegate(delegate string) *vars.Scope {
	own := it.scope
	delegateScope := sync.OnceValues(func() (*vars.Scope, error) { return it.scopeOf(delegate) })
	return own.WithFallback(func(name string) (any, bool) {
		if _, known := connectionTwins[name]; !known && name != "ansible_delegated_vars" {
			return nil, false
		}
		scope, err := delegateScope()
		switch {
		case err != nil:
			return nil, false
		case name == "ansible_delegated_vars":
			return value.NewMap(delegate, it.onBehalf(scope)), true
		case delegate == it.job.Host.Name:
			return own.Lookup(name)
		}
		if v, defined, err := it.job.newTemplar(scope).Variable(name); defined && err == nil {
			return value.Unsafe{Value: v}, true
		}
		return nil, false
	})
}

// onBehalf returns a delegate's scope, in which inventory_hostname is still the task's own host.
func (it *item) onBehalf(scope *vars.Scope) *vars.Scope {
	return scope.With(value.NewMap("inventory_hostname", it.job.Host.Name))
}

// connectionVariable renders one of a host's connection variables.
// A delegate's inventory describes the delegate, or `ansible_host: "{{ inventory_hostname }}.example.org"` would reach the wrong host.
// What the playbook defines speaks of the task's own host.
func (it *item) connectionVariable(scope *vars.Scope, name string) (any, bool, error) {
	v, ok := scope.Defined(name)
	if !ok {
		return nil, false, nil
	}
	if _, templated := v.(*value.Template); templated && scope.Owner() != it.job.Host.Name && !scope.FromInventory(name) {
		scope = it.onBehalf(scope)
	}
	// A templar of its own keeps the variable from marking the task's arguments as a host's words.
	return it.job.newTemplar(scope).ForLogin().Variable(name)
}
