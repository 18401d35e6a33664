package inventory

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

var (
	constructedKeys = []string{"plugin", "strict", "compose", "groups", "keyed_groups", "leading_separator", "use_extra_vars", "use_vars_plugins"}
	keyedGroupKeys  = []string{"key", "prefix", "separator", "parent_group", "default_value", "trailing_separator"}
)

// constructor derives variables and groups from what earlier sources say of each host.
type constructor struct {
	*draft
	compose, conditions               *value.Map
	keyed                             []*value.Map
	strict, leadingSeparator, useVars bool
	extraVars                         *value.Map
	files                             *varsFiles
}

func (d *draft) templar(vars *value.Map) *template.Templar {
	return d.options.Templates.For(nil, dirsOf([]string{d.path})).With(vars)
}

func (d *draft) warnOfUnknownKeys(settings *value.Map, known []string) {
	for _, key := range settings.Keys() {
		if !slices.Contains(known, key) {
			d.options.warnf(settings.PosOf(key), "The inventory plugin has no option '%s'. %s", key, diag.Suggest(key, known))
		}
	}
}

func (d *draft) readConstructed(settings *value.Map) error {
	c, err := d.newConstructor(settings)
	if err != nil {
		return err
	}
	for _, h := range d.earlier.graph.hosts {
		if err := c.construct(h); err != nil {
			return fmt.Errorf("for the host %s: %w", h.Name, err)
		}
	}
	return nil
}

func (d *draft) newConstructor(settings *value.Map) (*constructor, error) {
	d.warnOfUnknownKeys(settings, constructedKeys)
	c := &constructor{
		draft: d, files: newVarsFiles(d.options), strict: settings.BoolOr("strict", false),
		leadingSeparator: settings.BoolOr("leading_separator", true), useVars: settings.BoolOr("use_vars_plugins", false),
	}
	if settings.BoolOr("use_extra_vars", d.options.Config.InventoryUseExtraVars) {
		c.extraVars = d.options.ExtraVars
	}
	for key, section := range map[string]**value.Map{"compose": &c.compose, "groups": &c.conditions} {
		*section, _ = settings.At(key).(*value.Map)
		if *section == nil && settings.At(key) != nil {
			return nil, diag.Errorf(settings.PosOf(key), "%s must map names to expressions", key)
		}
	}
	for _, item := range value.Listify(settings.At("keyed_groups")) {
		entry, _ := item.(*value.Map)
		if !entry.Has("key") {
			return nil, diag.Errorf(settings.PosOf("keyed_groups"), "Invalid keyed group entry: it must be a mapping with a key")
		}
		if entry.At("default_value") != nil && entry.At("trailing_separator") != nil {
			return nil, diag.Errorf(entry.Pos, "parameters are mutually exclusive for keyed groups: default_value|trailing_separator")
		}
		d.warnOfUnknownKeys(entry, keyedGroupKeys)
		c.keyed = append(c.keyed, entry)
	}
	return c, nil
}

// variables returns what is known of a host so far, in a new map.
func (c *constructor) variables(h *Host) (*value.Map, error) {
	var dirs []string
	if c.useVars {
		dirs = dirsOf(c.earlier.parsed)
	}
	layers, err := c.earlier.graph.layers(h, c.files, dirs, nil)
	if err != nil {
		return nil, err
	}
	facts, err := c.options.FactCache.Load(h.Name)
	magic := value.NewMap("inventory_hostname", h.Name, "inventory_hostname_short", h.ShortName(), "group_names", value.Strings(c.earlier.graph.groupNames(h)))
	vars := c.flatten(append(layers, magic))
	for name, fact := range facts.All() {
		vars.SetKey(name, value.Unsafe{Value: fact})
	}
	return c.overlay(vars, c.extraVars), err
}

// tolerate passes over an expression that fails, unless the file asks to be strict.
func (c *constructor) tolerate(err error) error {
	if c.strict {
		return err
	}
	return nil
}

func (c *constructor) construct(known *Host) error {
	vars, err := c.variables(known)
	if err != nil {
		return err
	}
	h, _ := c.host(known.Name, 0)
	templar := c.templar(vars)
	for name, expression := range c.compose.Fields() {
		if result, err := templar.Expression(expression, c.compose.PosOf(name)); err == nil {
			h.vars.Set(name, result)
			h.vars.SetPos(name, c.compose.PosOf(name))
		} else if c.strict {
			return err
		}
	}
	templar = c.templar(c.options.Config.Combine(vars, h.vars))
	for name, condition := range c.conditions.Fields() {
		if holds, err := templar.Condition(condition, c.conditions.PosOf(name)); holds {
			c.exactGroup(safeName(name)).join(h)
		} else if err := c.tolerate(err); err != nil {
			return err
		}
	}
	for _, entry := range c.keyed {
		if err := c.joinKeyedGroups(h, entry, templar); err != nil {
			return diag.At(entry.Pos, err)
		}
	}
	return nil
}

func (c *constructor) joinKeyedGroups(h *Host, entry *value.Map, templar *template.Templar) error {
	key, err := templar.Expression(entry.At("key"), entry.PosOf("key"))
	if err != nil {
		return c.tolerate(err)
	}
	parent, err := templar.Resolve(entry.At("parent_group"))
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		return c.tolerate(err)
	}
	prefix, separator := entry.StrOr("prefix", ""), entry.StrOr("separator", "_")
	names, err := keyedNames(key, entry, separator)
	if errors.Is(err, errEmptyKey) {
		return c.tolerate(err)
	}
	if prefix != "" || c.leadingSeparator {
		prefix += separator
	}
	for _, name := range names {
		if prefix+name == "" {
			return errEmptyGroup
		}
		g := c.exactGroup(safeName(prefix + name))
		g.join(h)
		if value.Truthy(parent) {
			if _, err := c.exactGroup(safeName(value.Str(parent))).adopt(g); err != nil {
				return err
			}
		}
	}
	return err
}

var errEmptyKey = errors.New("the key of a keyed group is empty")

// keyedNames returns a name for a string, for each item of a list, or for each entry of a mapping.
func keyedNames(key any, entry *value.Map, separator string) ([]string, error) {
	isBlank := func(v any) bool { return v == nil || v == "" }
	spell := func(v any) string {
		if isBlank(v) {
			return entry.StrOr("default_value", value.Str(v))
		}
		return value.Str(v)
	}
	var names []string
	switch key := key.(type) {
	case *value.List:
		for _, item := range key.Items {
			names = append(names, spell(item))
		}
		return names, nil
	case *value.Map:
		for name, item := range key.Fields() {
			if !isBlank(item) || entry.BoolOr("trailing_separator", true) {
				name += separator + spell(item)
			}
			names = append(names, name)
		}
		return names, nil
	}
	_, isText := key.(string)
	switch {
	case isText && key != "" || isBlank(key) && entry.At("default_value") != nil:
		return []string{spell(key)}, nil
	case !value.Truthy(key):
		return nil, errEmptyKey
	}
	return nil, fmt.Errorf("the key of a keyed group must give a string, a list or a mapping, not a %s", value.TypeName(key))
}
