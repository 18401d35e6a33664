package task

import (
	"cmp"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// connectionTwins maps each connection variable that has a default to its other name.
var connectionTwins = map[string]string{
	"ansible_host": "ansible_ssh_host", "ansible_ssh_host": "ansible_host",
	"ansible_user": "ansible_ssh_user", "ansible_ssh_user": "ansible_user",
	"ansible_port": "ansible_ssh_port", "ansible_ssh_port": "ansible_port",
	"ansible_password": "ansible_ssh_pass", "ansible_ssh_pass": "ansible_password",
	"ansible_timeout": "ansible_ssh_timeout", "ansible_ssh_timeout": "ansible_timeout",
	"ansible_pipelining": "ansible_ssh_pipelining", "ansible_ssh_pipelining": "ansible_pipelining",
	"ansible_private_key_file": "ansible_ssh_private_key_file", "ansible_ssh_private_key_file": "ansible_private_key_file",
	"ansible_connection": "", "ansible_shell_executable": "",
}

// connectionDefault gives templates the connection variables that the inventory leaves to the keywords and the command line.
func (j *runningJob) connectionDefault(scope *vars.Scope, name string) (any, bool) {
	twin, known := connectionTwins[name]
	if !known {
		return nil, false
	}
	if v, ok := scope.Defined(twin); ok {
		return v, true
	}
	settings := j.runner.Vars.Config
	keywordOr := func(keyword playbook.Keyword, otherwise any) any {
		if v := j.Task.Setting(keyword); value.Truthy(v) {
			return v
		}
		return otherwise
	}
	var v any
	switch name {
	case "ansible_host", "ansible_ssh_host":
		v = scope.Owner()
	case "ansible_connection":
		v = keywordOr(playbook.Connection, j.runner.Connection)
	case "ansible_user", "ansible_ssh_user":
		v = keywordOr(playbook.RemoteUser, cmp.Or(j.runner.Login.User, settings.RemoteUser))
	case "ansible_port", "ansible_ssh_port":
		v = keywordOr(playbook.Port, settings.RemotePort)
	case "ansible_password", "ansible_ssh_pass":
		v = j.runner.Login.Password
	case "ansible_timeout", "ansible_ssh_timeout":
		v = cmp.Or(j.runner.Login.Timeout, settings.Timeout)
	case "ansible_private_key_file", "ansible_ssh_private_key_file":
		v = cmp.Or(j.runner.Login.PrivateKeyFile, settings.PrivateKeyFile)
	case "ansible_shell_executable":
		v = settings.Executable
	default:
		return settings.Pipelining, true
	}
	if !value.Truthy(v) {
		return nil, false
	}
	return v, true
}
