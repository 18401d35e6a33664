package prephase

import (
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/shell"
	"hoist/runner/internal/value"
)

func mayInstall(task *playbook.Task) bool {
	return task.Module.Spec.Has(modspec.Installs | modspec.RunsCommand)
}

// installs reports whether a step on the controller clones, or installs roles or Puppet modules, and does nothing else.
func (p *planner) installs(s *step) bool {
	if s.where != onController || !mayInstall(s.Task) {
		return false
	}
	return s.Task.Module.Spec.Has(modspec.Installs) || isInstall(p.commandLine(s))
}

// commandLine sketches the command that a step runs.
func (p *planner) commandLine(s *step) string {
	args := s.Task.Args
	if !args.Has("argv") {
		return p.sketch(s, args.At(modspec.RawParams)) + p.sketch(s, args.At("cmd"))
	}
	argv := args.At("argv")
	if rendered, why := p.known(s, argv); why == "" {
		argv = rendered
	}
	var words []string
	for _, word := range value.Listify(argv) {
		words = append(words, p.sketch(s, word))
	}
	return shell.Join(words)
}
