package fsutil

import (
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
)

// Glob returns, sorted, the paths that match a shell pattern. Unlike FS.Glob it passes over hidden names
// unless the pattern spells their dot, and it keeps the pattern's own slashes.
func Glob(fsys host.FS, pattern string) []string { return globIn(fsys, "", pattern) }

// GlobIn is Glob below a folder whose own name is no pattern. An absolute pattern ignores the folder.
func GlobIn(fsys host.FS, folder, pattern string) []string {
	if folder == "" || strings.HasPrefix(pattern, "/") {
		return Glob(fsys, pattern)
	}
	return globIn(fsys, folder+"/", pattern)
}

func globIn(fsys host.FS, prefix, pattern string) []string {
	magic := strings.IndexAny(pattern, "*?[")
	if magic < 0 {
		if _, err := fsys.Lstat(prefix + pattern); err != nil {
			return nil
		}
		return []string{prefix + pattern}
	}
	start := strings.LastIndexByte(pattern[:magic], '/') + 1
	end := start + strings.IndexByte(pattern[start:]+"/", '/')
	prefix += pattern[:start]
	entries, _ := fsys.ReadDir(prefix + ".")
	var matches []string
	for _, entry := range entries {
		if name := entry.Name(); (name[0] != '.' || pattern[start] == '.') && pyre.Fnmatch(pattern[start:end], name) {
			matches = append(matches, globIn(fsys, prefix+name, pattern[end:])...)
		}
	}
	return matches
}
