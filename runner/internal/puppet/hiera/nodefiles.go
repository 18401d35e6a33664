package hiera

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// nodeFiles returns the files that a level with one of a host's names matches, and no other level can.
// A branch often holds the other environments' files too.
func (r *Repo) nodeFiles(sources []source, warn func(string)) map[string]bool {
	files, inAnyEnvironment := map[string]bool{}, map[string]bool{}
	modules := map[string]bool{}
	add := func(s source, to map[string]bool) {
		pattern := s.anyHost()
		fixed, _ := r.tree.follow(fixedFolder(pattern))
		homes := s.folderOfNames()
		for _, m := range r.tree.glob(pattern) {
			if !r.isCode(m.name, cmp.Or(folderMatching(homes, m.name), fixed), modules) {
				to[m.name] = true
			}
		}
	}
	for _, s := range sources {
		if !s.perNode() {
			continue
		}
		add(s, files)
		if wider := s.inAnyEnvironment(); wider.anyHost() != s.anyHost() {
			add(wider, inAnyEnvironment)
		}
	}
	// What a level with no variable reads is no node's, and is not worth a warning.
	for _, hasVariables := range []bool{false, true} {
		for _, s := range sources {
			if s.perNode() || hasVariables != (len(s.variables()) > 0) {
				continue
			}
			for _, m := range r.assignedFiles(s) {
				delete(files, m.name)
				delete(inAnyEnvironment, m.name)
			}
			// No warning: as a wildcard, the environment also matches folders such as roles/.
			r.share(s, inAnyEnvironment)
			shared := r.share(s, files)
			if hasVariables && shared != "" && warn != nil {
				warn(fmt.Sprintf("%s: every host gets %s, which may be one node's, because the level %q can match it too. "+
					"Give that level a folder of its own.", s.level.pos, shared, s.level.name))
			}
		}
	}
	maps.Copy(files, inAnyEnvironment)
	return files
}

// nodeFolders returns the folders that hold only nodes' files, other than those that a level spells out.
func (r *Repo) nodeFolders(sources []source, files map[string]bool) map[string]bool {
	folders := map[string]bool{}
	for _, s := range sources {
		fixed, _ := r.tree.follow(fixedFolder(s.anyHost()))
		for ; fixed != "." && filepath.IsLocal(fixed); fixed = path.Dir(fixed) {
			folders[fixed] = false
		}
	}
	var isPrivate func(name string) bool
	isPrivate = func(name string) bool {
		if private, known := folders[name]; known {
			return private
		}
		entries, _ := os.ReadDir(filepath.Join(r.tree.dir, name))
		folders[name] = len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
			child := path.Join(name, entry.Name())
			return !files[child] && (!entry.IsDir() || !isPrivate(child))
		})
		return folders[name]
	}
	for name := range files {
		for folder := path.Dir(name); folder != "." && isPrivate(folder); {
			folder = path.Dir(folder)
		}
	}
	return folders
}

// share takes what a source can match out of files, and says what that was.
func (r *Repo) share(s source, files map[string]bool) string {
	var shared []string
	for _, m := range r.tree.glob(s.anyHost()) {
		if files[m.name] {
			shared = append(shared, m.name)
			delete(files, m.name)
		}
	}
	if len(shared) > 1 {
		return fmt.Sprintf("%s (and %d more)", shared[0], len(shared)-1)
	}
	return strings.Join(shared, "")
}

// folderOfNames returns the pattern of the folders in which a source looks for a host's name, as in "*/data/nodes".
// It is empty unless the level spells out the last of them.
func (s source) folderOfNames() string {
	const name = "\x03"
	before, _, _ := strings.Cut(s.pattern(func(variable string) string {
		if _, isName := IsName(variable); isName {
			return name
		}
		return unknown
	}), name)
	folder := path.Dir(before)
	if strings.ContainsAny(path.Base(folder), "*?"+unknown) {
		return ""
	}
	return folder
}

// folderMatching returns the nearest folder above a file that matches pattern, or "".
func folderMatching(pattern, name string) string {
	for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
		if matchesPath(pattern, folder) {
			return folder
		}
	}
	return ""
}

// isCode reports whether Puppet needs a file apart from Hiera. A level can match such a file by accident: with
// `datadir: .`, or through a link. home is the level's own folder, which may well lie in a module.
func (r *Repo) isCode(name, home string, modules map[string]bool) bool {
	if slices.Contains([]string{configName, "environment.conf", "metadata.json"}, path.Base(name)) ||
		slices.Contains([]string{".pp", ".rb", ".epp", ".erb", ".sh"}, path.Ext(name)) {
		return true
	}
	for folder := path.Dir(name); folder != "." && !strings.HasPrefix(home+"/", folder+"/"); folder = path.Dir(folder) {
		if _, known := modules[folder]; !known {
			modules[folder] = r.isModule(folder)
		}
		if modules[folder] || slices.Contains([]string{"manifests", "modules", "site", "site-modules", "scripts"}, folder) {
			return true
		}
	}
	return false
}
