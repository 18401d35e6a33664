package footprint

import (
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/vars"
)

// LoginFileIn returns a file that is written and that decides which machine a login reaches, or as whom. Otherwise it returns "".
func (b *Batch) LoginFileIn(written *Writes) string {
	if len(written.Paths) == 0 {
		return ""
	}
	if b.loginFiles == nil {
		b.loginFiles = b.findLoginFiles()
	}
	if i := slices.IndexFunc(b.loginFiles, written.Covers); i >= 0 {
		return b.loginFiles[i]
	}
	return ""
}

// findLoginFiles lists the files that every login reads, and those that the hosts' keys and ssh arguments name.
func (b *Batch) findLoginFiles() []string {
	settings := b.Vars.Config
	texts := []string{settings.PrivateKeyFile, settings.SSHArgs, settings.SSHCommonArgs, settings.SSHExtraArgs}
	for _, host := range b.Hosts {
		for _, name := range loginVariables {
			texts = append(texts, b.connectionVariable(host, name))
		}
	}
	words := strings.FieldsFunc(strings.Join(texts, " "), func(r rune) bool { return strings.ContainsRune(" '\"=", r) })
	slices.Sort(words)
	files := []string{b.Absolute("~/.ssh")}
	for _, name := range []string{"/etc/hosts", "/etc/nsswitch.conf", "/etc/resolv.conf", "/etc/ssh"} {
		files = append(files, b.Absolute(name))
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
func (b *Batch) connectionVariable(host *vars.Host, name string) string {
	scope, err := b.Play.Scope(host, b.Play.Context)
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
