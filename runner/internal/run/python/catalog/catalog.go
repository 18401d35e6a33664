// Package catalog finds the user's modules, plugins and collections, and their ansible-core, by reading files alone.
package catalog

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/project/config"
)

// Kind is a kind of plugin, named as its folder in a collection is.
type Kind string

// The kinds.
const (
	Modules      Kind = "modules"
	ModuleUtils  Kind = "module_utils"
	Action       Kind = "action"
	Filter       Kind = "filter"
	Test         Kind = "test"
	Lookup       Kind = "lookup"
	Inventory    Kind = "inventory"
	Vars         Kind = "vars"
	Callback     Kind = "callback"
	cache        Kind = "cache"
	docFragments Kind = "doc_fragments"
)

// folderKinds gives the kind of each folder that may lie beside a playbook or in a role.
var folderKinds = map[string]Kind{
	"library": Modules, "module_utils": ModuleUtils, "action_plugins": Action, "filter_plugins": Filter, "test_plugins": Test,
	"lookup_plugins": Lookup, "inventory_plugins": Inventory, "vars_plugins": Vars, "callback_plugins": Callback,
	"cache_plugins": cache, "doc_fragments": docFragments,
}

// Catalog is safe for concurrent use.
type Catalog struct {
	config *config.Config
	// located is ansible-core as far as files show it. asked is the same, after asking Python where they do not.
	located, asked func() (*Core, error)
	runtimes       sync.Map // path -> *runtime

	mu   sync.RWMutex
	view *View
}

// View is the plugin folders at one moment. A new one takes its place when they change.
type View struct {
	// Folders are those of playbooks and roles, in the order in which they were loaded.
	Folders map[Kind][]string
	// CollectionDirs are the `collections` folders beside playbooks.
	CollectionDirs []string
	// files has, for each of Folders, the names in it.
	files map[string][]string

	catalog *Catalog
	indexes sync.Map // Kind -> *index
}

// New reads nothing yet.
func New(cfg *config.Config) *Catalog {
	c := &Catalog{config: cfg}
	c.view = &View{catalog: c, Folders: map[Kind][]string{}, files: map[string][]string{}}
	c.located = sync.OnceValues(func() (*Core, error) { return locateCore(cfg.ControllerPython) })
	c.asked = sync.OnceValues(func() (*Core, error) { return c.askForCore(cfg.ControllerPython) })
	return c
}

// View returns the present view.
func (c *Catalog) View() *View {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.view
}

// AddRoot takes in the plugin folders of a playbook's or a role's folder. Naming it again finds the files that are new.
func (c *Catalog) AddRoot(dir string) {
	for _, name := range list(dir) {
		path := filepath.Join(dir, name)
		if kind, ok := folderKinds[name]; ok {
			c.addFolder(kind, path)
		}
	}
}

// AddPlaybookDir is AddRoot for a folder that may also have collections beside it, or around it.
func (c *Catalog) AddPlaybookDir(dir string) {
	c.AddRoot(dir)
	paths := []string{filepath.Join(dir, "collections")}
	if before, _, inside := strings.Cut(dir, "/"+collectionsFolder+"/"); inside {
		paths = append(paths, before)
	}
	for _, path := range paths {
		if !slices.Contains(c.View().CollectionDirs, path) {
			c.change(func(v *View) { v.CollectionDirs = append(v.CollectionDirs, path) })
		}
	}
}

func (c *Catalog) addFolder(kind Kind, path string) {
	names := slices.DeleteFunc(list(path), func(name string) bool { return name == "__pycache__" })
	if slices.Equal(c.View().files[path], names) {
		return
	}
	c.change(func(v *View) {
		v.files[path] = names
		if !slices.Contains(v.Folders[kind], path) {
			v.Folders[kind] = append(slices.Clip(v.Folders[kind]), path)
		}
	})
}

func (c *Catalog) change(edit func(*View)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.view
	c.view = &View{catalog: c, Folders: maps.Clone(old.Folders), CollectionDirs: slices.Clip(old.CollectionDirs), files: maps.Clone(old.files)}
	edit(c.view)
}

// Configured returns the folders that the settings name for a kind.
func (c *Catalog) Configured(kind Kind) []string {
	paths := c.config.Paths
	return map[Kind][]string{
		Modules: paths.ModulePath, ModuleUtils: paths.ModuleUtilsPath, Action: paths.ActionPluginPath, Filter: paths.FilterPluginPath,
		Test: paths.TestPluginPath, Lookup: paths.LookupPluginPath, Inventory: paths.InventoryPluginPath, Vars: paths.VarsPluginPath,
		Callback: paths.CallbackPluginPath,
	}[kind]
}

func list(dir string) []string {
	entries, _ := os.ReadDir(dir) // what cannot be read holds no plugins
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}
