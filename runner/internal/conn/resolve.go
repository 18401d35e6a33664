package conn

import (
	"cmp"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/conn/become"
)

// route is all that decides whether two sessions can share a connection.
type route struct {
	// host is the name in the inventory. It is empty for the controller, however many names lead there.
	host      string
	user      string
	connector connector
}

func (r route) isController() bool { return r.host == "" }

// identity is all that decides whether two sessions on a connection can share an agent.
type identity struct {
	become        become.Method
	shell, folder string
	start         workFolder
}

// Session resolves a task's connection: variables beat keywords, which beat the command line,
// which beats the configuration. It does not connect.
func (p *Pool) Session(host string, keywords Keywords, vars Variables) (Session, error) {
	s, passwords, err := p.resolve(host, keywords, vars)
	if err != nil {
		return nil, err
	}
	p.hide(passwords...)
	return s, nil
}

func (p *Pool) resolve(host string, keywords Keywords, vars Variables) (_ *session, passwords []string, _ error) {
	given := &settings{host: host, keywords: keywords, options: &p.options, config: p.config, vars: vars}
	name := given.text(cmp.Or(keywords.Connection, p.options.Connection, p.config.Transport), "ansible_connection")
	if given.err != nil {
		return nil, nil, given.err
	}
	kind, err := findConnector(name)
	if err != nil {
		return nil, nil, err
	}
	s := &session{pool: p, destination: kind.resolve(given)}
	s.endpoint.Connection = kind.names[0]
	s.route = route{user: s.endpoint.User, connector: s.connector}
	if !s.endpoint.Local {
		s.route.host = host
	}

	s.identity.start = s.start
	if p.config.IsSet("REMOTE_TMP") {
		s.identity.folder = p.config.RemoteTmp
	}
	s.identity.folder = given.text(s.identity.folder, "ansible_remote_tmp")
	s.identity.shell = given.text(p.config.Executable, "ansible_shell_executable")
	s.asyncDir = given.text(p.config.AsyncDir, "ansible_async_dir")

	method := resolveBecome(given)
	s.endpoint.BecomeUser, s.endpoint.PlainSudo = method.User, method.IsPlainSudo()
	if method.User != s.endpoint.User || p.config.BecomeAllowSameUser {
		s.identity.become = method
	}
	if given.err != nil {
		return nil, nil, given.err
	}
	return s, append(given.secrets, method.Password), nil
}

func (p *Pool) hide(secrets ...string) {
	for _, text := range secrets {
		if text == "" || p.options.Secret == nil {
			continue
		}
		if _, known := p.hidden.Load(text); !known {
			p.options.Secret(text)
			p.hidden.Store(text, true)
		}
	}
}

// unknownPlugin lists the plugins that hoist has, and suggests the nearest of all their names.
func unknownPlugin(kind, name string, plugins, allNames []string) error {
	available := "hoist has " + diag.Enumerate(plugins, "and") + "."
	return &diag.Error{
		Msg:  "the " + kind + " plugin '" + name + "' was not found",
		Hint: strings.TrimSpace(available + " " + diag.Suggest(fqcn.Short(name), allNames)),
	}
}
