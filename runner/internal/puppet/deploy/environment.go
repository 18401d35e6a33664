package deploy

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
)

const defaultEnvironment = "production"

// environmentName takes the branch that was asked for by name, or "", and all the branches of its repository.
func environmentName(given, branch string, branches []string) (string, error) {
	switch {
	case spelling(given) != given:
		return "", fmt.Errorf("puppet_environment %q is no environment's name: Puppet takes only letters, digits and underscores", given)
	case given != "":
		return given, nil
	case branch == "":
		return defaultEnvironment, nil
	}
	name := spelling(branch)
	for _, other := range branches {
		if other != branch && spelling(other) == name {
			return "", diag.Errorf(diag.Pos{}, "the branches %s and %s are both the environment %s", branch, other, name).
				WithHint("Rename one, or set puppet_environment.")
		}
	}
	return name, nil
}

// spelling is r10k's: an underscore for each byte that Puppet refuses, so two for an ü.
func spelling(branch string) string {
	name := []byte(branch)
	for i, c := range name {
		allowed := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !allowed {
			name[i] = '_'
		}
	}
	return string(name)
}

// branchHint helps with a version that the control repo lacks, which may be an environment's spelling of a branch.
func branchHint(version string, branches []string) string {
	const shown = 10
	spelt := slices.IndexFunc(branches, func(branch string) bool { return spelling(branch) == version })
	switch {
	case spelt >= 0:
		return "Did you mean '" + branches[spelt] + "'?"
	case len(branches) == 0:
		return ""
	case len(branches) <= shown:
		return "Its branches are " + strings.Join(branches, ", ") + "."
	}
	return diag.Suggest(version, branches)
}
