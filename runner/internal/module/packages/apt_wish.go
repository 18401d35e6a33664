package packages

import (
	"fmt"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// wish is a package as a task names it.
type wish struct {
	name, operator, version string
}

func parseWishes(names []string) ([]wish, error) {
	wishes := make([]wish, len(names))
	for i, text := range names {
		name, version, versioned := strings.Cut(text, "=")
		wishes[i] = wish{name: strings.TrimSpace(strings.TrimSuffix(name, ">")), version: strings.TrimSpace(version)}
		switch {
		case strings.Contains(version, "=") || wishes[i].name == "" || versioned == (wishes[i].version == "") || !versioned && wishes[i].name != text:
			return nil, fmt.Errorf("invalid package spec: %s", text)
		case strings.HasSuffix(name, ">"):
			wishes[i].operator = ">="
		case versioned:
			wishes[i].operator = "="
		}
	}
	return wishes, nil
}

func (w wish) String() string { return w.name + w.operator + w.version }

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

func (w wish) accepts(version string) bool {
	switch w.operator {
	case "=":
		return version == w.version || isGlob(w.version) && pyre.Fnmatch(w.version, version)
	case ">=":
		return compareDebian(version, w.version) >= 0
	}
	return true
}

// matching returns the wish once for each name that its pattern covers. A foreign architecture must be asked for.
func (w wish) matching(names []string) []wish {
	var found []wish
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if (strings.Contains(w.name, ":") || !strings.Contains(name, ":")) && pyre.Fnmatch(w.name, name) {
			found = append(found, wish{name, w.operator, w.version})
		}
	}
	return found
}
