package boot

import (
	"cmp"
	_ "embed" // for boot.sh
	"fmt"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/conn/become"
	"hoist/runner/internal/protocol/wire"
)

//go:embed boot.sh
var source string

var oneLine = sync.OnceValue(func() string {
	var lines []string
	for line := range strings.Lines(source) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
})

// The reports of boot.sh.
const (
	reportCached  = "cached"
	reportNeed    = "need"
	reportStored  = "stored"
	reportRefused = "refused"
	reportNowhere = "nowhere"
)

// commandLine starts the agent as the spec's user. Where become needs a terminal, the login user's
// agent starts first, only to provide one.
func (l *launch) commandLine(token string) (string, error) {
	method := l.Become
	script := l.script(token, cmp.Or(method.User, l.LoginUser), l.folders(l.Guest), wire.ModeServe, l.session().String())
	if l.typed() {
		script = "exec <&1; " + script
	}
	line, err := wrap(method, l.Shell, script, token)
	if err != nil || !l.terminal {
		return line, err
	}
	mode := wire.ModeTerminal
	if l.typed() {
		mode = wire.ModeTyped
	}
	return wrap(become.Method{}, l.Shell, l.script(token, l.LoginUser, l.folders(false), mode, line), token)
}

// wrap makes sure that the script reaches sh as it is, whatever shells lie on the way: csh and fish
// read some characters even between single quotes, and `sudo -i` leaves dollar signs to the user's shell.
func wrap(method become.Method, sh, script, token string) (string, error) {
	if method.ExpandsVariables() || strings.ContainsAny(script, "!\\\n") {
		script = escaped(script)
	}
	return method.Wrap(sh, script, token)
}

// escaped returns a script that does the same, and spells in octal each character that another shell may act on.
func escaped(script string) string {
	var format strings.Builder
	for _, b := range []byte(script) {
		if b < ' ' || b > '~' || strings.IndexByte("$!\\'\"`%", b) >= 0 {
			fmt.Fprintf(&format, `\%03o`, b)
		} else {
			format.WriteByte(b)
		}
	}
	return "eval \"`printf '" + format.String() + "'`\""
}

func (l *launch) session() *wire.Session {
	method := l.Become
	shellFlags := strings.Fields(l.Shell)
	return &wire.Session{
		LoginUser: l.LoginUser, SSH: l.SSH, Sudo: method.UsesSudo(), Su: method.Name == become.Su, SudoLimit: method.SetsTimeout(),
		Profile: method.StartsLoginShell() || slices.Contains(shellFlags, "-l") || slices.Contains(shellFlags, "--login"),
	}
}

// typed reports whether become reads its password from a terminal on stdin.
func (l *launch) typed() bool { return l.terminal && l.Become.Typed() }

func (l *launch) script(token, user string, folders []string, mode string, args ...string) string {
	self, fresh := "", ""
	if l.Local {
		self = ownExecutable()
	}
	if l.fresh {
		self, fresh = "", "yes"
	}
	return strings.Join([]string{
		"h_token=" + token, "h_build=" + buildID(), "h_name=" + cacheName(user), "h_self=" + word(self), "h_fresh=" + fresh,
		`h_exec() { exec "${1}" ` + wire.AgentFlag + " " + mode + " " + token + ` "${h_start}" ` + shell.Join(args) + "; }",
		"set -- " + strings.Join(folders, " "), oneLine(),
	}, "; ")
}

// folders lists, as shell words, where the cache may go. A guest's home comes late, because
// a service's home is its data, which may be served or backed up.
func (l *launch) folders(guest bool) []string {
	var folders []string
	for _, folder := range l.SystemFolders {
		folders = append(folders, folderWord(folder))
	}
	at := 0
	if guest {
		at = len(folders)
	}
	folders = slices.Insert(folders, at, `"${HOME:-/nonexistent}"`)
	if l.Folder != "" {
		folders = slices.Insert(folders, 0, folderWord(l.Folder))
	}
	return append(folders, "/dev/shm")
}

// folderWord leaves ~ and $NAME for the host's shell to expand.
func folderWord(path string) string {
	if strings.ContainsAny(path, " \t\n\"'`\\;&|<>()*?[]#!") {
		return shell.Quote(path)
	}
	return path
}

func word(text string) string {
	if text == "" {
		return ""
	}
	return shell.Quote(text)
}

func cacheName(user string) string {
	return ".hoist-" + strings.Map(func(r rune) rune {
		if shell.Quote(string(r)) != string(r) || r == '/' {
			return '_'
		}
		return r
	}, user)
}
