package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
)

const (
	collectionsFolder = "ansible_collections"
	// Builtin is the collection that ansible-core is.
	Builtin = "ansible.builtin"
	// Legacy is Builtin beneath the user's plugin folders.
	Legacy = "ansible.legacy"
)

// SiteCollections lists the folders on Python's import path that hold collections, as that of the ansible package does.
func (c *Catalog) SiteCollections() []string {
	if !c.config.CollectionsScanSysPath {
		return nil
	}
	sites := filepath.SplitList(os.Getenv("PYTHONPATH"))
	if core := c.installed(); core != nil {
		sites = slices.Clone(core.Sites)
	}
	return slices.DeleteFunc(sites, func(site string) bool { return !pypath.IsDir(filepath.Join(site, collectionsFolder)) })
}

// Collection returns a collection's folder, or "". It looks each time, because a task may install one.
func (c *Catalog) Collection(name string) string {
	namespace, short, _ := strings.Cut(name, ".")
	if namespace == "" || short == "" || strings.ContainsAny(short, "./") || strings.Contains(namespace, "/") {
		return ""
	}
	search := func(paths []string) string {
		for _, path := range paths {
			if filepath.Base(path) != collectionsFolder {
				path = filepath.Join(path, collectionsFolder)
			}
			if dir := filepath.Join(path, namespace, short); pypath.IsDir(dir) {
				return dir
			}
		}
		return ""
	}
	if dir := search(slices.Concat(c.View().CollectionDirs, c.config.CollectionsPaths)); dir != "" {
		return dir
	}
	return search(c.SiteCollections())
}

// runtime is a collection's meta/runtime.yml.
type runtime struct {
	Routing map[Kind]map[string]route `yaml:"plugin_routing"`
	Groups  map[string][]yaml.Node    `yaml:"action_groups"`
	written time.Time
}

type route struct {
	Redirect    string  `yaml:"redirect"`
	Action      string  `yaml:"action_plugin"`
	Deprecation *notice `yaml:"deprecation"`
	Tombstone   *notice `yaml:"tombstone"`
}

type notice struct {
	Text    string `yaml:"warning_text"`
	Version string `yaml:"removal_version"`
	Date    string `yaml:"removal_date"`
}

// runtime is empty for a collection that has no such file, or is not installed.
func (c *Catalog) runtime(collection string) (*runtime, error) {
	var path string
	if collection != Builtin {
		if dir := c.Collection(collection); dir != "" {
			path = filepath.Join(dir, "meta", "runtime.yml")
		}
	} else if core := c.installed(); core != nil {
		path = filepath.Join(core.Dir, "config", "ansible_builtin_runtime.yml")
	}
	info, err := os.Stat(path)
	if err != nil {
		return &runtime{}, nil
	}
	known, _ := c.runtimes.Load(path)
	if r, ok := known.(*runtime); ok && r.written.Equal(info.ModTime()) {
		return r, nil
	}
	r := &runtime{written: info.ModTime()}
	text, err := os.ReadFile(path)
	var document yaml.Node
	if err == nil {
		err = yaml.Unmarshal(text, &document)
	}
	if err == nil && document.Kind != 0 {
		dropRepeatedKeys(&document)
		// As in Ansible, an entry of the wrong shape harms no other.
		err = document.Decode(r)
		if errors.As(err, new(*yaml.TypeError)) {
			err = nil
		}
	}
	if err != nil {
		return nil, diag.Syntaxf(diag.Pos{File: path}, "the metadata of the collection %s cannot be read from %s: %w", collection, path, err)
	}
	c.runtimes.Store(path, r)
	return r, nil
}

// dropRepeatedKeys keeps the last of each key, as Ansible does. Published collections have repeats, which the decoder refuses.
func dropRepeatedKeys(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		places := map[string]int{}
		kept := node.Content[:0]
		for pair := range slices.Chunk(node.Content, 2) {
			if i, seen := places[pair[0].Value]; seen {
				kept[i+1] = pair[1]
			} else {
				places[pair[0].Value], kept = len(kept), append(kept, pair...)
			}
		}
		node.Content = kept
	}
	for _, child := range node.Content {
		dropRepeatedKeys(child)
	}
}

// Group lists the names in an action group and in those that it extends. A name with no collection is one of ansible-core's.
func (c *Catalog) Group(name string) []string {
	if strings.Count(name, ".") < 2 {
		name = Builtin + "." + name
	}
	var members []string
	for i, queue := 0, []string{name}; i < len(queue); i++ {
		collection, short := Split(queue[i])
		r, err := c.runtime(collection)
		if err != nil {
			continue // using any of its modules reports it
		}
		qualify := func(name string) string {
			if strings.Count(name, ".") < 2 {
				return collection + "." + name
			}
			return name
		}
		for _, entry := range slices.Concat(r.Groups[short], r.Groups[queue[i]]) {
			if entry.Kind == yaml.ScalarNode {
				members = append(members, qualify(entry.Value))
			}
			for _, group := range extendedGroups(&entry) {
				group = qualify(group)
				if !slices.Contains(queue, group) {
					queue = append(queue, group)
				}
			}
		}
	}
	return members
}

func extendedGroups(entry *yaml.Node) (groups []string) {
	var parsed struct {
		Metadata struct {
			Extends yaml.Node `yaml:"extend_group"`
		} `yaml:"metadata"`
	}
	if entry.Kind != yaml.MappingNode || entry.Decode(&parsed) != nil {
		return nil
	}
	for _, node := range append(parsed.Metadata.Extends.Content, &parsed.Metadata.Extends) {
		if node.Kind == yaml.ScalarNode {
			groups = append(groups, node.Value)
		}
	}
	return groups
}

// Split cuts a full name after its collection. A short name has no collection.
func Split(name string) (collection, short string) {
	if parts := strings.SplitN(name, ".", 3); len(parts) == 3 {
		return parts[0] + "." + parts[1], parts[2]
	}
	return "", name
}
