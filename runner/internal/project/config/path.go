package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// ExpandPath expands ~, environment variables and {{CWD}}, and makes the path absolute against base,
// or against the working folder if base is "". An empty path stays empty.
func ExpandPath(path, base string) string {
	if path == "" {
		return ""
	}
	if strings.Contains(path, "{{CWD}}") {
		path = strings.ReplaceAll(path, "{{CWD}}", ExpandPath(".", ""))
	}
	path = pypath.Expand(path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return pypath.Abs(path)
}

func expandPaths(paths []string, base string) []string {
	expanded := []string{}
	for _, path := range paths {
		path = strings.TrimSpace(path)
		if path != "" {
			expanded = append(expanded, ExpandPath(path, base))
		}
	}
	return expanded
}

// PrependPaths puts each list of folders, separated by colons, before those so far.
func PrependPaths(lists, paths []string) []string {
	for _, list := range lists {
		var dirs []string
		for _, dir := range filepath.SplitList(list) {
			if dir != "" {
				dirs = append(dirs, ExpandPath(dir, ""))
			}
		}
		paths = slices.Concat(dirs, paths)
	}
	return paths
}

// StateDir returns the folder in which hoist keeps the user's state, or "" for a user who has no home.
func StateDir() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "hoist")
	}
	home := ExpandPath("~", "")
	if filepath.Base(home) == "~" {
		return ""
	}
	return filepath.Join(home, ".local", "state", "hoist")
}
