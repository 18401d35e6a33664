package prephase

import (
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
)

// steersLogins returns a file that is written and that decides which machine a login reaches, or as whom. Otherwise it returns "".
func (p *planner) steersLogins(written *writing) string {
	if len(written.paths) == 0 {
		return ""
	}
	if p.loginFiles == nil {
		p.loginFiles = p.findLoginFiles()
	}
	if i := slices.IndexFunc(p.loginFiles, written.covers); i >= 0 {
		return p.loginFiles[i]
	}
	return ""
}

// findLoginFiles lists the files that every login reads, and those that the hosts' keys and ssh arguments name.
func (p *planner) findLoginFiles() []string {
	settings := p.Vars.Config
	texts := []string{settings.PrivateKeyFile, settings.SSHArgs, settings.SSHCommonArgs, settings.SSHExtraArgs}
	for _, host := range p.Hosts {
		for _, name := range loginVariables {
			texts = append(texts, p.connectionVariable(host, name))
		}
	}
	words := strings.FieldsFunc(strings.Join(texts, " "), func(r rune) bool { return strings.ContainsRune(" '\"=", r) })
	slices.Sort(words)
	files := []string{p.absolute("~/.ssh")}
	for _, name := range []string{"/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/ssh"} {
		files = append(files, p.absolute(name))
	}
	for _, word := range slices.Compact(words) {
		// ssh starts where the command was typed.
		if path, err := filepath.Abs(pypath.ExpandUser(word, pypath.Home)); err == nil && pypath.IsFile(path) {
			files = append(files, pypath.Real(path))
		}
	}
	return files
}

var loginVariables = strings.Fields("ansible_private_key_file ansible_ssh_private_key_file ansible_ssh_args ansible_ssh_common_args ansible_ssh_extra_args")

// connectionVariable returns a host's variable as text, unrendered if that would do more than read.
func (p *planner) connectionVariable(host *vars.Host, name string) string {
	scope, err := p.Play.Scope(host, p.Play.Context)
	if err != nil {
		return ""
	}
	v, defined := scope.Defined(name)
	if !defined {
		return ""
	}
	if templar := scope.Templar(); templar.Trace(v).Harmless() {
		if rendered, err := templar.Resolve(v); err == nil {
			v = rendered
		}
	}
	return value.Str(v)
}
