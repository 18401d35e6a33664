package task

import (
	"context"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// session returns the session of a host, by that host's variables and the task's keywords.
func (p *pass) session(host string) (conn.Session, error) { return p.sessionWith(host, nil) }

func (p *pass) sessionAs(host, user string) (conn.Session, error) {
	return p.sessionWith(host, value.NewMap("ansible_become", user != "", "ansible_become_method", "sudo", "ansible_become_user", user))
}

// scopeOf returns any host's variables at this pass.
func (p *pass) scopeOf(host string) (*vars.Scope, error) {
	if host == p.host.Name {
		return p.scope, nil
	}
	scope, err := p.worker.scope(p.Vars.Host(host))
	if err != nil {
		return nil, err
	}
	return scope.With(p.item), nil
}

func (p *pass) variableOf(host, name string) (any, bool, error) {
	scope, err := p.scopeOf(host)
	if err != nil {
		return nil, false, err
	}
	return p.templarOf(scope).Variable(name)
}

// sessionWith lets the given connection variables beat the host's.
func (p *pass) sessionWith(host string, fixed *value.Map) (conn.Session, error) {
	scope, err := p.scopeOf(host)
	if err != nil {
		return nil, err
	}
	k := Keywords{task: p.task, source: p.source}
	given := conn.Keywords{
		Connection: k.text(playbook.Connection), RemoteUser: k.text(playbook.RemoteUser), Port: k.Number(playbook.Port, 0),
		Become: k.optionalFlag(playbook.Become), BecomeMethod: k.text(playbook.BecomeMethod),
		BecomeFlags: k.text(playbook.BecomeFlags), BecomeExe: k.text(playbook.BecomeExe), BecomeUser: k.text(playbook.BecomeUser),
		Dir: p.play.Dir,
	}
	if k.err != nil {
		return nil, k.err
	}
	return p.Sessions.Session(host, given, func(name string) (any, bool, error) {
		if v, ok := fixed.Get(name); ok {
			return v, true, nil
		}
		v, defined, err := p.connectionVariable(scope, name)
		if defined && host == p.host.Name && (name == "ansible_host" || name == "ansible_ssh_host") {
			p.result.hostAddress, _ = value.Text(v)
		}
		return v, defined, err
	})
}

func (w *worker) resetConnection(ctx context.Context) error {
	scope, err := w.scope(w.host)
	if err != nil {
		return err
	}
	p := w.newPass(ctx, scope)
	target := p.text(playbook.DelegateTo)
	if target == "" {
		target = w.host.Name
	}
	session, err := p.session(target)
	if err == nil {
		session.Reset()
	}
	return err
}
