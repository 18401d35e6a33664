package packages

import (
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/module/machine"
)

// offer is what the repositories have of one package.
type offer struct {
	candidate string
	// versions has the highest first. A virtual package has none.
	versions   []string
	priorities map[string]int
	// installedFrom describes the first list that has the installed version.
	installedFrom string
}

// best returns the version to install for a spec, or "". A version that is asked for overrides the host's pins,
// but for those that forbid it or force another.
func (o *offer) best(spec aptSpec) string {
	if o.candidate != "" && spec.accepts(o.candidate) {
		return o.candidate
	}
	if spec.operator != "=" || o.priorities[o.candidate] >= forcingPriority {
		return ""
	}
	best := ""
	for _, version := range o.versions {
		if spec.accepts(version) && o.priorities[version] > o.priorities[best] {
			best = version
		}
	}
	return best
}

func askPolicy(h *machine.Host, release string, names []string) (map[string]*offer, error) {
	return askPolicyWith(h, machine.Argv{}.Option("-t", release), "", names)
}

func askPolicyWith(h *machine.Host, options []string, pins string, names []string) (map[string]*offer, error) {
	question := &aptQuestion{argv: aptCacheCommand().With(options...).With("policy").With(names...), pins: pins}
	out, err := question.ask(h)
	return parsePolicy(out.Stdout), err
}

// aptCacheCommand has Pattern-Only, without which apt takes an unknown name for a regular expression.
func aptCacheCommand() machine.Argv {
	return machine.Argv{"apt-cache", "-o", "APT::Cmd::Pattern-Only=true"}
}

// parsePolicy reads the table of apt-cache policy, in which a line's depth tells a version from the lists that have it.
func parsePolicy(text string) map[string]*offer {
	const listDepth = "       "
	offers := map[string]*offer{}
	current := &offer{priorities: map[string]int{}}
	underInstalled := false
	for _, line := range machine.Lines(text) {
		line, isInstalled := strings.CutPrefix(line, " *** ")
		words := strings.Fields(line)
		switch {
		case len(words) == 1 && line[0] != ' ':
			current = &offer{priorities: map[string]int{}}
			offers[strings.TrimSuffix(line, ":")] = current
		case len(words) < 2:
		case words[0] == "Candidate:" && words[1] != "(none)":
			current.candidate = words[1]
		case strings.HasPrefix(line, listDepth):
			if underInstalled {
				current.installedFrom = strings.Join(words[1:], " ")
				underInstalled = false
			}
		case isInstalled || strings.HasPrefix(line, "     "):
			underInstalled = isInstalled
			current.versions = append(current.versions, words[0])
			current.priorities[words[0]], _ = strconv.Atoi(words[1])
		}
	}
	return offers
}

// aptProvider is a version of a package that stands for another name.
type aptProvider struct{ name, version string }

func askProviders(h *machine.Host, names ...string) (providers []aptProvider, err error) {
	out, err := askApt(h, aptCacheCommand().With("showpkg").With(names...)...)
	inList := false
	for _, line := range machine.Lines(out.Stdout) {
		words := strings.Fields(line)
		switch {
		case strings.HasPrefix(line, "Reverse Provides:"):
			inList = true
		case strings.HasPrefix(line, "Package: "):
			inList = false
		case inList && len(words) > 1:
			providers = append(providers, aptProvider{words[0], words[1]})
		}
	}
	return providers, err
}

// askCandidateProviders lists the packages whose candidate stands for a virtual one.
func askCandidateProviders(h *machine.Host, release, virtual string) ([]string, error) {
	providers, err := askProviders(h, virtual)
	if err != nil || providers == nil {
		return nil, err
	}
	var names []string
	for _, provider := range providers {
		names = append(names, provider.name)
	}
	offers, err := askPolicy(h, release, names)
	var current []string
	for _, provider := range providers {
		offered := offers[provider.name]
		if offered != nil && offered.candidate == provider.version && !slices.Contains(current, provider.name) {
			current = append(current, provider.name)
		}
	}
	return current, err
}

// askOrigins maps the description of each package list to the origin that its Release file names.
func askOrigins(h *machine.Host) (map[string]string, error) {
	out, err := askApt(h, "apt-cache", "policy")
	origins, list := map[string]string{}, ""
	for _, line := range machine.Lines(out.Stdout) {
		first, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if first != "release" {
			list = strings.Join(strings.Fields(rest), " ")
			continue
		}
		for field := range strings.SplitSeq(rest, ",") {
			if origin, ok := strings.CutPrefix(field, "o="); ok {
				origins[list] = origin
			}
		}
	}
	return origins, err
}
