package pypath

import (
	"cmp"
	"os"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
)

// Glob returns the paths that match a pattern, sorted. As in a shell, a wildcard does not match a leading dot.
func Glob(pattern string) []string { return GlobIn("", pattern) }

// GlobIn is Glob below a folder whose own name is no pattern. An absolute pattern ignores the folder.
func GlobIn(folder, pattern string) []string {
	if !strings.ContainsAny(pattern, "*?[") {
		if _, err := os.Lstat(Join(folder, pattern)); err != nil {
			return nil
		}
		return []string{Join(folder, pattern)}
	}
	dir, base := Split(pattern)
	parents := []string{folder}
	if dir != "" {
		parents = GlobIn(folder, dir)
	}
	var found []string
	for _, parent := range parents {
		if !strings.ContainsAny(base, "*?[") {
			found = append(found, GlobIn(parent, base)...)
			continue
		}
		entries, _ := os.ReadDir(cmp.Or(parent, ".")) // what cannot be listed matches nothing
		for _, entry := range entries {
			if name := entry.Name(); (name[0] != '.' || base[0] == '.') && pyre.Fnmatch(base, name) {
				found = append(found, Join(parent, name))
			}
		}
	}
	return found
}

// Exists reports whether there is something at name. A link counts if what it leads to does.
func Exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// IsFile reports whether name is a regular file, or a link to one.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether name is a folder, or a link to one.
func IsDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
