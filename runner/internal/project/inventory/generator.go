package inventory

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

// readGenerator makes a host for each way of picking one item from each layer.
func (d *draft) readGenerator(settings *value.Map) error {
	d.warnOfUnknownKeys(settings, []string{"plugin", "hosts", "layers", "use_extra_vars"})
	hosts, _ := settings.At("hosts").(*value.Map)
	layers, _ := settings.At("layers").(*value.Map)
	if hosts == nil || layers == nil {
		return diag.Errorf(settings.Pos, "the generator plugin needs the mappings hosts and layers")
	}
	picks := []*value.Map{value.NewMap()}
	if settings.BoolOr("use_extra_vars", d.options.Config.InventoryUseExtraVars) {
		picks[0] = d.options.ExtraVars
	}
	for name, items := range layers.Fields() {
		var longer []*value.Map
		if len(picks)*len(value.Listify(items)) > maxExpansion {
			return diag.Errorf(layers.PosOf(name), "the layers give more than %d hosts", maxExpansion)
		}
		for _, pick := range picks {
			for _, item := range value.Listify(items) {
				longer = append(longer, d.options.Config.Combine(pick, value.NewMap(name, item)))
			}
		}
		picks = longer
	}
	for _, pick := range picks {
		templar := d.templar(pick)
		name, err := generatedName(hosts, templar)
		if err != nil {
			return err
		}
		h, _ := d.host(name, 0)
		if err := d.generateParents(hosts, templar, func(parent *group) error { parent.join(h); return nil }); err != nil {
			return err
		}
	}
	return nil
}

func generatedName(node *value.Map, templar *template.Templar) (string, error) {
	name, err := templar.Resolve(node.At("name"))
	if err == nil && !value.Truthy(name) {
		err = diag.Errorf(node.PosOf("name"), "the hosts and each parent must have a name")
	}
	return value.Str(name), err
}

func (d *draft) generateParents(node *value.Map, templar *template.Templar, attach func(parent *group) error) error {
	for _, item := range value.Listify(node.At("parents")) {
		definition, _ := item.(*value.Map)
		name, err := generatedName(definition, templar)
		if err != nil {
			return diag.At(node.PosOf("parents"), err)
		}
		rendered, err := templar.Resolve(definition.At("vars"))
		if err != nil {
			return err
		}
		g := d.group(name)
		vars, _ := rendered.(*value.Map)
		if err := d.setGroupVars(g, vars); err != nil {
			return err
		}
		if err := attach(g); err != nil {
			return err
		}
		adopt := func(parent *group) error { _, err := parent.adopt(g); return err }
		if err := d.generateParents(definition, templar, adopt); err != nil {
			return err
		}
	}
	return nil
}
