package catalog

import (
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// index is the plugins of one kind that are in no collection.
type index struct {
	paths  []string
	byName map[string]string
}

// Files lists the user's plugins of a kind that are in no collection, first choice first.
func (v *View) Files(kind Kind) []string { return v.index(kind).paths }

// Local returns the path of such a plugin, or "".
func (v *View) Local(kind Kind, name string) string { return v.index(kind).byName[name] }

// Dirs lists the folders that are searched for a kind, first choice first.
func (v *View) Dirs(kind Kind) []string {
	dirs := slices.Clone(v.Folders[kind])
	for _, dir := range v.catalog.Configured(kind) {
		dirs = append(dirs, dir)
		if kind != ModuleUtils {
			dirs = append(dirs, subfolders(dir, 2)...)
		}
	}
	return dirs
}

func subfolders(dir string, depth int) []string {
	var found []string
	for _, name := range list(dir) {
		if path := filepath.Join(dir, name); depth > 0 && name[0] != '.' && name != "__pycache__" && pypath.IsDir(path) {
			found = append(append(found, path), subfolders(path, depth-1)...)
		}
	}
	return found
}

func (v *View) index(kind Kind) *index {
	known, ok := v.indexes.Load(kind)
	if !ok {
		known, _ = v.indexes.LoadOrStore(kind, newIndex(kind, v.Dirs(kind)))
	}
	x, _ := known.(*index)
	return x
}

func newIndex(kind Kind, dirs []string) *index {
	x := &index{byName: map[string]string{}}
	for _, dir := range dirs {
		for _, path := range pluginFiles(kind, dir) {
			x.paths = append(x.paths, path)
			if name := Stem(path); x.byName[name] == "" {
				x.byName[name] = path
			}
		}
	}
	// A leading underscore is the old mark of a deprecated plugin.
	for _, path := range x.paths {
		if name := strings.TrimPrefix(Stem(path), "_"); x.byName[name] == "" {
			x.byName[name] = path
		}
	}
	return x
}

// Stem is the name of the plugin in a file.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

var notModules = []string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yml", ".yaml", ".ini"}

// pluginFiles lists a folder's plugins by name. Of modules that share one, Python comes first and PowerShell last.
func pluginFiles(kind Kind, dir string) []string {
	var python, others, powerShell []string
	for _, name := range list(dir) {
		path, extension := filepath.Join(dir, name), filepath.Ext(name)
		switch {
		case name[0] == '.' || name == "__init__.py":
		case extension == ".py":
			python = append(python, path)
		case kind != Modules || slices.Contains(notModules, extension) || strings.HasSuffix(name, "~"):
		case extension == ".ps1":
			powerShell = append(powerShell, path)
		case pypath.IsFile(path):
			others = append(others, path)
		}
	}
	return slices.Concat(python, others, powerShell)
}
