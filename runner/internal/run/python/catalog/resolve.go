package catalog

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	pypath "hoist/runner/internal/base/py/path"
)

// Plugin is where a name leads.
type Plugin struct {
	// Name is the full name after redirects, or the short one of a plugin that is in no collection.
	Name string
	// Path is empty if there is no such file.
	Path string
	// Action names the action plugin that a collection's metadata gives a module.
	Action string
	// Deprecations are what the metadata says against the names on the way.
	Deprecations []string
}

// Resolve follows a name to its file. It stops early at a full name that native accepts, which may be nil.
func (c *Catalog) Resolve(kind Kind, name string, native func(fullName string) bool) (Plugin, error) {
	found := Plugin{Name: name}
	var seen []string
	for {
		collection, short := Split(found.Name)
		if collection == "" || collection == Legacy {
			found.Path = c.View().Local(kind, short)
			if found.Path != "" && kind != Filter && kind != Test {
				found.Name = short
				return found, nil
			}
			collection, found.Name = Builtin, Builtin+"."+short
		}
		found.Path = ""
		if native != nil && native(found.Name) {
			return found, nil
		}
		if slices.Contains(seen, found.Name) {
			return found, fmt.Errorf("the redirects of %s go round in a loop: %s", name, strings.Join(append(seen, found.Name), ", "))
		}
		seen = append(seen, found.Name)
		// The metadata of ansible-core is long, and says nothing of the plugins that it has.
		found.Path = c.file(kind, collection, short)
		if found.Path != "" && collection == Builtin {
			return found, nil
		}
		next, err := c.follow(kind, collection, short, &found)
		if next == "" || err != nil {
			return found, err
		}
		found.Name = next
	}
}

// follow applies a collection's routing to one name, and returns the name that it redirects to.
func (c *Catalog) follow(kind Kind, collection, short string, found *Plugin) (string, error) {
	r, err := c.runtime(collection)
	if err != nil {
		return "", err
	}
	route := r.Routing[kind][short]
	if gone := route.Tombstone; gone != nil {
		return "", &RemovedError{strings.TrimSpace(fmt.Sprintf("'%s' has been removed from %s%s. %s", found.Name, collection, gone.when(), gone.Text))}
	}
	if going := route.Deprecation; going != nil {
		found.Deprecations = append(found.Deprecations,
			strings.TrimSpace(fmt.Sprintf("%s has been deprecated, and will be removed%s. %s", found.Name, going.when(), going.Text)))
	}
	found.Action = cmp.Or(route.Action, found.Action)
	return route.Redirect, nil
}

// RemovedError says that a collection no longer has a plugin.
type RemovedError struct{ text string }

func (e *RemovedError) Error() string { return e.text }

func (n *notice) when() string {
	switch {
	case n.Version != "":
		return " in version " + n.Version
	case n.Date != "":
		return " after " + n.Date
	}
	return ""
}

// Redirect returns what a collection's metadata gives in the place of a name, or "".
func (c *Catalog) Redirect(kind Kind, collection, short string) (string, error) {
	return c.follow(kind, collection, short, &Plugin{Name: collection + "." + short})
}

// Folder returns the folder of a collection's plugins of a kind, or "" if the collection is not installed.
func (c *Catalog) Folder(kind Kind, collection string) string {
	if collection != Builtin {
		if dir := c.Collection(collection); dir != "" {
			return filepath.Join(dir, "plugins", string(kind))
		}
	} else if core := c.installed(); core != nil && (kind == Modules || kind == ModuleUtils) {
		return filepath.Join(core.Dir, string(kind))
	} else if core != nil {
		return filepath.Join(core.Dir, "plugins", string(kind))
	}
	return ""
}

func (c *Catalog) file(kind Kind, collection, short string) string {
	folder := c.Folder(kind, collection)
	if folder == "" || short == "" || strings.Contains(short, "/") {
		return ""
	}
	stem := filepath.Join(folder, strings.ReplaceAll(short, ".", "/"))
	if pypath.IsFile(stem + ".py") {
		return stem + ".py"
	}
	if kind == Modules && collection != Builtin {
		for _, path := range pluginFiles(kind, filepath.Dir(stem)) {
			if Stem(path) == filepath.Base(stem) {
				return path
			}
		}
	}
	return ""
}

// Neighbours lists the files that may define a collection's filter or test, whose names say nothing of what is in them.
func (c *Catalog) Neighbours(kind Kind, fullName string) []string {
	collection, short := Split(fullName)
	folder := c.Folder(kind, collection)
	if folder == "" {
		return nil
	}
	return pluginFiles(kind, filepath.Dir(filepath.Join(folder, strings.ReplaceAll(short, ".", "/"))))
}
