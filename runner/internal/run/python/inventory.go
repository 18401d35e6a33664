package python

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/helper"
)

// ParseInventory has an inventory plugin read a source. It implements inventory.Options.Plugin.
func (r *Runtime) ParseInventory(ctx context.Context, name, source string, earlier inventory.Listing) (*inventory.Listing, error) {
	plugin, err := r.Catalog.Resolve(catalog.Inventory, name, nil)
	if err != nil {
		return nil, err
	} else if plugin.Path == "" {
		return nil, inventory.ErrNoPlugin
	}
	r.warnOf(plugin)
	_, refresh := r.parsed.LoadOrStore([2]string{name, source}, true)
	result, err := r.call(ctx, subject{catalog.Inventory, plugin.Name, plugin.Path}, r.newCall("inventory.parse",
		"name", name, "source", source, "earlier", helper.Trusted{Value: describeListing(earlier)},
		"extra_vars", helper.Trusted{Value: r.ExtraVars.Clone()}, "cache", !refresh && !r.FlushCache, "basedir", "."))
	described, parsed := result.(*value.Map)
	if !parsed {
		return nil, err
	}
	return &inventory.Listing{Hosts: readEntries(described.At("hosts")), Groups: readEntries(described.At("groups"))}, nil
}

// HasInventoryPlugin implements inventory.Options.HasOwnPlugin.
func (r *Runtime) HasInventoryPlugin(name string) bool {
	return r.Catalog.View().Local(catalog.Inventory, name) != ""
}

func describeListing(listing inventory.Listing) *value.Map {
	describe := func(entries []inventory.Entry) *value.List {
		list := value.NewList()
		for _, e := range entries {
			list.Items = append(list.Items, value.NewMap(
				"name", e.Name, "vars", e.Vars.Clone(), "hosts", value.Strings(e.Hosts), "children", value.Strings(e.Children), "priority", e.Priority))
		}
		return list
	}
	return value.NewMap("hosts", describe(listing.Hosts), "groups", describe(listing.Groups))
}

func readEntries(v any) (entries []inventory.Entry) {
	for _, item := range value.Listify(v) {
		m, _ := item.(*value.Map)
		e := inventory.Entry{Name: value.Str(m.At("name")), Hosts: value.Strs(m.At("hosts")), Children: value.Strs(m.At("children"))}
		e.Vars, _ = m.At("vars").(*value.Map)
		e.Priority, _ = m.At("priority").(int)
		entries = append(entries, e)
	}
	return entries
}

// declares reports whether a plugin's class sets an attribute so, as a pattern such as `NAME = True` says.
func (r *Runtime) declares(path, pattern string) bool {
	key := [2]string{path, pattern}
	found, known := r.functions.Load(key)
	if !known {
		found = regexp.MustCompile(`(?m)^\s+` + strings.ReplaceAll(pattern, " = ", `\s*=\s*`)).MatchString(r.text(path))
		r.functions.Store(key, found)
	}
	return found == true
}

// PluginVars runs the vars plugins: those that need no enabling, and then the enabled ones in their order.
// It implements inventory.Options.VarsPlugins.
func (r *Runtime) PluginVars(dir string, entity inventory.Entity, files []*value.Map) (layers []*value.Map, err error) {
	enabled := r.config.VarsPluginsEnabled
	var names []string
	for _, path := range r.Catalog.View().Files(catalog.Vars) {
		name := catalog.Stem(path)
		if !slices.Contains(names, name) && !r.declares(path, `REQUIRES_(ENABLED|WHITELIST) = True`) {
			names = append(names, name)
		}
	}
	unlisted := len(names)
	enabled = slices.DeleteFunc(slices.Clone(enabled), func(name string) bool { return slices.Contains(names, name) })
	for i, name := range append(names, enabled...) {
		plugin, err := r.Catalog.Resolve(catalog.Vars, name, func(fullName string) bool { return fullName == catalog.Builtin+".host_group_vars" })
		switch {
		case err != nil:
			return nil, err
		case plugin.Name == catalog.Builtin+".host_group_vars":
			layers = append(layers, files...)
			continue
		case plugin.Path == "":
			r.warnf("The vars plugin '%s' is enabled, but was not found", name)
			continue
		}
		result, err := r.call(context.Background(), subject{catalog.Vars, plugin.Name, plugin.Path}, r.newCall("inventory.variables",
			"name", plugin.Name, "folder", dir, "entity", entity.Name, "is_group", entity.IsGroup, "enabled", i >= unlisted))
		if err != nil {
			return nil, err
		}
		if layer, _ := result.(*value.Map); layer.Len() > 0 {
			layers = append(layers, layer)
		}
	}
	return layers, nil
}
