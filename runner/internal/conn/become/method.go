// Package become runs a command as another user, through sudo or su, and answers their password prompts.
package become

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
)

// The methods.
const (
	Sudo = "sudo"
	Su   = "su"
)

// Method says how to become a user. The zero value stays the login user.
type Method struct {
	// Name is Sudo or Su.
	Name, User string
	// Exe and Flags are shell text, and have defaults.
	Exe, Flags string
	Password   string
	// Dir is the folder that sudo starts in.
	Dir string
}

// Wrap returns the line that runs script with the program sh as the method's user.
// Under become, it reports Granted before the script starts. Up to the script, sudo sees the command that
// it sees from Ansible, because sudoers rules are written to match that.
func (m Method) Wrap(sh, script, token string) (string, error) {
	if m.Name == "" {
		return sh + " -c " + shell.Quote(script), nil
	}
	command := sh + " -c " + shell.Quote("echo "+marker(token)+" ; "+script)
	if m.Name == Su {
		return strings.Join([]string{m.suProgram(token), m.Flags, shell.Quote(m.User), "-c", shell.Quote(command)}, " "), nil
	}
	flags, err := m.sudoFlags(token)
	if err != nil {
		return "", err
	}
	line := strings.Join([]string{cmp.Or(m.Exe, Sudo), flags, "-u", shell.Quote(m.User), command}, " ")
	if m.Dir != "" {
		line = "cd " + shell.Quote(m.Dir) + " && " + line
	}
	return line, nil
}

// Typed reports whether the password, if there is a terminal, is read from there. sudo takes it from stdin instead.
func (m Method) Typed() bool {
	_, _, viaSudo := m.cutSudo()
	return m.Name == Su && !viaSudo
}

// cutSudo takes apart the common become_exe "sudo su -", where it is sudo that asks.
func (m Method) cutSudo() (sudo, rest string, found bool) {
	sudo, rest, found = strings.Cut(strings.TrimSpace(m.Exe), " ")
	return sudo, rest, found && path.Base(sudo) == Sudo
}

func (m Method) suProgram(token string) string {
	sudo, rest, viaSudo := m.cutSudo()
	switch {
	case !viaSudo:
		return cmp.Or(m.Exe, Su)
	case m.Password == "":
		return sudo + " -n " + rest
	}
	return sudo + " -S -p " + sudoPrompt(token) + " " + rest
}

// sudoFlags makes sudo ask on stdin when there is a password, and never wait for one when there is none.
func (m Method) sudoFlags(token string) (string, error) {
	text := cmp.Or(m.Flags, "-H -S -n")
	flags, err := shell.Split(text)
	if err != nil {
		return "", fmt.Errorf("become_flags cannot be read: %w", err)
	}
	if m.Password == "" {
		if slices.Contains(flags, "-n") {
			return text, nil
		}
		return "-n " + text, nil
	}
	flags = withoutNonInteractive(flags)
	if !slices.Contains(flags, "-S") {
		flags = append(flags, "-S")
	}
	return shell.Join(append(flags, "-p", sudoPrompt(token))), nil
}

// withoutNonInteractive drops -n, also from a cluster such as -HSn, but not from a flag's value.
func withoutNonInteractive(flags []string) []string {
	const takeValue = "CDghpRrTtUu"
	var kept []string
	for _, flag := range flags {
		if strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--") {
			end := strings.IndexAny(flag+"u", takeValue)
			flag = strings.ReplaceAll(flag[:end], "n", "") + flag[end:]
		}
		if flag != "-" && flag != "--non-interactive" {
			kept = append(kept, flag)
		}
	}
	return kept
}

func sudoPrompt(token string) string { return "password-for-" + token + ":" }
