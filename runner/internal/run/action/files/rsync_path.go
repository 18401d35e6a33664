package files

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host"
)

// A command before rsync that has one of these may change the shell in which rsync starts, so it cannot run apart.
var shellState = once.Regexp(`(^|[;&|({]|\bthen|\belse|\bdo)\s*(cd|pushd|umask|ulimit|export|unset|source|\.|eval|exec|alias|\w+=\S*)($|[\s;&|])|\|\|`)

// readRsyncPath settles who runs the host's end. The native code knows [COMMAND &&] [sudo [-u USER]] rsync.
func (t *transfer) readRsyncPath(line string) (err error) {
	c := t.context
	t.loginLine, t.farProgram = line, "rsync"
	if t.within {
		return nil // it matters only to a path that names another machine
	}
	if user := conn.CredentialsOf(t.host).SudoUser; line == "" && user != "" {
		t.loginLine = shell.Join([]string{"sudo", "-u", user, "rsync"})
	}
	if slices.ContainsFunc(t.flags, func(flag string) bool { return strings.HasPrefix(flag, "--rsync-path") }) {
		t.farProgram = ""
		return nil
	}
	if line == "" {
		return nil
	}
	prelude, command := "", line
	if at := strings.LastIndex(line, "&&"); at >= 0 {
		prelude, command = line[:at], line[at+2:]
	}
	words, user := strings.Fields(command), ""
	if len(words) > 1 && path.Base(words[0]) == "sudo" {
		words, user = words[1:], "root"
	}
	if user != "" && len(words) > 2 && words[0] == "-u" {
		words, user = words[2:], words[1]
	}
	if len(words) != 1 || path.Base(words[0]) != "rsync" || strings.ContainsAny(command, "$`'\";|") || shellState().MatchString(prelude) {
		t.needRsync(fmt.Errorf("rsync_path '%s'", line))
		t.farProgram = ""
		return nil
	}
	t.prelude, t.farProgram = prelude, words[0]
	// As in Ansible, rsync_path takes the place of become.
	t.far.session, err = c.SessionAs(c.Host, user)
	return err
}

// runPrelude runs the command that rsync_path puts before rsync, once.
func (t *transfer) runPrelude() error {
	line := t.prelude
	if line == "" || t.context.Check {
		return nil
	}
	t.prelude = ""
	login, err := t.context.SessionAs(t.context.Host, "")
	if err != nil {
		return err
	}
	out, err := login.Raw(t.context.Ctx, line, nil)
	if err == nil && out.RC != 0 {
		err = &host.CommandError{Line: line, Output: host.Output(out)}
	}
	return err
}
