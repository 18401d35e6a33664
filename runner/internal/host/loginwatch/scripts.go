package loginwatch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
)

// startupFiles are the scripts that each shell reads before a command, when it is no login shell.
var startupFiles = map[string][]string{
	"": nil, "sh": nil, "ash": nil, "dash": nil, "ksh": nil, "mksh": nil,
	"bash": {"/etc/bash.bashrc", "~/.bashrc"},
	"zsh":  {"/etc/zshenv", "/etc/zsh/zshenv", "~/.zshenv"},
}

// addScripts watches what a user's shell reads as it starts.
func (w *Watch) addScripts(user nss.User) {
	scripts, known := startupFiles[user.Shell[strings.LastIndexByte(user.Shell, '/')+1:]]
	if !known || os.Getenv("BASH_ENV") != "" {
		w.miss(wire.OnTheHost)
	}
	for _, path := range scripts {
		if name, inHome := strings.CutPrefix(path, "~/"); inHome {
			path = filepath.Join(user.Home, name)
		}
		lines, _ := w.read(path)
		if !onlyAssigns(lines) {
			w.miss(wire.OnTheHost)
		}
	}
}

// onlyAssigns reports whether all that a script does, in a shell that is not interactive, follows from its text.
func onlyAssigns(lines []string) bool {
	for i, line := range lines {
		if returnsEarly(lines[i:]) {
			return true
		}
		if !isPlain(line) {
			return false
		}
	}
	return true
}

// plainLine matches assignments, and builtins that only set something, with no substitution but that of variables.
var plainLine = sync.OnceValue(func() *regexp.Regexp {
	const (
		variable   = `\$(\w+|\{\w+\})`
		word       = `([\w/.,:=+@%~-]|` + variable + `|'[^']*'|"([^"$\\\x60]|` + variable + `)*")+`
		assignment = `\w+=(` + word + `)?`
		setting    = `(export|unset|umask|ulimit|alias|shopt)(\s+` + word + `)+`
	)
	return regexp.MustCompile(`^(` + assignment + `(\s+` + assignment + `)*|` + setting + `);?(\s+#.*)?$`)
})

// A script that sets PS1 may get past the test for an interactive shell.
func isPlain(line string) bool {
	return !strings.Contains(line, "PS1") && plainLine().MatchString(line)
}

// earlyReturns are the usual ways to leave the rest of a script to interactive shells, without blanks, quotes and semicolons.
var earlyReturns = []string{
	"case$-in*i*)*)returnesac",
	"[-z$PS1]&&return", "[[-z$PS1]]&&return", "[-n$PS1]||return",
	"[[$-!=*i*]]&&return", "[[$-==*i*]]||return", "[[$-=*i*]]||return",
	"if[[$-!=*i*]]thenreturnfi", "if[-z$PS1]thenreturnfi",
}

// maxReturnLines is how many lines one of earlyReturns may be spread over.
const maxReturnLines = 7

func returnsEarly(lines []string) bool {
	squeezed := ""
	for _, line := range lines[:min(len(lines), maxReturnLines)] {
		squeezed += strings.Map(dropSeparator, line)
		if slices.Contains(earlyReturns, squeezed) {
			return true
		}
	}
	return false
}

func dropSeparator(r rune) rune {
	if strings.ContainsRune(" \t;\"{}", r) {
		return -1
	}
	return r
}
