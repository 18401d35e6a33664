package hiera

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	pypath "hoist/runner/internal/base/py/path"
)

// dataOnHost is the folder of a release that holds the bridge's files.
const dataOnHost = "hieradata"

// Bridge is the data that the bridge keeps outside the repo, as one host sees it.
type Bridge struct {
	// Dir is puppet_hieradata and Config is puppet_hiera_config. Either may be empty.
	Dir, Config string
	// Host is the name in the inventory, and Groups are its groups, strongest first.
	Host   string
	Groups []string
	// Read returns a file's content. It opens a vault, and registers its values as secrets.
	Read func(path string) ([]byte, error)
	// Decrypt opens the text of an inline !vault value.
	Decrypt func(ciphertext []byte) ([]byte, error)
	// Warn is told what holds for all hosts of a repo, once. It may be nil.
	Warn func(text string)
}

// CheckBridge finds the faults that are the same for every host.
func CheckBridge(b Bridge) error {
	b.Host, b.Groups = "", nil
	_, err := b.hierarchy(nil)
	return err
}

// hierarchy returns Hiera's global layer, with each datadir as the host will have it. repo is nil until there is a snapshot.
func (b Bridge) hierarchy(repo *Repo) (*hierarchy, error) {
	if b.Dir != "" {
		dir, err := realPath(b.Dir)
		if err != nil || !pypath.IsDir(dir) {
			return nil, fmt.Errorf("the bridge has no folder %s (puppet_hieradata)", b.Dir)
		}
		b.Dir = dir
	}
	if b.Config != "" {
		return b.usersHierarchy(repo)
	}

	h := &hierarchy{config: &config{version: 5}, layer: globalLayer}
	files, err := b.inventoryFiles()
	if err != nil {
		return nil, err
	}
	t := &tree{dir: b.Dir, onHost: dataOnHost}
	for _, name := range files {
		if strings.Contains(name, "%{") {
			return nil, fmt.Errorf("Hiera cannot read %s, because its name has %%{ in it", filepath.Join(b.Dir, name))
		}
		l := &level{hierarchy: "hierarchy", name: name, locations: []string{name}}
		l.datadir, l.backend = dataOnHost, yamlData()
		if path.Ext(name) == ".json" {
			l.backend = jsonData()
		}
		h.levels = append(h.levels, l)
		h.sources = append(h.sources, sourcesOf(l, t, ".", "")...)
	}
	return h, nil
}

// extensions are those of data files, strongest first.
func extensions() []string { return []string{"", ".eyaml", ".yaml", ".yml", ".json"} }

// inventoryFiles returns the host's, its groups' and the common files, strongest first.
func (b Bridge) inventoryFiles() ([]string, error) {
	if b.Dir == "" {
		return nil, nil
	}
	var stems []string
	add := func(folder, name string) {
		stem := path.Join(folder, name)
		// A name such as "../x", or a chroot's "/", has no files.
		if stem == folder+"/"+name && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	add("host_vars", b.Host)
	for _, group := range b.Groups {
		add("group_vars", group)
	}

	var files []string
	for _, stem := range append(stems, "common") {
		for _, extension := range extensions() {
			found, err := b.filesAt(stem+extension, nil)
			if err != nil {
				return nil, err
			}
			for _, name := range found {
				if !slices.Contains(files, name) {
					files = append(files, name)
				}
			}
		}
	}
	return files, nil
}

// filesAt returns a file, or a folder's files as Ansible ranks them: the name that sorts last comes first.
func (b Bridge) filesAt(name string, above []fs.FileInfo) ([]string, error) {
	full := filepath.Join(b.Dir, name)
	info, err := os.Stat(full)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, nil
	case err != nil:
		return nil, err
	case info.Mode().IsRegular():
		return []string{name}, nil
	case !info.IsDir() || path.Ext(name) != "" && above != nil:
		return nil, nil
	case slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		return nil, fmt.Errorf("%s is a link to a folder that holds it", full)
	}

	entries, err := os.ReadDir(full)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, entry := range slices.Backward(entries) {
		child := entry.Name()
		if strings.HasPrefix(child, ".") || strings.HasSuffix(child, "~") || !slices.Contains(extensions(), path.Ext(child)) {
			continue
		}
		found, err := b.filesAt(path.Join(name, child), append(above, info))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}
