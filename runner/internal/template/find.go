package template

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/diag"
	"hoist/runner/internal/pypath"
)

// FindFile looks for a task's file: in each folder of the search path, first under subfolder ("files", "templates", "vars").
// A ".." in the name stays, because it leads somewhere only if the folder before it exists.
// The error lists where it looked, suggests the nearest name, and wraps fs.ErrNotExist.
func (t *Templar) FindFile(subfolder, name string) (string, error) {
	candidates := t.candidates(subfolder, name)
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", notFound(name, candidates)
}

func (t *Templar) candidates(subfolder, name string) []string {
	if name == "" {
		return nil
	} else if name[0] == '~' || filepath.IsAbs(name) {
		path := filepath.Clean(pypath.ExpandUser(pypath.ExpandVars(name, os.LookupEnv), pypath.Home))
		if strings.HasSuffix(name, "/") && path != "/" {
			path += "/"
		}
		return []string{path}
	}
	folders := t.searchPath
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var paths []string
	for _, folder := range folders {
		if absolute, err := filepath.Abs(folder); err == nil {
			folder = absolute
		}
		if parent := filepath.Dir(folder); filepath.Base(parent) == "tasks" { // a folder within a role's tasks
			paths = append(paths, pypath.Join(filepath.Dir(parent), subfolder, name), pypath.Join(parent, name))
		}
		paths = append(paths, pypath.Join(folder, subfolder, name), pypath.Join(folder, name))
	}
	return paths
}

func notFound(name string, tried []string) *diag.Error {
	err := &diag.Error{Msg: "Could not find or access '" + name + "'", Cause: fs.ErrNotExist}
	var listed, neighbours []string
	for _, path := range tried {
		if slices.Contains(listed, path) {
			continue
		}
		listed = append(listed, path)
		entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that is not there suggests nothing
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
	}
	if len(listed) > 0 && listed[0] != name {
		err.Msg += "\nSearched in:\n\t" + strings.Join(listed, "\n\t")
	}
	err.Msg += " on the Ansible Controller"
	return err.WithHint(diag.Suggest(filepath.Base(name), neighbours))
}
