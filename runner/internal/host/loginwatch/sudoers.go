package loginwatch

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/nss"
	"hoist/runner/internal/protocol/wire"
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
	if slices.ContainsFunc(nss.Sources("sudoers"), func(source string) bool { return source != "files" }) {
		w.sudoMayLimit = true
		w.miss(wire.Anywhere)
	}
}

func (w *Watch) addRules(path string, depth int) {
	if depth > maxDepth {
		w.sudoMayLimit = true
		w.miss(wire.OnTheHost)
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
			w.rules = append(w.rules, line)
			w.sudoMayLimit = w.sudoMayLimit || wire.HasSudoTimeout(line)
			w.addEnvironmentFiles(line)
			w.miss(ruleReach(line))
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

func (w *Watch) noteUnread(err error) { w.sudoMayLimit = w.sudoMayLimit || isUnread(err) }

// ruleReach says what else a line depends on: netgroups and the groups of a plugin, or the host's names and addresses.
func ruleReach(line string) wire.Reach {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t,!()", r) })
	if slices.ContainsFunc(words, isForeignGroup) {
		return wire.Anywhere
	}
	before, _, assigns := strings.Cut(line, "=")
	subjects := strings.Fields(before)
	switch {
	case strings.HasPrefix(line, "Defaults@"):
		return wire.OnTheHost
	case !assigns || len(subjects) < 2 || strings.HasPrefix(line, "Defaults") || strings.HasSuffix(subjects[0], "_Alias"):
		return wire.Nowhere
	case subjects[len(subjects)-1] != "ALL":
		return wire.OnTheHost
	}
	return wire.Nowhere
}

func isForeignGroup(word string) bool {
	word = strings.TrimPrefix(word, "Defaults:")
	return strings.HasPrefix(word, "%:") || len(word) > 1 && word[0] == '+' && word[1] != '='
}

// addEnvironmentFiles watches the env_file and restricted_env_file of a line of Defaults.
func (w *Watch) addEnvironmentFiles(line string) {
	for _, rest := range strings.Split(line, "env_file")[1:] {
		path, _, _ := strings.Cut(strings.TrimLeft(rest, " \t="), ",")
		path = strings.Trim(path, "\" \t\\")
		if filepath.IsAbs(path) {
			w.add(path)
		}
	}
}

func includedPath(from, named string) string {
	named = strings.ReplaceAll(strings.Trim(named, `"`), `\ `, " ")
	if strings.Contains(named, "%h") {
		short, _, _ := strings.Cut(hostName(), ".")
		named = strings.ReplaceAll(named, "%h", short)
	}
	if filepath.IsAbs(named) {
		return filepath.Clean(named)
	}
	return filepath.Join(filepath.Dir(from), named)
}
