package packages

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// checkForeseeable refuses what a preview cannot ask about: a wrapper may write, and pacman fetches a URL even to print a plan.
func (r *pacmanRun) checkForeseeable(names []string) error {
	if filepath.Base(r.Executable) != "pacman" {
		return r.Unforeseeable("runs " + filepath.Base(r.Executable))
	}
	for _, name := range names {
		if strings.Contains(name, "://") || isPacmanFile(name) && (!filepath.IsAbs(name) || r.Shadowed(name)) {
			return r.Unforeseeable("installs or removes a package file that pacman cannot read yet")
		}
	}
	return nil
}

func (r *pacmanRun) isBehind() bool {
	return isResolverBehind(r.Host, "/etc/pacman.conf", "/etc/pacman.d")
}

// correctPlan turns the plan of a pacman that does not see the shadow, or its failure, into that of the real run.
func (r *pacmanRun) correctPlan(words machine.Argv, planned []host.PackageTarget, failure error) ([]host.PackageTarget, error) {
	removes := words[0] == "--remove"
	if len(planned) == 0 && words[0] != "--upgrade" {
		for _, word := range words {
			if !strings.HasPrefix(word, "--") {
				name := host.BareName(filepath.Base(word))
				planned = append(planned, host.PackageTarget{Name: name, Version: cmp.Or(r.installed[name], host.UnknownVersion)})
			}
		}
	}
	if len(planned) == 0 {
		return nil, failure
	}
	return slices.DeleteFunc(planned, func(p host.PackageTarget) bool {
		if removes {
			return !r.isInstalled(p.Name)
		}
		return r.installed[p.Name] == p.Version
	}), nil
}
