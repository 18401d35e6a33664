package prephase

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

func mayInstall(task *playbook.Task) bool {
	return task.Module.Spec.Has(modspec.Installs | modspec.RunsCommand)
}

// installs reports whether a step on the controller clones, or installs roles or Puppet modules, and does nothing else.
func (p *planner) installs(s *step) bool {
	switch {
	case s.where != onController || !mayInstall(s.Task):
		return false
	case s.Task.Module.Spec.Has(modspec.Installs):
		return true
	}
	// With no shell, what is not known of a line can only be arguments.
	hasShell := s.native() != "command" && !s.Task.Args.Has("argv")
	return !slices.ContainsFunc(p.commandLines(s), func(line string) bool { return !isInstall(line) || hasShell && hasOpenGap(line) })
}

// commandLines sketches the command that a step runs, for each item.
func (p *planner) commandLines(s *step) []string {
	args := s.Task.Args
	var lines []string
	for _, item := range p.items(s) {
		line := p.sketch(s, args.At(modspec.RawParams), item) + p.sketch(s, args.At("cmd"), item)
		if argv, given := args.Get("argv"); given {
			if rendered, why := p.knownFor(s, argv, item); why == "" {
				argv = rendered
			}
			var words []string
			for _, word := range value.Listify(argv) {
				words = append(words, p.sketch(s, word, item))
			}
			line = shell.Join(words)
		}
		lines = append(lines, line)
	}
	return lines
}

// remotes finds the host in scheme://user@host/path and in user@host:path.
var remotes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:://|^|[\s'"])(?:[^\s/@]+@)?([\w.-]+):|://(?:[^\s/@]+@)?([\w.-]+)/`)
})

// fetchesFromHost returns the host of the batch that an install names as its source, or "".
func (p *planner) fetchesFromHost(s *step) string {
	if !s.install {
		return ""
	}
	var named []string
	for _, found := range remotes().FindAllStringSubmatch(strings.Join(append(p.sketches(s, s.argument("repo")), p.commandLines(s)...), " "), -1) {
		named = append(named, found[1]+found[2])
	}
	if named == nil {
		return ""
	}
	for _, host := range p.Hosts {
		if slices.Contains(named, host.Name) || slices.Contains(named, p.connectionVariable(host, "ansible_host")) {
			return host.Name
		}
	}
	return ""
}
