package footprint

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// CanInstall reports whether a task's module is an install with some arguments. It is cheap, unlike describing a step.
func CanInstall(task *playbook.Task) bool {
	return task.Module.Spec.Has(modspec.Installs | modspec.RunsCommand)
}

func (s *Step) onlyInstalls() bool {
	switch {
	case !CanInstall(s.Task):
		return false
	case s.Task.Module.Spec.Has(modspec.Installs):
		return true
	}
	// With no shell, what is not known of a line can only be arguments.
	hasShell := !native(s.Task).Has(modspec.NoShell) && argument(s.Task, modspec.Argv) == nil
	return !slices.ContainsFunc(s.commandLines(), func(line string) bool { return !isInstall(line) || hasShell && hasOpenGap(line) })
}

// commandLines returns the command that the step runs as a partial text, for each item.
func (s *Step) commandLines() []string {
	argv := argument(s.Task, modspec.Argv)
	if argv == nil {
		return s.partialTexts(argument(s.Task, modspec.Command))
	}
	var lines []string
	for _, item := range s.items() {
		list, doubt := s.knownFor(argv, item)
		if doubt != "" {
			list = argv
		}
		var words []string
		for _, word := range value.Listify(list) {
			words = append(words, s.partialText(word, item))
		}
		lines = append(lines, shell.Join(words))
	}
	return lines
}

// installerPaths takes each word of an installer's line for a path that it may write, and its working folder too.
// The playbook's own folder counts only for a pull, since every script starts there.
func (s *Step) installerPaths() (paths []string) {
	for _, chdir := range s.partialTexts(argument(s.Task, modspec.WorkingFolder)) {
		folder := s.batch.Absolute(knownPart(chdir))
		for _, line := range s.commandLines() {
			words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n'\";&|=()<>", r) })
			pullsHere := slices.Contains(words, "pull") && !slices.Contains(words, "cd") && !slices.Contains(words, "-C")
			if pullsHere || !holds(folder, s.batch.Absolute("")) {
				paths = append(paths, folder)
			}
			for _, word := range words {
				if known := knownPart(word); known != "" {
					paths = append(paths, absoluteIn(folder, known))
				}
			}
		}
	}
	return paths
}

// remotes finds the host in scheme://user@host/path and in user@host:path.
var remotes = once.Regexp(`(?:://|^|[\s'"])(?:[^\s/@]+@)?([\w.-]+):|://(?:[^\s/@]+@)?([\w.-]+)/`)

// FetchesFromHost returns the host of the batch that an install names as its source, or "".
func (s *Step) FetchesFromHost() string {
	if !s.Installs {
		return ""
	}
	texts := slices.Concat(s.partialTexts(argument(s.Task, modspec.URL)), s.commandLines())
	var named []string
	for _, found := range remotes().FindAllStringSubmatch(strings.Join(texts, " "), -1) {
		named = append(named, found[1]+found[2])
	}
	if named == nil {
		return ""
	}
	for _, host := range s.batch.Hosts {
		if slices.Contains(named, host.Name) || slices.Contains(named, s.batch.connectionVariable(host, "ansible_host")) {
			return host.Name
		}
	}
	return ""
}
