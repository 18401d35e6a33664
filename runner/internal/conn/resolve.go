package conn

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/conn/sshlink"
)

// route is all that decides whether two sessions can share a connection. The zero route is the controller.
type route struct {
	host string
	ssh  sshlink.Target
}

func (r route) local() bool { return r.host == "" }

// identity is all that decides whether two sessions on a connection can share an agent.
type identity struct {
	become        become.Method
	shell, folder string
	start         workFolder
}

// ownUser names the account that started the run, for as long as it lasts.
var ownUser = sync.OnceValue(func() string {
	account, _ := nss.CurrentUser()
	return cmp.Or(account.Name, os.Getenv("USER"), strconv.Itoa(os.Getuid()))
})

// Session resolves a task's connection: variables beat keywords, which beat the command line,
// which beats the configuration. It does not connect.
func (p *Pool) Session(host string, keywords Keywords, vars Variables) (Session, error) {
	r := &reader{vars: vars}
	s := &session{pool: p, endpoint: Endpoint{Local: true, Address: host, User: ownUser()}}
	connection := r.text(cmp.Or(keywords.Connection, p.options.Connection, p.config.Transport), "ansible_connection")
	if err := cmp.Or(r.err, CheckConnection(connection)); err != nil {
		return nil, err
	}
	if !IsLocal(connection) {
		target := p.target(host, keywords, r)
		s.route = route{host: host, ssh: target}
		s.endpoint = Endpoint{Address: target.Host, User: target.User, Port: target.Port}
		s.terminal = r.flag(p.config.SSHUseTTY, "ansible_ssh_use_tty")
	} else {
		s.identity.start, r.err = findWorkFolder(keywords.Dir)
	}
	if p.config.IsSet("REMOTE_TMP") {
		s.identity.folder = p.config.RemoteTmp
	}
	s.identity.folder = r.text(s.identity.folder, "ansible_remote_tmp")
	s.identity.shell = r.text(p.config.Executable, "ansible_shell_executable")
	s.asyncDir = r.text(p.config.AsyncDir, "ansible_async_dir")

	method := p.method(keywords, r)
	s.endpoint.BecomeUser = method.User
	if method.User != s.endpoint.User || p.config.BecomeAllowSameUser {
		s.identity.become = method
	}
	if r.err != nil {
		return nil, r.err
	}
	p.hide(s.route.ssh.Password, s.route.ssh.Key, s.route.ssh.Passphrase, method.Password)
	return s, nil
}

func (p *Pool) target(host string, keywords Keywords, r *reader) sshlink.Target {
	cfg, options := p.config, &p.options
	return sshlink.Target{
		Host:       cmp.Or(r.text("", "ansible_host", "ansible_ssh_host"), host),
		Port:       r.number(cmp.Or(keywords.Port, cfg.RemotePort), "ansible_port", "ansible_ssh_port"),
		User:       r.text(cmp.Or(keywords.RemoteUser, options.User, cfg.RemoteUser), "ansible_user", "ansible_ssh_user"),
		Password:   r.text(options.Password, "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
		KeyFile:    r.text(cmp.Or(options.PrivateKeyFile, cfg.PrivateKeyFile), "ansible_private_key_file", "ansible_ssh_private_key_file"),
		Key:        r.text(cfg.PrivateKey, "ansible_private_key", "ansible_ssh_private_key"),
		Passphrase: r.text(cfg.PrivateKeyPassphrase, "ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"),
		PKCS11:     r.text(cfg.PKCS11Provider, "ansible_ssh_pkcs11_provider"),
		AnyHostKey: !r.flag(cfg.HostKeyChecking, "ansible_host_key_checking", "ansible_ssh_host_key_checking"),
		Program:    r.text(cfg.SSHExecutable, "ansible_ssh_executable"),
		Args:       r.text(cfg.SSHArgs, "ansible_ssh_args"),
		CommonArgs: r.text(cmp.Or(options.SSHCommonArgs, cfg.SSHCommonArgs), "ansible_ssh_common_args"),
		ExtraArgs:  r.text(cmp.Or(options.SSHExtraArgs, cfg.SSHExtraArgs), "ansible_ssh_extra_args"),
		Timeout:    time.Duration(r.number(cmp.Or(options.Timeout, cfg.Timeout), "ansible_timeout", "ansible_ssh_timeout")) * time.Second,
		Retries:    r.number(cfg.SSHRetries, "ansible_ssh_retries"),
	}
}

func (p *Pool) method(keywords Keywords, r *reader) become.Method {
	cfg, options := p.config, &p.options
	wanted := options.Become || cfg.Become
	if keywords.Become != nil {
		wanted = *keywords.Become
	}
	if !r.flag(wanted, "ansible_become") {
		return become.Method{}
	}
	name := r.text(cmp.Or(keywords.BecomeMethod, options.BecomeMethod, cfg.BecomeMethod), "ansible_become_method")
	if r.err = cmp.Or(r.err, CheckBecomeMethod(name)); r.err != nil {
		return become.Method{}
	}
	m := become.Method{Name: become.Su, User: cfg.SuUser, Exe: cfg.SuExe, Flags: cfg.SuFlags, Password: cfg.SuPass}
	if shortName(name) == become.Sudo {
		m = become.Method{Name: become.Sudo, User: cfg.SudoUser, Exe: cfg.SudoExe, Flags: cfg.SudoFlags, Password: cfg.SudoPass}
		m.Dir = r.text(cfg.SudoChdir, "ansible_sudo_chdir")
	}
	own := "ansible_" + m.Name
	m.User = cmp.Or(r.text(cmp.Or(keywords.BecomeUser, options.BecomeUser, m.User, cfg.BecomeUser), "ansible_become_user", own+"_user"), "root")
	m.Exe = r.text(cmp.Or(keywords.BecomeExe, m.Exe, cfg.BecomeExe), "ansible_become_exe", own+"_exe")
	m.Flags = r.text(cmp.Or(keywords.BecomeFlags, m.Flags, cfg.BecomeFlags), "ansible_become_flags", own+"_flags")
	m.Password = r.text(cmp.Or(options.BecomePassword, m.Password, cfg.BecomePass), "ansible_become_password", "ansible_become_pass", own+"_pass")
	// The prompt takes one line, and the rest would be read as the task.
	if m.Password = strings.TrimRight(m.Password, "\r\n"); r.err == nil && strings.Contains(m.Password, "\n") {
		r.err = errors.New("the become password has more than one line")
	}
	return m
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
