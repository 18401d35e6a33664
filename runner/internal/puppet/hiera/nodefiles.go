package hiera

import (
	"path"
	"slices"
	"strings"
)

// nodeFiles returns the files that a level with one of a host's names matches, and no other level can.
func (r *Repo) nodeFiles(sources []source) map[string]bool {
	files := map[string]bool{}
	modules := map[string]bool{}
	for _, s := range sources {
		if !s.perNode() {
			continue
		}
		pattern := s.anyHost()
		home, _ := r.tree.follow(fixedFolder(pattern))
		for _, m := range r.tree.glob(pattern) {
			if !r.isCode(m.name, home, modules) {
				files[m.name] = true
			}
		}
	}
	for _, s := range sources {
		if s.perNode() {
			continue
		}
		for _, m := range r.tree.glob(s.anyHost()) {
			delete(files, m.name)
		}
	}
	return files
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
