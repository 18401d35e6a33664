package template

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
)

// FindFile looks for a task's file: in each folder of the search path, first under subfolder ("files", "templates", "vars").
// A ".." in the name stays, because it leads somewhere only if the folder before it exists.
// The error lists where it looked, suggests the nearest name, and wraps fs.ErrNotExist.
func (t *Templar) FindFile(subfolder, name string) (string, error) {
	return t.firstFound(name, candidates(t.LookupPath(), subfolder, name))
}

// LookupPath is the search path, and then the folder of the file that a template task is rendering.
func (t *Templar) LookupPath() []string {
	if t.templateFolder == "" {
		return t.searchPath
	}
	return append(slices.Clip(t.searchPath), t.templateFolder)
}

// FindForLookup is FindFile for a lookup. In a role, one that stands in tasks/FOLDER also finds what is in tasks.
func (t *Templar) FindForLookup(subfolder, name string) (string, error) {
	if _, inRole := t.scope.Lookup("role_path"); !inRole || name == "" || isRooted(name) {
		return t.FindFile(subfolder, name)
	}
	var paths []string
	for _, folder := range t.LookupPath() {
		if parent := filepath.Dir(folder); filepath.Base(parent) == "tasks" {
			paths = append(paths, pypath.Join(filepath.Dir(parent), subfolder, name), pypath.Join(parent, name))
		}
		paths = append(paths, candidates([]string{folder}, subfolder, name)...)
	}
	return t.firstFound(name, paths)
}

func isRooted(name string) bool { return strings.HasPrefix(name, "~") || filepath.IsAbs(name) }

// Locate is FindFile in the given folders. Its info is nil if there is no such file.
func Locate(folders []string, subfolder, name string) (string, fs.FileInfo) {
	for _, path := range candidates(folders, subfolder, name) {
		if info, err := os.Stat(path); err == nil {
			return path, info
		}
	}
	return "", nil
}

func candidates(folders []string, subfolder, name string) []string {
	if name == "" {
		return nil
	} else if isRooted(name) {
		return []string{cleaned(pypath.Expand(name))}
	}
	if len(folders) == 0 {
		folders = []string{"."}
	}
	var paths []string
	for _, folder := range folders {
		folder = pypath.Abs(folder)
		paths = append(paths, pypath.Join(folder, subfolder, name), pypath.Join(folder, name))
	}
	return paths
}

// cleaned is filepath.Clean, but keeps a final slash.
func cleaned(name string) string {
	path := filepath.Clean(name)
	if strings.HasSuffix(name, "/") && path != "/" {
		return path + "/"
	}
	return path
}

// FindTree is the search of synchronize and filetree. Unlike FindFile it knows only the task's own role, and the playbook.
func (t *Templar) FindTree(name string) (string, error) {
	if isRooted(name) {
		return t.FindFile("", name)
	}
	var folders []string
	if role, inRole := t.scope.Lookup("role_path"); inRole {
		root := value.Str(role)
		folders = []string{root + "/files", root + "/tasks", "files", root, t.PlaybookFolder() + "/files"}
	} else {
		folders = []string{t.PlaybookFolder() + "/files", "files"}
	}
	var paths []string
	for _, folder := range append(folders, t.PlaybookFolder()) {
		paths = append(paths, cleaned(pypath.Join(pypath.Abs(folder), name)))
	}
	return t.firstFound(name, paths)
}

func (t *Templar) firstFound(name string, paths []string) (string, error) {
	for _, path := range paths {
		t.ReadsFile(strings.TrimSuffix(path, "/"))
		if pypath.Exists(path) {
			return path, nil
		}
	}
	return "", notFound(name, paths)
}

// findLoaded finds the file that a template includes, imports or extends.
func findLoaded(name string, folders []string) (string, error) {
	var tried []string
	for _, folder := range folders {
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path, nil
		}
		tried = append(tried, path)
	}
	return "", notFound(name, tried)
}

// PlaybookFolder is where commands run, and where the names of files to be made start.
func (t *Templar) PlaybookFolder() string {
	if len(t.searchPath) == 0 {
		return "."
	}
	return t.searchPath[len(t.searchPath)-1]
}

const searchedIn = "\nSearched in:\n\t"

// WithoutSearchedPaths shortens a message for display: it ends before the list of where a missing file was looked for.
func WithoutSearchedPaths(message string) string {
	message, _, _ = strings.Cut(message, searchedIn)
	return message
}

func notFound(name string, tried []string) *diag.Error {
	err := &diag.Error{Msg: "Could not find or access '" + name + "'", Cause: fs.ErrNotExist}
	var listed, folders []string
	for _, path := range tried {
		if !slices.Contains(listed, path) {
			listed = append(listed, path)
			folders = append(folders, filepath.Dir(path))
		}
	}
	if len(listed) > 0 && listed[0] != name {
		err.Msg += searchedIn + strings.Join(listed, "\n\t")
	}
	err.Msg += " on the Ansible Controller"
	return err.WithHint(diag.SuggestFile(name, folders...))
}
