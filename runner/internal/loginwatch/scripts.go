package loginwatch

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/nss"
)

// A longer script is a library, such as that of completion, and is not searched for what it reads.
const maxScript = 32 << 10

// startupFiles are the scripts that a shell reads for any command, and those that it reads as a login shell.
type startupFiles struct{ always, profile []string }

var (
	posixProfile = []string{"/etc/profile", "/etc/profile.d/*.sh", "~/.profile"}
	cShell       = startupFiles{always: []string{"/etc/csh.cshrc", "~/.tcshrc", "~/.cshrc"}, profile: []string{"/etc/csh.login", "~/.login"}}

	shells = map[string]startupFiles{
		"bash": {
			always:  []string{"/etc/bash.bashrc", "~/.bashrc"},
			profile: append([]string{"~/.bash_profile", "~/.bash_login"}, posixProfile...),
		},
		"zsh": {
			always:  []string{"/etc/zshenv", "/etc/zsh/zshenv", "~/.zshenv"},
			profile: []string{"/etc/zprofile", "/etc/zsh/zprofile", "~/.zprofile", "~/.zlogin"},
		},
		"fish": {always: []string{"/etc/fish/config.fish", "/etc/fish/conf.d/*.fish", "~/.config/fish/config.fish", "~/.config/fish/conf.d/*.fish"}},
		"csh":  cShell, "tcsh": cShell,
	}
)

// addScripts watches what a user's shell reads as it starts.
func (w *Watch) addScripts(user nss.User, asLogin bool) {
	startup, known := shells[filepath.Base(user.Shell)]
	if !known {
		startup.profile = posixProfile
	}
	scripts := startup.always
	if asLogin {
		scripts = slices.Concat(scripts, startup.profile)
	}
	for _, script := range scripts {
		w.addScript(script, user, 0)
	}
}

// addScript follows the files that a script reads under a plain name. One whose name it works out goes unseen.
func (w *Watch) addScript(word string, user nss.User, depth int) {
	pattern := scriptPath(word, user)
	if pattern == "" || depth > maxDepth {
		return
	}
	for _, path := range w.expand(pattern) {
		if info, err := os.Stat(w.root + path); err == nil && info.Size() > maxScript {
			w.add(path)
			continue
		}
		lines, _ := w.read(path)
		for _, line := range lines {
			for _, named := range sourcedBy(line) {
				w.addScript(named, user, depth+1)
			}
		}
	}
}

// sourcedBy returns the words of a line that follow `.` or `source`, and the patterns that a `for` goes through.
func sourcedBy(line string) (named []string) {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t;&|", r) })
	for i, word := range words[min(1, len(words)):] {
		previous := words[i]
		sourced := previous == "." || previous == `\.` || previous == "source"
		if sourced || words[0] == "for" && strings.Contains(word, ".d/") {
			named = append(named, word)
		}
	}
	return named
}

// scriptPath expands a word as the user's shell would have, or returns "".
func scriptPath(word string, user nss.User) string {
	word = strings.NewReplacer(`"`, "", "'", "").Replace(word)
	if rest, found := strings.CutPrefix(word, "~/"); found {
		word = "${HOME}/" + rest
	}
	known := !strings.ContainsAny(word, "(`")
	path := os.Expand(word, func(name string) string {
		text := os.Getenv(name)
		if name == "HOME" {
			text = user.Home
		}
		known = known && text != ""
		return text
	})
	if !known {
		return ""
	}
	if !filepath.IsAbs(path) {
		return filepath.Join(user.Home, path)
	}
	return filepath.Clean(path)
}
