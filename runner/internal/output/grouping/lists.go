package grouping

import (
	"fmt"
	"slices"
)

// Count writes a number of things.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Place writes a file and its line, if that is known.
func Place(file string, line int) string {
	switch {
	case line == 0:
		return file
	case file == "":
		return fmt.Sprintf("line %d", line)
	}
	return fmt.Sprintf("%s:%d", file, line)
}

// Distinct sorts names in place, and drops those that repeat.
func Distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// NewHostsFirst moves to the end the groups whose hosts are all in earlier ones.
// Where a list is cut, one host's many failures then cannot crowd out another's only one.
func NewHostsFirst[G any](groups []G, hostsOf func(G) []string) {
	var first, later []G
	seen := map[string]bool{}
	for _, group := range groups {
		before := len(seen)
		for _, host := range hostsOf(group) {
			seen[host] = true
		}
		if len(seen) > before {
			first = append(first, group)
		} else {
			later = append(later, group)
		}
	}
	copy(groups, append(first, later...))
}
