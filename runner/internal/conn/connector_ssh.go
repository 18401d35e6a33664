package conn

import (
	"cmp"
	"context"
	"strings"
	"time"

	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/conn/link"
	"hoist/runner/internal/conn/sshlink"
)

// sshConnector logs in over SSH.
type sshConnector struct{ target sshlink.Target }

func resolveSSH(s *settings) destination {
	cfg, options, keywords := s.config, s.options, &s.keywords
	target := sshlink.Target{
		Host:       cmp.Or(s.text("", "ansible_host", "ansible_ssh_host"), s.host),
		Port:       s.number(cmp.Or(keywords.Port, cfg.RemotePort), "ansible_port", "ansible_ssh_port"),
		User:       s.text(cmp.Or(keywords.RemoteUser, options.User, cfg.RemoteUser), "ansible_user", "ansible_ssh_user"),
		Password:   s.secret(options.Password, "ansible_password", "ansible_ssh_pass", "ansible_ssh_password"),
		KeyFile:    s.text(cmp.Or(options.PrivateKeyFile, cfg.PrivateKeyFile), "ansible_private_key_file", "ansible_ssh_private_key_file"),
		Key:        s.secret(cfg.PrivateKey, "ansible_private_key", "ansible_ssh_private_key"),
		Passphrase: s.secret(cfg.PrivateKeyPassphrase, "ansible_private_key_passphrase", "ansible_ssh_private_key_passphrase"),
		PKCS11:     s.text(cfg.PKCS11Provider, "ansible_ssh_pkcs11_provider"),
		AnyHostKey: !s.flag(cfg.HostKeyChecking, "ansible_host_key_checking", "ansible_ssh_host_key_checking"),
		Program:    s.text(cfg.SSHExecutable, "ansible_ssh_executable"),
		Args:       s.text(cfg.SSHArgs, "ansible_ssh_args"),
		CommonArgs: s.text(cmp.Or(options.SSHCommonArgs, cfg.SSHCommonArgs), "ansible_ssh_common_args"),
		ExtraArgs:  s.text(cmp.Or(options.SSHExtraArgs, cfg.SSHExtraArgs), "ansible_ssh_extra_args"),
		Timeout:    time.Duration(s.number(cmp.Or(options.Timeout, cfg.Timeout), "ansible_timeout", "ansible_ssh_timeout")) * time.Second,
		Retries:    s.number(cfg.SSHRetries, "ansible_ssh_retries"),
	}
	return destination{
		connector: sshConnector{target},
		endpoint:  Endpoint{Address: target.Host, User: target.User, Port: target.Port},
		timeout:   target.Timeout,
		terminal:  s.flag(cfg.SSHUseTTY, "ansible_ssh_use_tty"),
	}
}

func (s sshConnector) connect(ctx context.Context, c *connection) (link.Link, error) {
	c.pool.tracef("<%s> ESTABLISH SSH CONNECTION FOR USER: %s", s.target.Host, cmp.Or(s.target.User, "None"))
	return c.pool.dialer.Dial(ctx, s.target, c.dismissIdle)
}

// Credentials are what a program that makes its own SSH connection needs, beside the Endpoint, to do as a session does.
type Credentials struct {
	KeyFile, Password string
	// SSHArgs are ssh_args, ssh_common_args and ssh_extra_args, as one line.
	SSHArgs string
	// SudoUser is empty unless the session's become is sudo.
	SudoUser string
}

// CredentialsOf returns those of one of a Pool's sessions.
func CredentialsOf(of Session) Credentials {
	for {
		wrapper, wraps := of.(interface{ Unwrap() Session })
		if !wraps {
			break
		}
		of = wrapper.Unwrap()
	}
	s, pooled := of.(*session)
	if !pooled {
		return Credentials{}
	}
	ssh, _ := s.connector.(sshConnector)
	target := ssh.target
	credentials := Credentials{
		KeyFile: target.KeyFile, Password: target.Password,
		SSHArgs: strings.TrimSpace(target.Args + " " + target.CommonArgs + " " + target.ExtraArgs),
	}
	if s.identity.become.Name == become.Sudo {
		credentials.SudoUser = s.identity.become.User
	}
	return credentials
}
