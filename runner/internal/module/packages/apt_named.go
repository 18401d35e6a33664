package packages

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

func (a *aptRun) removeNamed(specs []aptSpec) error {
	var toRemove []string
	transaction := &host.Transaction{Database: dpkgDatabase, Purge: a.Purge, Unlisted: a.Autoremove}
	for _, pattern := range specs {
		matches := []aptSpec{pattern}
		if isGlob(pattern.name) {
			matches = pattern.matching(slices.Collect(maps.Keys(a.status.entries)))
		}
		for _, spec := range matches {
			entry := a.status.find(spec.name)
			if entry.isUnpacked() && spec.accepts(entry.Version) || a.Purge && entry.hasFiles() && !entry.isUnpacked() {
				toRemove = append(toRemove, a.status.key(spec.name))
				transaction.Remove = append(transaction.Remove, a.status.target(entry))
			}
		}
	}
	if toRemove == nil {
		return nil
	}
	return a.aptGet(transaction, machine.Argv{}.If(a.Purge, "--purge").If(a.Autoremove, "--auto-remove").With("remove").With(toRemove...))
}

func (a *aptRun) installNamed(specs []aptSpec) error {
	targets, err := a.choose(specs)
	if err != nil {
		return err
	}
	// First, or --auto-remove would take a package that the task asks for.
	if err := a.markManual(specs); err != nil {
		return err
	}
	if len(targets) == 0 {
		return a.fixBroken()
	}
	options := a.installOptions().If(a.OnlyUpgrade, "--only-upgrade").If(a.State == "fixed", "--fix-broken").If(a.Autoremove, "--auto-remove")
	transaction := &host.Transaction{Database: dpkgDatabase, Install: targets, Unlisted: a.Autoremove || a.State == "fixed"}
	return a.aptGet(transaction, options.With("install").With(aptArguments(targets)...))
}

// expandNames replaces each pattern with the real packages that it covers.
func (a *aptRun) expandNames(specs []aptSpec) (expanded []aptSpec, err error) {
	var known []string
	for _, spec := range specs {
		if !isGlob(spec.name) {
			expanded = append(expanded, spec)
			continue
		}
		if known == nil {
			out, err := askApt(a.Host, "apt-cache", "pkgnames", "--all-names")
			if err != nil {
				return nil, err
			}
			known = strings.Fields(out.Stdout)
		}
		matches, err := a.realMatches(spec, known)
		if err != nil {
			return nil, err
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("No package(s) matching '%s' available", spec.name)
		}
		expanded = append(expanded, matches...)
	}
	return expanded, nil
}

// realMatches leaves out the names that are virtual, or exist only for another architecture.
func (a *aptRun) realMatches(pattern aptSpec, known []string) ([]aptSpec, error) {
	bare := withoutArch(pattern.name)
	matches := aptSpec{bare, pattern.operator, pattern.version}.matching(known)
	if matches == nil {
		return nil, nil
	}
	for i := range matches {
		matches[i].name += strings.TrimPrefix(pattern.name, bare)
	}
	offers, err := a.askOffers(matches)
	return slices.DeleteFunc(matches, func(spec aptSpec) bool {
		offered := offers[a.status.key(spec.name)]
		return offered == nil || offered.versions == nil
	}), err
}

// isSettled reports whether dpkg's database alone shows that there is nothing to do, so that apt need not start.
// A version with a wildcard asks for the best that matches.
func (a *aptRun) isSettled(spec aptSpec) bool {
	entry := a.status.find(spec.name)
	return entry.isInstalled() && spec.accepts(entry.Version) && !isGlob(spec.version) && (a.State != "latest" || spec.operator == "=")
}

// choose returns what to tell apt-get to install. It holds only names that apt knows, so none is read as a pattern or an order to remove.
func (a *aptRun) choose(specs []aptSpec) (targets []host.PackageTarget, err error) {
	specs = slices.DeleteFunc(slices.Clone(specs), a.isSettled)
	if len(specs) == 0 {
		return nil, nil
	}
	offers, err := a.askOffers(specs)
	// apt refuses a default_release that its lists do not have yet.
	if err != nil && !a.listsAreStale {
		return nil, err
	}
	for _, spec := range specs {
		more, err := a.chooseOne(spec, offers[a.status.key(spec.name)])
		if a.listsAreStale && errors.As(err, new(unavailableError)) {
			a.takeOnTrust(spec)
		} else if err != nil {
			return nil, err
		}
		targets = append(targets, more...)
	}
	return targets, nil
}

func (a *aptRun) chooseOne(spec aptSpec, offered *offer) ([]host.PackageTarget, error) {
	if offered == nil {
		return nil, noPackage(spec)
	}
	entry, best := a.status.find(spec.name), offered.best(spec)
	// The configuration of a package that is gone from the repositories still gives it a version.
	onlyLeftovers := len(offered.versions) == 1 && offered.candidate == "" && entry.hasFiles() && !entry.isUnpacked()
	isMet := entry.isInstalled() && spec.accepts(entry.Version)
	switch {
	case offered.versions == nil || onlyLeftovers && !a.OnlyUpgrade:
		return a.chooseProvider(spec)
	case a.OnlyUpgrade && !entry.isUnpacked():
		return nil, nil
	case isMet && (best == "" || best == entry.Version):
		return nil, nil
	case isMet && a.State != "latest" && compareDebian(best, entry.Version) < 0:
		return nil, nil
	case best == "":
		return nil, unavailableError("no available installation candidate for " + spec.String())
	}
	return []host.PackageTarget{{Name: a.status.key(spec.name), Version: best}}, nil
}

// unavailableError says that the package lists lack what a task names.
type unavailableError string

func (e unavailableError) Error() string { return string(e) }

func noPackage(spec aptSpec) error {
	return unavailableError(fmt.Sprintf("No package matching '%s' is available", spec.name))
}

// chooseProvider leaves a virtual name to apt-get, which takes the only provider or lists them all in its error.
func (a *aptRun) chooseProvider(spec aptSpec) ([]host.PackageTarget, error) {
	providers, err := askCandidateProviders(a.Host, a.DefaultRelease, spec.name)
	if err != nil {
		return nil, err
	}
	if len(providers) == 0 {
		return nil, noPackage(spec)
	}
	// Where several architectures have the provider, apt-get takes the native one.
	native := slices.DeleteFunc(slices.Clone(providers), func(name string) bool { return name != withoutArch(name) })
	if len(native) > 0 {
		providers = native
	}
	entry := a.status.find(providers[0])
	if len(providers) == 1 && entry.isInstalled() && entry.isProviderOf(spec.name) {
		spec.name = providers[0]
		return a.choose([]aptSpec{spec})
	}
	if a.OnlyUpgrade {
		return nil, nil
	}
	return []host.PackageTarget{{Name: spec.String()}}, nil
}

// markManual keeps autoremove away from packages that came as dependencies and are now asked for by name.
func (a *aptRun) markManual(specs []aptSpec) error {
	automatic, err := a.status.automatic(a.Host)
	var names []string
	for _, spec := range specs {
		if automatic[a.status.key(spec.name)] && a.status.find(spec.name).isUnpacked() {
			names = append(names, a.status.key(spec.name))
		}
	}
	if err != nil {
		return err
	}
	return a.mark(names, false)
}
