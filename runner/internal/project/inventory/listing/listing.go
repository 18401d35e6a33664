// Package listing describes an inventory in the forms that ansible-inventory prints.
package listing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory"
)

// Lister describes the hosts that the inventory's limit allows.
type Lister struct {
	Inventory *inventory.Inventory
	Config    *config.Config
	// PlaybookDirs hold more group_vars and host_vars.
	PlaybookDirs []string
	ExtraVars    *value.Map
	// Export keeps each variable on the group or host that sets it, instead of showing what each host ends up with.
	Export bool
}

// HostVars returns a host's variables, unrendered.
func (l Lister) HostVars(h *inventory.Host) (vars *value.Map, err error) {
	if l.Export {
		vars, err = l.Inventory.OwnVars(inventory.Entity{Name: h.Name}, l.PlaybookDirs)
	} else {
		vars, err = l.Inventory.Vars(h, l.PlaybookDirs)
		vars = l.Config.Combine(vars, l.ExtraVars)
	}
	vars.Delete("inventory_file")
	vars.Delete("inventory_dir")
	return vars, err
}

func (l Lister) groupVars(g inventory.Group) (*value.Map, error) {
	vars, err := l.Inventory.OwnVars(inventory.Entity{Name: g.Name, IsGroup: true}, l.PlaybookDirs)
	if g.Priority != 1 {
		vars.Set("ansible_group_priority", g.Priority)
	}
	return vars, err
}

// walk is one pass over the groups. It keeps the first error.
type walk struct {
	Lister
	selected   []*inventory.Host
	allowed    map[*inventory.Host]bool
	seenHosts  map[*inventory.Host]bool
	seenGroups map[string]bool
	err        error
}

func (l Lister) walk() *walk {
	w := &walk{Lister: l, allowed: map[*inventory.Host]bool{}, seenHosts: map[*inventory.Host]bool{}, seenGroups: map[string]bool{}}
	w.selected, w.err = l.Inventory.Select("all")
	for _, h := range w.selected {
		w.allowed[h] = true
	}
	return w
}

func (w *walk) keep(vars *value.Map, err error) *value.Map {
	w.err = cmp.Or(w.err, err)
	return vars
}

// group leaves out the direct members of `all`, since each is in another group too.
func (w *walk) group(name string) inventory.Group {
	g, _ := w.Inventory.Group(name)
	g.Hosts = slices.DeleteFunc(slices.Clone(g.Hosts), func(h *inventory.Host) bool { return name == "all" || !w.allowed[h] })
	return g
}

// visit reports whether this is the first time that the group is met.
func (w *walk) visit(name string) bool {
	first := !w.seenGroups[name]
	w.seenGroups[name] = true
	return first
}

// describe stores under the group's name those of its parts that are not empty.
func (w *walk) describe(into *value.Map, g inventory.Group, hosts, children any) {
	parts := value.NewMap("children", children, "hosts", hosts)
	if w.Export {
		parts.Set("vars", w.keep(w.groupVars(g)))
	}
	for _, key := range parts.Keys() {
		if !value.Truthy(parts.At(key)) {
			parts.Delete(key)
		}
	}
	if parts.Len() > 0 {
		into.Set(g.Name, parts)
	}
}

// hostTable gives a host its variables where it is first met.
func (w *walk) hostTable(g inventory.Group) *value.Map {
	hosts := value.NewMap()
	for _, h := range g.Hosts {
		vars := value.NewMap()
		if !w.seenHosts[h] {
			vars, w.seenHosts[h] = w.keep(w.HostVars(h)), true
		}
		hosts.Set(h.Name, vars)
	}
	return hosts
}

func (w *walk) eachGroup(name string, do func(inventory.Group)) {
	if w.visit(name) {
		g := w.group(name)
		for _, child := range g.Children {
			w.eachGroup(child, do)
		}
		do(g)
	}
}

// Flat returns the form that an inventory script prints.
func (l Lister) Flat() (*value.Map, error) {
	w, groups, hostvars := l.walk(), value.NewMap(), value.NewMap()
	w.eachGroup("all", func(g inventory.Group) {
		w.describe(groups, g, value.Strings(inventory.Names(g.Hosts)), value.Strings(g.Children))
	})
	for _, h := range w.selected {
		if vars := w.keep(w.HostVars(h)); vars.Len() > 0 {
			hostvars.Set(h.Name, vars)
		}
	}
	groups.Set("_meta", value.NewMap("hostvars", hostvars, "profile", "inventory_legacy"))
	return groups, w.err
}

// Tables returns the form of a TOML inventory.
func (l Lister) Tables() (*value.Map, error) {
	w, groups := l.walk(), value.NewMap()
	w.eachGroup("all", func(g inventory.Group) {
		if g.Name == "all" {
			g.Children = nil
		}
		w.describe(groups, g, w.hostTable(g), value.Strings(g.Children))
	})
	return groups, w.err
}

// Nested returns the form of a YAML inventory.
func (l Lister) Nested() (*value.Map, error) {
	w, top := l.walk(), value.NewMap()
	w.nest(top, "all")
	return top, w.err
}

func (w *walk) nest(into *value.Map, name string) {
	if !w.visit(name) {
		into.Set(name, value.NewMap())
		return
	}
	g, children := w.group(name), value.NewMap()
	for _, child := range g.Children {
		w.nest(children, child)
	}
	w.describe(into, g, w.hostTable(g), children)
}

// Graph draws the tree under a group.
func (l Lister) Graph(group string, withVars bool) (string, error) {
	var out strings.Builder
	w := l.walk()
	w.draw(&out, group, 0, withVars)
	return out.String(), w.err
}

func (w *walk) draw(out *strings.Builder, name string, depth int, withVars bool) {
	g := w.group(name)
	branch(out, depth, "@"+name+":")
	for _, child := range g.Children {
		w.draw(out, child, depth+1, withVars)
	}
	for _, h := range g.Hosts {
		branch(out, depth+1, h.Name)
		if withVars {
			drawVars(out, depth+2, w.keep(w.HostVars(h)))
		}
	}
	if withVars {
		drawVars(out, depth+1, w.keep(w.groupVars(g)))
	}
}

func drawVars(out *strings.Builder, depth int, vars *value.Map) {
	for _, name := range slices.Sorted(slices.Values(vars.Keys())) {
		shown := vars.At(name)
		if sealed, ok := shown.(*value.Vault); ok {
			if text, err := sealed.Open(); err == nil {
				shown = text
			}
		}
		branch(out, depth, fmt.Sprintf("{%s = %s}", name, value.Str(plain(shown, bare))))
	}
}

func branch(out *strings.Builder, depth int, text string) {
	if depth > 0 {
		out.WriteString(strings.Repeat("  |", depth) + "--")
	}
	out.WriteString(text + "\n")
}
