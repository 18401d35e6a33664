package loginwatch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/nss"
	"hoist/runner/internal/wire"
)

func (w *Watch) addSudoers() {
	main := "/etc/sudoers"
	settings, _ := w.read("/etc/sudo.conf")
	for _, word := range strings.Fields(strings.Join(settings, " ")) {
		if path, named := strings.CutPrefix(word, "sudoers_file="); named {
			main, _, _ = strings.Cut(path, ":")
		}
	}
	w.addRules(main, 0)
	if !w.files[w.root+main].Exists() {
		w.addRules("/usr/etc/sudoers", 0)
	}
	// A user who cannot read the main file can still see that the usual folder changes.
	w.addRulesIn("/etc/sudoers.d", 0)
	if slices.ContainsFunc(nss.Sources("sudoers"), func(source string) bool { return source != "files" }) {
		w.sudoMayLimit = true
	}
}

func (w *Watch) addRules(path string, depth int) {
	if depth > maxDepth {
		w.sudoMayLimit = true
		return
	}
	lines, err := w.read(path)
	w.noteUnread(err)
	for _, line := range lines {
		directive := strings.Fields(line)[0]
		named := strings.TrimSpace(line[len(directive):])
		switch directive {
		case "@include", "#include":
			w.addRules(includedPath(path, named), depth+1)
		case "@includedir", "#includedir":
			w.addRulesIn(includedPath(path, named), depth+1)
		default:
			w.sudoMayLimit = w.sudoMayLimit || wire.HasSudoTimeout(line)
			w.addEnvironmentFiles(line)
		}
	}
}

func (w *Watch) addRulesIn(folder string, depth int) {
	paths, err := w.list(folder, "*")
	w.noteUnread(err)
	for _, path := range paths {
		w.addRules(path, depth)
	}
}

func (w *Watch) noteUnread(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		w.sudoMayLimit = true
	}
}

// addEnvironmentFiles watches the env_file and restricted_env_file of a line of Defaults.
func (w *Watch) addEnvironmentFiles(line string) {
	for _, rest := range strings.Split(line, "env_file")[1:] {
		path, _, _ := strings.Cut(strings.TrimLeft(rest, " \t="), ",")
		if path = strings.Trim(path, "\" \t\\"); filepath.IsAbs(path) {
			w.add(path)
		}
	}
}

func includedPath(from, named string) string {
	named = strings.ReplaceAll(strings.Trim(named, `"`), `\ `, " ")
	if strings.Contains(named, "%h") {
		host, _ := os.Hostname()
		short, _, _ := strings.Cut(host, ".")
		named = strings.ReplaceAll(named, "%h", short)
	}
	if filepath.IsAbs(named) {
		return filepath.Clean(named)
	}
	return filepath.Join(filepath.Dir(from), named)
}
