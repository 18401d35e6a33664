package hiera

import (
	"path"
	"slices"
	"strings"
)

// Patterns are Ruby's globs, with two more marks that are in no file's name.
const (
	// unknown stands for a variable's value. Unlike two stars, two of them never cross folders.
	unknown = "\x00"
	// nothing makes a pattern match no file.
	nothing = "\x01\x02"
)

const (
	wildcards = `*?[]{}\` + unknown
	// maxAlternatives bounds what the braces of one glob expand to.
	maxAlternatives = 1024
)

// literal returns the pattern that matches text alone.
func literal(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte(wildcards+",", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// fixedFolder returns the folders of a pattern that come before its first wildcard.
func fixedFolder(pattern string) string {
	if at := strings.IndexAny(pattern, wildcards); at >= 0 {
		pattern = pattern[:at]
	}
	return path.Dir(pattern)
}

// matchesPath reports whether pattern would match a file of that name.
func matchesPath(pattern, name string) bool {
	return slices.ContainsFunc(alternatives(pattern), func(alternative string) bool {
		return matchesSegments(strings.Split(alternative, "/"), strings.Split(name, "/"))
	})
}

func matchesSegments(segments, names []string) bool {
	switch {
	case len(segments) == 0 || len(names) == 0:
		return len(segments) == len(names)
	case segments[0] == "**" && len(segments) > 1:
		return matchesSegments(segments[1:], names) || matchesSegments(segments, names[1:])
	}
	return matchesName(segments[0], names[0]) && matchesSegments(segments[1:], names[1:])
}

func matchesName(segment, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(segment, ".") {
		return false
	}
	segment = strings.ReplaceAll(segment, unknown, "*")
	segment = strings.ReplaceAll(segment, "[!", "[^")
	matched, _ := path.Match(segment, name)
	return matched
}

// alternatives expands braces. It gives up, with more than maxAlternatives results, where there would be more.
func alternatives(pattern string) []string {
	cuts := firstBraces(pattern)
	if cuts == nil {
		return []string{pattern}
	}
	before, after := pattern[:cuts[0]], pattern[cuts[len(cuts)-1]+1:]
	var expanded []string
	for i := 1; i < len(cuts) && len(expanded) <= maxAlternatives; i++ {
		expanded = slices.Concat(expanded, alternatives(before+pattern[cuts[i-1]+1:cuts[i]]+after))
	}
	return expanded
}

// firstBraces returns where the first pair of braces opens, has its own commas, and closes.
func firstBraces(pattern string) []int {
	var cuts []int
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{' && depth == 0:
			cuts = []int{i}
			depth++
		case c == '{':
			depth++
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth == 1:
			return append(cuts, i)
		case c == '}' && depth > 1:
			depth--
		}
	}
	return nil
}
