package packages

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

func (a *aptRun) removeNamed(wishes []wish) error {
	var doomed []string
	for _, pattern := range wishes {
		matches := []wish{pattern}
		if isGlob(pattern.name) {
			matches = pattern.matching(slices.Collect(maps.Keys(a.status.entries)))
		}
		for _, w := range matches {
			if entry := a.status.find(w.name); entry.isUnpacked() && w.accepts(entry.version) || a.Purge && entry.hasFiles() && !entry.isUnpacked() {
				doomed = append(doomed, w.name)
			}
		}
	}
	if doomed == nil {
		return nil
	}
	return a.aptGet(machine.Argv{}.If(a.Purge, "--purge").If(a.Autoremove, "--auto-remove").With("remove").With(doomed...))
}

func (a *aptRun) installNamed(wishes []wish) error {
	wishes, err := a.expandNames(wishes)
	if err != nil {
		return err
	}
	targets, err := a.choose(slices.DeleteFunc(slices.Clone(wishes), a.isSettled))
	if err != nil {
		return err
	}
	if len(targets) > 0 || a.State == "fixed" {
		options := a.installOptions().If(a.OnlyUpgrade, "--only-upgrade").If(a.State == "fixed", "--fix-broken").If(a.Autoremove, "--auto-remove")
		if err := a.aptGet(options.With("install").With(targets...)); err != nil {
			return err
		}
	}
	return a.markManual(wishes)
}

func (a *aptRun) expandNames(wishes []wish) (expanded []wish, err error) {
	var known []string
	for _, w := range wishes {
		if !isGlob(w.name) {
			expanded = append(expanded, w)
			continue
		}
		if known == nil {
			out, err := a.Run("apt-cache", "pkgnames")
			if err != nil {
				return nil, err
			}
			known = strings.Fields(out.Stdout)
		}
		bare, arch, foreign := strings.Cut(w.name, ":")
		matches := wish{bare, w.operator, w.version}.matching(known)
		if matches == nil {
			return nil, fmt.Errorf("No package(s) matching '%s' available", w.name)
		}
		for _, match := range matches {
			if foreign {
				match.name += ":" + arch
			}
			expanded = append(expanded, match)
		}
	}
	return expanded, nil
}

// isSettled reports whether dpkg's database alone shows that there is nothing to do, so that apt need not start.
// A version with a wildcard asks for the highest that matches.
func (a *aptRun) isSettled(w wish) bool {
	entry := a.status.find(w.name)
	if !entry.isInstalled() {
		return a.OnlyUpgrade
	}
	return w.accepts(entry.version) && !isGlob(w.version) && (a.State != "latest" || w.operator == "=")
}

// choose returns what to tell apt-get to install, as NAME=VERSION.
func (a *aptRun) choose(wishes []wish) (targets []string, err error) {
	if len(wishes) == 0 {
		return nil, nil
	}
	names := make([]string, len(wishes))
	for i, w := range wishes {
		names[i] = w.name
	}
	offers, err := askPolicy(a.Host, a.DefaultRelease, names)
	if err != nil {
		return nil, err
	}
	for _, w := range wishes {
		more, err := a.chooseOne(w, offers[a.status.key(w.name)])
		if err != nil {
			return nil, err
		}
		targets = append(targets, more...)
	}
	return targets, nil
}

func (a *aptRun) chooseOne(w wish, offered *offer) ([]string, error) {
	if offered == nil {
		return nil, noPackage(w)
	}
	if offered.versions == nil {
		return a.chooseProvider(w)
	}
	entry, best := a.status.find(w.name), offered.best(w)
	switch {
	case entry.isInstalled() && w.accepts(entry.version) && (best == "" || best == entry.version):
		return nil, nil
	case best != "":
		return []string{w.name + "=" + best}, nil
	case offered.candidate == "" && w.operator == "" && entry.hasFiles():
		// Only the configuration of a package that is gone from the repositories gave it a version.
		return a.chooseProvider(w)
	}
	return nil, fmt.Errorf("no available installation candidate for %s", w)
}

func noPackage(w wish) error {
	return fmt.Errorf("No package matching '%s' is available", w.name)
}

func (a *aptRun) chooseProvider(w wish) ([]string, error) {
	providers, err := askProviders(a.Host, w.name)
	installed := slices.IndexFunc(providers, func(name string) bool { return a.status.find(name).isInstalled() })
	switch {
	case err != nil:
		return nil, err
	case len(providers) == 0:
		return nil, noPackage(w)
	case installed < 0:
		// apt-get takes the only provider, or lists them all in its error.
		return []string{w.String()}, nil
	}
	w.name = providers[installed]
	return a.choose(slices.DeleteFunc([]wish{w}, a.isSettled))
}

// markManual keeps autoremove away from packages that came as dependencies and are now asked for by name.
func (a *aptRun) markManual(wishes []wish) error {
	automatic, err := a.status.automatic(a.Host)
	var names []string
	for _, w := range wishes {
		if automatic[a.status.key(w.name)] && a.status.find(w.name).isInstalled() {
			names = append(names, w.name)
		}
	}
	if err != nil || names == nil {
		return err
	}
	return a.Apply(machine.Argv{"apt-mark", "manual"}.With(names...)...)
}
