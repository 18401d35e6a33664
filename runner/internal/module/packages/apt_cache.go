package packages

import (
	"slices"
	"strings"

	"hoist/runner/internal/module/machine"
)

// offer is what the repositories have of one package.
type offer struct {
	candidate string
	// versions has the highest first. A virtual package has none.
	versions []string
	// installedFrom describes the first list that has the installed version.
	installedFrom string
}

// best returns the version to install for a wish, or "". An exact version overrides the host's pins.
func (o *offer) best(w wish) string {
	if i := slices.IndexFunc(o.versions, w.accepts); w.operator == "=" && i >= 0 {
		return o.versions[i]
	}
	if o.candidate != "" && w.accepts(o.candidate) {
		return o.candidate
	}
	return ""
}

func askPolicy(h *machine.Host, release string, names []string) (map[string]*offer, error) {
	// Without Pattern-Only, apt takes an unknown name for a regular expression.
	out, err := h.Run(machine.Argv{"apt-cache", "-o", "APT::Cmd::Pattern-Only=true"}.Option("-t", release).With("policy").With(names...)...)
	return parsePolicy(out.Stdout), err
}

func parsePolicy(text string) map[string]*offer {
	offers, current, underInstalled := map[string]*offer{}, &offer{}, false
	for _, line := range machine.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 1 && line[0] != ' ':
			current = &offer{}
			offers[strings.TrimSuffix(line, ":")] = current
		case len(words) < 2:
		case words[0] == "Candidate:" && words[1] != "(none)":
			current.candidate = words[1]
		case words[0] == "***":
			current.versions, underInstalled = append(current.versions, words[1]), true
		case strings.HasPrefix(line, "      "):
			if underInstalled {
				current.installedFrom, underInstalled = strings.Join(words[1:], " "), false
			}
		case strings.HasPrefix(line, "     "):
			current.versions = append(current.versions, words[0])
		}
	}
	return offers
}

// askProviders lists the packages that stand for a virtual one.
func askProviders(h *machine.Host, name string) ([]string, error) {
	out, err := h.Run("apt-cache", "showpkg", name)
	_, list, _ := strings.Cut(out.Stdout, "Reverse Provides:")
	var providers []string
	for _, line := range machine.Lines(list) {
		if words := strings.Fields(line); len(words) > 0 && !slices.Contains(providers, words[0]) {
			providers = append(providers, words[0])
		}
	}
	return providers, err
}

// askOrigins maps the description of each package list to the origin that its Release file names.
func askOrigins(h *machine.Host) (map[string]string, error) {
	out, err := h.Run("apt-cache", "policy")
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
