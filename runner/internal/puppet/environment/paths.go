package environment

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
)

const defaultManifest = "manifests"

// usualModulePath is Puppet's default, behind the two folders that control repos keep their own modules in.
var usualModulePath = []string{"site-modules", "site", "modules", "$basemodulepath"}

// SetsModulePath reports whether the file has that setting.
func (c *Conf) SetsModulePath() bool { return c.modulePath != nil }

// SetsManifest reports whether the file has that setting.
func (c *Conf) SetsManifest() bool { return c.manifest != nil }

// ModulePath lists the folders of modules. Each is relative to the environment, or absolute on the host, or starts with one of Puppet's
// settings. given stands in for the file's setting unless it is nil.
func (c *Conf) ModulePath(given *[]string) ([]string, error) {
	if given != nil {
		return slices.Clone(*given), nil
	}
	if c.modulePath == nil {
		return slices.Clone(usualModulePath), nil
	}
	folders := strings.FieldsFunc(c.modulePath.value, func(r rune) bool { return r == ':' })
	for _, folder := range folders {
		if !onHost(folder) && !filepath.IsLocal(folder) {
			return nil, diag.Errorf(c.modulePath.pos, "hoist cannot honour the module folder %s: a host gets nothing outside the environment", folder)
		}
	}
	return folders, nil
}

// WithFolder adds a folder of the environment to a module path that lacks it. It goes before the host's own, which must not hide it.
func WithFolder(folders []string, needed string) []string {
	if needed == "" || slices.ContainsFunc(folders, func(folder string) bool { return path.Clean(folder) == path.Clean(needed) }) {
		return folders
	}
	at := len(folders)
	for at > 0 && onHost(folders[at-1]) {
		at--
	}
	return slices.Insert(folders, at, needed)
}

// Manifest returns the main manifest: a file or folder that is relative to the environment, or absolute on the host.
// given stands in for the file's setting unless it is empty.
func (c *Conf) Manifest(given string) (string, error) {
	switch {
	case given != "":
		name := strings.TrimLeft(given, "/")
		return name, c.require(name, "puppet_manifest")
	case c.manifest == nil:
		return defaultManifest, c.require(defaultManifest, "the main manifest, unless environment.conf or puppet_manifest names another")
	}
	name := c.manifest.value
	switch {
	case strings.Contains(name, "$") || strings.HasPrefix(name, "~"):
		return "", diag.Errorf(c.manifest.pos, "hoist cannot honour the manifest %s, which only the host could expand", name).
			WithHint("Give a path in the control repo, or set puppet_manifest.")
	case path.IsAbs(name):
		return name, nil
	}
	return name, diag.At(c.manifest.pos, c.require(name, "the main manifest"))
}

func (c *Conf) require(name, role string) error {
	if _, err := os.Stat(filepath.Join(c.dir, name)); err != nil || !filepath.IsLocal(name) {
		return fmt.Errorf("the control repo has no %s (%s)", name, role)
	}
	return nil
}

func onHost(folder string) bool { return path.IsAbs(folder) || strings.HasPrefix(folder, "$") }
