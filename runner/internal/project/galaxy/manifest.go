package galaxy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
)

const (
	manifestFile = "MANIFEST.json"
	filesFile    = "FILES.json"
	rootFolder   = "ansible_collections"
)

var collectionName = once.Regexp(`^[A-Za-z_]\w*\.[A-Za-z_]\w*$`)

func isCollectionName(name string) bool { return collectionName().MatchString(name) }

// Info describes a collection, as galaxy.yml and MANIFEST.json do.
type Info struct {
	Namespace     string            `json:"namespace"`
	Name          string            `json:"name"`
	Version       string            `json:"version"`
	Authors       []string          `json:"authors"`
	Readme        *string           `json:"readme"`
	Tags          []string          `json:"tags"`
	Description   *string           `json:"description"`
	License       []string          `json:"license"`
	LicenseFile   *string           `json:"license_file"`
	Dependencies  map[string]string `json:"dependencies"`
	Repository    *string           `json:"repository"`
	Documentation *string           `json:"documentation"`
	Homepage      *string           `json:"homepage"`
	Issues        *string           `json:"issues"`

	// buildIgnore and hasDirectives come only from galaxy.yml.
	buildIgnore   []string
	hasDirectives bool
}

// FullName is namespace.name.
func (i Info) FullName() string { return i.Namespace + "." + i.Name }

type manifest struct {
	Info   Info      `json:"collection_info"`
	Files  fileEntry `json:"file_manifest_file"`
	Format int       `json:"format"`
}

type fileList struct {
	Files  []fileEntry `json:"files"`
	Format int         `json:"format"`
}

type fileEntry struct {
	Name         string  `json:"name"`
	Type         string  `json:"ftype"`
	ChecksumType *string `json:"chksum_type"`
	Checksum     *string `json:"chksum_sha256"`
	Format       int     `json:"format"`
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Errorf("the collection's %s cannot be read: %w", filepath.Base(path), err)
	}
	return nil
}

func isBuilt(dir string) bool      { return pypath.IsFile(filepath.Join(dir, manifestFile)) }
func isCollection(dir string) bool { return isBuilt(dir) || yamlFile(dir, "galaxy") != "" }

// readInfo describes a built collection, or the source of one. One with no version has the version "*".
func readInfo(dir string) (info Info, err error) {
	if isBuilt(dir) {
		var m manifest
		err = readJSON(filepath.Join(dir, manifestFile), &m)
		info = m.Info
	} else if path := yamlFile(dir, "galaxy"); path != "" {
		info, err = readGalaxyFile(path)
	} else {
		err = errors.New("it is not a collection: it has neither MANIFEST.json nor galaxy.yml")
	}
	if err == nil && !isCollectionName(info.FullName()) {
		err = fmt.Errorf("the collection's namespace and name, '%s', must each be letters, digits and underscores", info.FullName())
	}
	info.Version = cmp.Or(info.Version, "*")
	return info, err
}

func readGalaxyFile(path string) (Info, error) {
	content, err := loadYAML(path)
	fields, isMap := content.(*value.Map)
	if err != nil || !isMap {
		return Info{}, cmp.Or[error](err, diag.Errorf(diag.Pos{File: path}, "%s must hold a mapping", path))
	}
	optional := func(key string) *string {
		if text := fields.StrOr(key, ""); text != "" {
			return &text
		}
		return nil
	}
	list := func(key string) []string { return append([]string{}, value.Strs(fields.At(key))...) } // JSON must have [], not null
	info := Info{
		Namespace: fields.StrOr("namespace", ""), Name: fields.StrOr("name", ""), Version: fields.StrOr("version", ""),
		Authors: list("authors"), Readme: optional("readme"), Tags: list("tags"), Description: optional("description"),
		License: list("license"), LicenseFile: optional("license_file"), Dependencies: map[string]string{},
		Repository: optional("repository"), Documentation: optional("documentation"), Homepage: optional("homepage"),
		Issues: optional("issues"), buildIgnore: list("build_ignore"), hasDirectives: value.Truthy(fields.At("manifest")),
	}
	dependencies, _ := fields.At("dependencies").(*value.Map)
	for _, name := range dependencies.Keys() {
		info.Dependencies[name] = cmp.Or(dependencies.StrOr(name, ""), "*")
	}
	return info, nil
}

// InstalledCollection is a collection under an ansible_collections folder, Root.
type InstalledCollection struct {
	Info
	Root string
}

// Path returns the collection's own folder.
func (c InstalledCollection) Path() string { return filepath.Join(c.Root, c.Namespace, c.Name) }

// CollectionRoot returns the ansible_collections folder that a configured path stands for.
func CollectionRoot(path string) string {
	if filepath.Base(path) == rootFolder {
		return path
	}
	return filepath.Join(path, rootFolder)
}

// ListCollections returns the collections under each path in turn.
func ListCollections(paths []string) []InstalledCollection {
	var found []InstalledCollection
	var roots []string
	for _, path := range paths {
		root := CollectionRoot(path)
		if slices.Contains(roots, root) {
			continue
		}
		roots = append(roots, root)
		for _, namespace := range subfolders(root) {
			for _, dir := range subfolders(namespace) {
				info, _ := readInfo(dir) // one that does not describe itself is still there to be used
				info.Namespace, info.Name = filepath.Base(namespace), filepath.Base(dir)
				if isCollectionName(info.FullName()) {
					found = append(found, InstalledCollection{info, root})
				}
			}
		}
	}
	return found
}

func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && pypath.IsDir(path) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}
