package task

import (
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// delegation is a pass's delegate_to. It is rendered once, since it may pick a host at random.
type delegation struct {
	host string
	// err counts only if the task's condition holds.
	err error
}

func (p *pass) delegate() (string, error) { return p.delegation.host, p.delegation.err }

// takeDelegate renders delegate_to, and lets the connection variables that the task's own host lacks describe the delegate.
func (p *pass) takeDelegate() error {
	own := Keywords{task: p.task, source: p.source}
	named, pos := own.nearest(playbook.DelegateTo)
	if p.delegation.err = own.err; own.err != nil || named == "" {
		p.result.Delegate = value.Str(p.task.Setting(playbook.DelegateTo))
	}
	switch named {
	case nil:
		return nil
	case "":
		return diag.Errorf(pos, "Empty hostname produced from delegate_to")
	}
	host := value.Str(named)
	if p.delegation.host = host; host != p.host.Name {
		p.result.Delegate = host
	}
	theirs := sync.OnceValues(func() (*vars.Scope, error) { return p.scopeOf(host) })
	plain := p.scope
	p.scope = plain.WithFallback(func(name string) (any, bool) {
		if _, known := connectionTwins[name]; !known && name != "ansible_delegated_vars" {
			return nil, false
		}
		scope, err := theirs()
		switch {
		case err != nil:
			return nil, false
		case name == "ansible_delegated_vars":
			return value.NewMap(host, p.onBehalf(scope)), true
		case host == p.host.Name:
			return plain.Lookup(name)
		}
		if v, defined, err := p.templarOf(scope).Variable(name); defined && err == nil {
			return value.Unsafe{Value: v}, true
		}
		return nil, false
	})
	p.templar = p.templarOf(p.scope)
	return nil
}

// onBehalf returns a delegate's scope, in which inventory_hostname is still the task's own host.
func (p *pass) onBehalf(scope *vars.Scope) *vars.Scope {
	return scope.With(value.NewMap("inventory_hostname", p.host.Name))
}

// connectionVariable renders one of a host's connection variables.
// A delegate's inventory describes the delegate, or `ansible_host: "{{ inventory_hostname }}.example.org"` would reach the wrong host.
// What the playbook defines speaks of the task's own host.
func (p *pass) connectionVariable(scope *vars.Scope, name string) (any, bool, error) {
	v, ok := scope.Defined(name)
	if !ok {
		return nil, false, nil
	}
	if _, templated := v.(*value.Template); templated && scope.Owner() != p.host.Name && !scope.FromInventory(name) {
		scope = p.onBehalf(scope)
	}
	// A templar of its own keeps the variable from marking the task's arguments as a host's words.
	return p.templarOf(scope).Variable(name)
}
