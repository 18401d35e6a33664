package conn

import (
	"strings"

	"hoist/runner/internal/conn/become"
)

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
	s, pooled := of.(*session)
	if !pooled {
		return Credentials{}
	}
	target := s.route.ssh
	credentials := Credentials{
		KeyFile: target.KeyFile, Password: target.Password,
		SSHArgs: strings.TrimSpace(target.Args + " " + target.CommonArgs + " " + target.ExtraArgs),
	}
	if s.identity.become.Name == become.Sudo {
		credentials.SudoUser = s.identity.become.User
	}
	return credentials
}
