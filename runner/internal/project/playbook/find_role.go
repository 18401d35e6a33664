package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	pypath "hoist/runner/internal/base/py/path"
)

// findRole fills in the role's name, collection and path.
func (l *load) findRole(role *Role, use roleUse, c *Context) error {
	for _, prefix := range append([]string{""}, c.Collections...) {
		root, collection, rest := l.inCollection(l.play.Dir, strings.TrimPrefix(prefix+"."+use.name, "."))
		if path := filepath.Join(root, "roles", rest); root != "" && pypath.IsDir(path) {
			role.Name, role.Collection, role.Path = filepath.Base(rest), collection, path
			return nil
		}
	}
	role.Name = fqcn.Short(use.name)
	folders := append([]string{filepath.Join(l.play.Dir, "roles")}, l.Config.RolesPath...)
	if use.beside != "" {
		folders = append(folders, use.beside)
	}
	folders = append(folders, l.play.Dir)
	for _, folder := range folders {
		role.Path = under(folder, os.ExpandEnv(role.Name))
		if pypath.IsDir(role.Path) {
			role.Path = followLinks(role.Path)
			return nil
		}
	}
	role.Path = under(".", role.Name)
	if pypath.IsDir(role.Path) {
		role.Name, role.Path = filepath.Base(role.Name), followLinks(role.Path)
		return nil
	}
	if l.ShippedRoles != nil {
		folder, err := l.ShippedRoles(role.Name)
		role.Path = filepath.Join(folder, role.Name)
		if err != nil || folder != "" && pypath.IsDir(role.Path) {
			return diag.At(use.pos, err)
		}
	}
	return notFound(use.pos, "the role", use.name, folders)
}

// followLinks finds where a linked role really is. That is its role_path, and its dependencies are sought beside it.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// inCollection splits namespace.collection.rest, and finds that collection's folder. rest comes back as a path.
func (l *Loader) inCollection(playDir, name string) (root, collection, rest string) {
	parts := strings.Split(name, ".")
	if len(parts) < 3 || strings.Contains(name, "/") || slices.Contains(parts, "") {
		return "", "", ""
	}
	collection, rest = parts[0]+"."+parts[1], strings.Join(parts[2:], "/")
	if last := len(parts) - 1; last > 2 && (parts[last] == "yml" || parts[last] == "yaml") {
		rest = strings.Join(parts[2:last], "/") + "." + parts[last]
	}
	paths := l.Config.CollectionsPaths
	if l.Modules != nil {
		paths = slices.Concat(paths, l.Modules.CollectionsPaths())
	}
	for _, folder := range CollectionRoots(playDir, paths) {
		root = filepath.Join(folder, parts[0], parts[1])
		if pypath.IsDir(root) {
			return root, collection, rest
		}
	}
	return "", "", ""
}

const collectionsFolder = "ansible_collections"

// CollectionRoots lists the ansible_collections folders that serve a playbook in playDir, first choice first.
func CollectionRoots(playDir string, configured []string) []string {
	roots := []string{filepath.Join(under(playDir, "collections"), collectionsFolder)}
	for _, path := range configured {
		if filepath.Base(path) != collectionsFolder {
			path = filepath.Join(path, collectionsFolder)
		}
		roots = append(roots, path)
	}
	if before, _, inside := strings.Cut(playDir, "/"+collectionsFolder+"/"); inside {
		roots = append(roots, filepath.Join(before, collectionsFolder))
	}
	return roots
}

// collectionAround names the collection that a folder lies in, or returns "".
func collectionAround(dir string) string {
	_, rest, _ := strings.Cut(dir, "/"+collectionsFolder+"/")
	if parts := strings.Split(rest, "/"); len(parts) >= 2 {
		return parts[0] + "." + parts[1]
	}
	return ""
}

// requirementName is the folder that Galaxy installs a role's source into.
func requirementName(source string) string {
	source, _, _ = strings.Cut(source, ",")
	return strings.TrimSuffix(strings.TrimSuffix(filepath.Base(source), ".git"), ".tar.gz")
}
