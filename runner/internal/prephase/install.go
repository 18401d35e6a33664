package prephase

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/modspec"
	"hoist/runner/internal/playbook"
	"hoist/runner/internal/value"
)

func mayInstall(task *playbook.Task) bool {
	return task.Module.Spec.Has(modspec.Installs | modspec.RunsCommand)
}

func (p *planner) installs(task *playbook.Task) bool {
	if !mayInstall(task) || task.Module.Spec.Has(modspec.Installs) {
		return mayInstall(task)
	}
	for _, key := range []string{modspec.RawParams, "cmd", "argv"} {
		command := task.Args.At(key)
		if _, templated := command.(*value.Template); templated && p.siteOf(task) == onController {
			// The program's name may be in a variable.
			if rendered, why := p.known(&step{Decision: Decision{Task: task}, index: len(p.steps)}, command); why == "" {
				command = rendered
			}
		}
		var words []string
		for _, word := range value.Listify(command) {
			words = append(words, value.Str(word))
		}
		if runsInstaller(strings.Join(words, " ")) {
			return true
		}
	}
	return false
}

var (
	templates = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\{\{.*?\}\}`) })
	breaks    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)\\{%.*?%\\}|[;&|(){}`\n]") })
	// launchers run the command that follows them, after options and operands of their own.
	launchers = strings.Fields("! bash bundle command dash do elif else env exec flock if ionice nice nohup runuser sh su sudo " +
		"then time timeout until while xargs")
)

// runsInstaller reports whether any command of a shell script clones, or installs roles or Puppet modules.
func runsInstaller(script string) bool {
	if !slices.ContainsFunc([]string{"git", "galaxy", "puppet", "r10k"}, func(hint string) bool { return strings.Contains(script, hint) }) {
		return false
	}
	script = strings.NewReplacer("\\\n", " ", `"`, "", "'", "").Replace(templates().ReplaceAllString(script, "X"))
	for _, command := range breaks().Split(script, -1) {
		words := strings.Fields(command)
		for len(words) > 0 && strings.Contains(words[0], "=") {
			words = words[1:]
		}
		for i := range words {
			if isInstaller(path.Base(words[i]), words[i+1:]) {
				return true
			}
			if !slices.Contains(launchers, path.Base(words[0])) {
				break
			}
		}
	}
	return false
}

func isInstaller(program string, args []string) bool {
	switch program {
	case "r10k", "librarian-puppet":
		return true
	case "ansible-galaxy":
		return slices.Contains(args, "install")
	case "puppet":
		return strings.Contains(strings.Join(args, " "), "module install")
	case "git":
		for i := 0; i < len(args); i++ {
			if slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree"}, args[i]) {
				i++
			} else if !strings.HasPrefix(args[i], "-") {
				return slices.Contains([]string{"clone", "fetch", "pull"}, args[i])
			}
		}
	}
	return false
}
