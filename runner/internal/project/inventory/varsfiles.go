package inventory

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
)

// Entity names a group or a host.
type Entity struct {
	Name    string
	IsGroup bool
}

// varsFiles reads group_vars and host_vars, each folder and file once.
type varsFiles struct {
	options    *Options
	sourceDirs []string
	// listings spare a search on disk for each of many hosts that have no file.
	listings map[string]map[string]bool
	loaded   map[varsKey][]*value.Map
}

type varsKey struct {
	dir    string
	entity Entity
}

func newVarsFiles(options *Options) *varsFiles {
	return &varsFiles{
		options: options, sourceDirs: dirsOf(options.Sources),
		listings: map[string]map[string]bool{}, loaded: map[varsKey][]*value.Map{},
	}
}

// dirsOf returns the folders beside which the sources keep their group_vars and host_vars.
func dirsOf(sources []string) []string {
	var dirs []string
	for _, source := range sources {
		if pypath.IsDir(source) {
			dirs = append(dirs, source)
		} else if !isHostList(source) {
			dirs = append(dirs, filepath.Dir(source))
		}
	}
	return slices.Compact(dirs)
}

// load returns a layer for each file under dir that belongs to the entity.
func (f *varsFiles) load(dir string, entity Entity) ([]*value.Map, error) {
	key := varsKey{dir, entity}
	if layers, ok := f.loaded[key]; ok {
		return layers, nil
	}
	paths, err := f.find(dir, entity)
	if err != nil {
		return nil, diag.Syntaxf(diag.Pos{}, "Could not look for the variables of %s: %w", entity.Name, err)
	}
	var s stack
	for _, path := range paths {
		content, err := f.options.Loader.LoadFile(path)
		if err != nil {
			return nil, &diag.Error{Kind: diag.Syntax, Msg: err.Error(), Cause: err}
		}
		layer, isMap := content.(*value.Map)
		if !isMap && value.Truthy(content) {
			return nil, diag.Syntaxf(diag.Pos{File: path}, "Could not process '%s': it must hold a mapping of variables, not a %s", path, value.TypeName(content))
		}
		s.push(layer)
	}
	if f.options.VarsPlugins != nil {
		s.layers, err = f.options.VarsPlugins(dir, entity, s.layers)
		if err != nil {
			return nil, err
		}
	}
	f.loaded[key] = s.layers
	return s.layers, nil
}

// find takes the first of NAME, NAME.yml, NAME.yaml and NAME.json. A folder stands for the files in it.
func (f *varsFiles) find(dir string, entity Entity) ([]string, error) {
	enabled := slices.ContainsFunc(f.options.Config.VarsPluginsEnabled, func(name string) bool { return fqcn.Short(name) == "host_group_vars" })
	if !enabled || !filepath.IsLocal(entity.Name) {
		return nil, nil
	}
	folder := filepath.Join(dir, "host_vars")
	if entity.IsGroup {
		folder = filepath.Join(dir, "group_vars")
	}
	listing, err := f.list(folder)
	if len(listing) == 0 {
		return nil, err
	}
	for _, extension := range append([]string{""}, f.options.Config.YAMLExtensions...) {
		name := entity.Name + extension
		if top, _, _ := strings.Cut(name, "/"); !listing[top] {
			continue
		}
		path := filepath.Join(folder, name)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return f.walk(path, nil)
		} else if err == nil {
			return []string{path}, nil
		}
	}
	return nil, nil
}

func (f *varsFiles) list(folder string) (map[string]bool, error) {
	listing, ok := f.listings[folder]
	if ok {
		return listing, nil
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, syscall.ENOTDIR) {
		f.options.warnf(diag.Pos{}, "Found %s that is not a directory, skipping: %s", filepath.Base(folder), folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) && pypath.IsDir(folder) {
		return nil, err
	}
	listing = make(map[string]bool, len(entries))
	for _, entry := range entries {
		listing[entry.Name()] = true
	}
	f.listings[folder] = listing
	return listing, nil
}

// walk lists the variable files under dir in order, without hidden files and backups.
func (f *varsFiles) walk(dir string, above folderStack) ([]string, error) {
	entries, above, err := above.enter(dir)
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		path, extension := filepath.Join(dir, name), filepath.Ext(name)
		info, statErr := os.Stat(path)
		switch {
		case name[0] == '.' || strings.HasSuffix(name, "~") || statErr != nil:
		case info.IsDir() && extension == "":
			below, err := f.walk(path, above)
			if err != nil {
				return nil, err
			}
			paths = append(paths, below...)
		case info.Mode().IsRegular() && (extension == "" || slices.Contains(f.options.Config.YAMLExtensions, extension)):
			paths = append(paths, path)
		}
	}
	return paths, err
}

// folderStack is the folders that a walk is inside.
type folderStack []fs.FileInfo

// enter lists dir. A folder that a link leads back to has been read already, and counts as empty.
func (t folderStack) enter(dir string) ([]fs.DirEntry, folderStack, error) {
	info, err := os.Stat(dir)
	if err != nil || slices.ContainsFunc(t, func(outer fs.FileInfo) bool { return os.SameFile(outer, info) }) {
		return nil, t, err
	}
	entries, err := os.ReadDir(dir)
	return entries, append(slices.Clip(t), info), err
}
