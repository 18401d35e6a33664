package task

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// session returns the session of a host, by that host's variables and the task's keywords.
func (it *item) session(host string) (conn.Session, error) { return it.sessionWith(host, nil) }

func (it *item) sessionAs(host, user string) (conn.Session, error) {
	return it.sessionWith(host, value.NewMap("ansible_become", user != "", "ansible_become_method", "sudo", "ansible_become_user", user))
}

// scopeOf returns any host's variables at this item.
func (it *item) scopeOf(host string) (*vars.Scope, error) {
	if host == it.job.Host.Name {
		return it.scope, nil
	}
	scope, err := it.job.scope(it.runner.Vars.Host(host))
	if err != nil {
		return nil, err
	}
	return scope.With(it.loopVars), nil
}

func (it *item) variableOf(host, name string) (any, bool, error) {
	scope, err := it.scopeOf(host)
	if err != nil {
		return nil, false, err
	}
	return it.job.newTemplar(scope).Variable(name)
}

// sessionWith lets the given connection variables beat the host's.
func (it *item) sessionWith(host string, fixed *value.Map) (conn.Session, error) {
	session, err := it.realSession(host, fixed)
	if err != nil || it.forecast == nil {
		return session, err
	}
	return it.previewed(session, host, func(user string) (conn.Session, error) {
		other := fixed.Clone()
		other.Update(value.NewMap("ansible_become_user", user, "ansible_sudo_user", user, "ansible_su_user", user))
		return it.realSession(host, other)
	})
}

func (it *item) realSession(host string, fixed *value.Map) (conn.Session, error) {
	scope, err := it.scopeOf(host)
	if err != nil {
		return nil, err
	}
	k := it.keywords()
	given := conn.Keywords{
		Connection: k.text(playbook.Connection), RemoteUser: k.text(playbook.RemoteUser), Port: k.Number(playbook.Port, 0),
		Become: k.optionalFlag(playbook.Become), BecomeMethod: k.text(playbook.BecomeMethod),
		BecomeFlags: k.text(playbook.BecomeFlags), BecomeExe: k.text(playbook.BecomeExe), BecomeUser: k.text(playbook.BecomeUser),
		Dir: it.job.Play.Dir,
	}
	if k.err != nil {
		return nil, k.err
	}
	return it.runner.Sessions.Session(host, given, func(name string) (any, bool, error) {
		if v, ok := fixed.Get(name); ok {
			return v, true, nil
		}
		v, defined, err := it.connectionVariable(scope, name)
		if defined && host == it.job.Host.Name && (name == "ansible_host" || name == "ansible_ssh_host") {
			it.hostAddress, _ = value.Text(v)
		}
		return v, defined, err
	})
}
