package inventory

import (
	"path/filepath"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

var groupKeys = []string{"hosts", "vars", "children"}

func (d *draft) readYAML() error {
	// A file with no extension may as well be INI.
	named := filepath.Ext(d.path) != ""
	content, err := d.options.Loader.LoadFile(d.path)
	if err != nil && !named {
		return otherFormatError{err}
	} else if err != nil {
		return err
	}
	groups, isMap := content.(*value.Map)
	switch {
	case !value.Truthy(content):
		return errDeclined
	case !isMap && !named:
		return errDeclined
	case !isMap:
		return diag.Errorf(diag.Pos{File: d.path}, "YAML inventory has invalid structure: it must be a mapping of groups, not a %s", value.TypeName(content))
	}
	// A file that names a plugin is that plugin's to explain.
	d.claimed = named && !value.Truthy(groups.At("plugin"))
	d.matchesAnything = true
	return d.readGroups(groups)
}

// readGroups reads the nested form that YAML, JSON and TOML share.
func (d *draft) readGroups(groups *value.Map) error {
	if value.Truthy(groups.At("plugin")) {
		return d.refuseSettings(groups)
	}
	return d.readChildren(nil, groups)
}

// refuseSettings is the fault of a file that holds a plugin's settings. It tells little if that plugin gets its own turn.
func (d *draft) refuseSettings(settings *value.Map) error {
	name, pos := value.Str(settings.At("plugin")), settings.PosOf("plugin")
	if slices.ContainsFunc(d.options.Config.InventoryEnabled, func(enabled string) bool {
		return enabled == name || slices.Contains([]string{"auto", name}, d.nativeName(enabled))
	}) {
		return otherFormatError{diag.Errorf(pos, "the file holds the settings of the plugin '%s', and no groups", name)}
	}
	return diag.Errorf(pos, "the file configures an inventory plugin that is not enabled").
		WithHint("Add " + name + " or auto to enable_plugins, under [inventory].")
}

func (d *draft) readChildren(parent *group, groups *value.Map) error {
	for key, definition := range groups.All() {
		name, pos := value.Str(key), groups.PosOf(value.Str(key))
		if _, isText := value.Text(key); !isText || name == "" {
			return diag.Errorf(pos, "The group name %s must be a string that is not empty", value.Repr(key))
		}
		sections, isMap := definition.(*value.Map)
		if !isMap && definition != nil && parent == nil {
			d.options.warnf(pos, "Skipping '%s' as this is not a valid group definition", name)
			continue
		} else if !isMap && definition != nil {
			return diag.Errorf(pos, "The group '%s' must be a mapping of hosts, vars and children, not a %s", name, value.TypeName(definition))
		}
		g := d.group(name)
		d.matchesAnything = d.matchesAnything && sections == nil
		if err := d.readSections(g, sections); err != nil {
			return err
		}
		if parent != nil {
			if _, err := parent.adopt(g); err != nil {
				return diag.At(pos, err)
			}
		}
	}
	return nil
}

func (d *draft) readSections(g *group, sections *value.Map) error {
	for key, content := range sections.Fields() {
		pos := sections.PosOf(key)
		if !slices.Contains(groupKeys, key) {
			d.options.warnf(pos, "Skipping unexpected key (%s) in group (%s): a group holds hosts, vars and children. %s", key, g.name, diag.Suggest(key, groupKeys))
			continue
		}
		if name, isText := value.Text(content); isText {
			content = value.NewMap(name, nil)
		}
		entries, isMap := content.(*value.Map)
		var err error
		switch {
		case !isMap && content != nil:
			err = diag.Errorf(pos, "Invalid %q entry for %q group: it must be a mapping, not a %s", key, g.name, value.TypeName(content)).
				WithHint("Write each name as a key, with a colon after it.")
		case key == "vars":
			err = d.setGroupVars(g, entries)
		case key == "children":
			err = d.readChildren(g, entries)
		default:
			err = d.readHosts(g, entries)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) readHosts(g *group, hosts *value.Map) error {
	for key, content := range hosts.All() {
		pattern, pos := value.Str(key), hosts.PosOf(value.Str(key))
		if _, isText := value.Text(key); !isText {
			return diag.Errorf(pos, "Host pattern %s must be a string.", pattern).WithHint("Put it in quotes.")
		}
		vars, isMap := content.(*value.Map)
		if !isMap && value.Truthy(content) {
			return diag.Errorf(pos, "The variables of host '%s' must be a mapping, not a %s", pattern, value.TypeName(content))
		}
		if err := d.addHosts(g, pattern, vars, pos); err != nil {
			return err
		}
	}
	return nil
}
