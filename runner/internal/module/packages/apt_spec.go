package packages

import (
	"fmt"
	"slices"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// aptSpec is a package as a task names it.
type aptSpec struct {
	name, operator, version string
}

func parseAptSpecs(names []string) ([]aptSpec, error) {
	specs := make([]aptSpec, len(names))
	for i, text := range names {
		name, version, versioned := strings.Cut(text, "=")
		specs[i] = aptSpec{name: strings.TrimSpace(strings.TrimSuffix(name, ">")), version: strings.TrimSpace(version)}
		hasBadVersion := versioned && (specs[i].version == "" || strings.Contains(version, "="))
		hasBadName := specs[i].name == "" || !versioned && specs[i].name != text
		switch {
		case hasBadName || hasBadVersion:
			return nil, fmt.Errorf("invalid package spec: %s", text)
		case strings.HasSuffix(name, ">"):
			specs[i].operator = ">="
		case versioned:
			specs[i].operator = "="
		}
	}
	return specs, nil
}

func (spec aptSpec) String() string { return spec.name + spec.operator + spec.version }

func isGlob(text string) bool { return strings.ContainsAny(text, "*?[") }

func (spec aptSpec) accepts(version string) bool {
	switch spec.operator {
	case "=":
		return version == spec.version || isGlob(spec.version) && pyre.Fnmatch(spec.version, version)
	case ">=":
		return compareDebian(version, spec.version) >= 0
	}
	return true
}

// matching returns the spec once for each name that its pattern covers. A foreign architecture must be asked for.
func (spec aptSpec) matching(names []string) []aptSpec {
	var found []aptSpec
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if (strings.Contains(spec.name, ":") || !strings.Contains(name, ":")) && pyre.Fnmatch(spec.name, name) {
			found = append(found, aptSpec{name, spec.operator, spec.version})
		}
	}
	return found
}
