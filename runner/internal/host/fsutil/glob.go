package fsutil

import (
	"os"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// Glob returns, sorted, the paths that match a shell pattern. Unlike filepath.Glob it passes over hidden names
// unless the pattern spells their dot, and it keeps the pattern's own slashes.
func Glob(pattern string) []string { return globIn("", pattern) }

func globIn(prefix, pattern string) []string {
	magic := strings.IndexAny(pattern, "*?[")
	if magic < 0 {
		if _, err := os.Lstat(prefix + pattern); err != nil {
			return nil
		}
		return []string{prefix + pattern}
	}
	start := strings.LastIndexByte(pattern[:magic], '/') + 1
	end := start + strings.IndexByte(pattern[start:]+"/", '/')
	prefix += pattern[:start]
	entries, _ := os.ReadDir(prefix + ".")
	var matches []string
	for _, entry := range entries {
		if name := entry.Name(); (name[0] != '.' || pattern[start] == '.') && pyre.Fnmatch(pattern[start:end], name) {
			matches = append(matches, globIn(prefix+name, pattern[end:])...)
		}
	}
	return matches
}
