package inventory

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

type layersKey struct {
	host *Host
	dirs string
}

// Layers returns a host's variables, lowest precedence first: its groups' from the sources, group_vars,
// its own from the sources, and host_vars. Those beside the playbooks beat those beside the sources.
func (inv *Inventory) Layers(h *Host, playbookDirs []string) ([]*value.Map, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	key := layersKey{h, strings.Join(playbookDirs, "\x00")}
	if layers, ok := inv.derived.layers[key]; ok {
		return layers, nil
	}
	layers, err := inv.graph.layers(inv.graph.current(h), inv.files, inv.files.sourceDirs, playbookDirs)
	if err != nil {
		return nil, err
	}
	if inv.derived.layers == nil {
		inv.derived.layers = map[layersKey][]*value.Map{}
	}
	inv.derived.layers[key] = layers
	return layers, nil
}

// Vars is Layers combined into one new map.
func (inv *Inventory) Vars(h *Host, playbookDirs []string) (*value.Map, error) {
	layers, err := inv.Layers(h, playbookDirs)
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	return inv.graph.flatten(layers), err
}

// OwnVars returns, in a new map, the variables that are set on the group or host itself and not inherited.
func (inv *Inventory) OwnVars(entity Entity, playbookDirs []string) (*value.Map, error) {
	inv.mutex.Lock()
	defer inv.mutex.Unlock()
	s := stack{files: inv.files}
	if g, ok := inv.graph.groupByName[entity.Name]; ok && entity.IsGroup {
		s.push(g.vars)
	} else if h := inv.graph.findHost(entity.Name); h != nil && !entity.IsGroup {
		s.push(h.vars)
	}
	s.pushFiles(slices.Concat(inv.files.sourceDirs, playbookDirs), entity)
	return inv.graph.flatten(s.layers), s.err
}

func (g *graph) flatten(layers []*value.Map) *value.Map {
	flat := value.NewMap()
	for _, layer := range layers {
		flat = g.overlay(flat, layer)
	}
	return flat
}

// layers orders the groups' variables as the precedence setting says.
func (g *graph) layers(h *Host, files *varsFiles, sourceDirs, playbookDirs []string) ([]*value.Map, error) {
	groups := g.ancestry(h)
	entities := make([]Entity, len(groups))
	for i, in := range groups {
		entities[i] = Entity{Name: in.name, IsGroup: true}
	}
	all := Entity{Name: allGroup, IsGroup: true}
	s := stack{files: files}
	for _, level := range g.options.Config.VariablePrecedence {
		switch level {
		case "all_inventory":
			s.push(g.all.vars)
		case "groups_inventory":
			for _, in := range groups {
				s.push(in.vars)
			}
		case "all_plugins_inventory":
			s.pushFiles(sourceDirs, all)
		case "all_plugins_play":
			s.pushFiles(playbookDirs, all)
		case "groups_plugins_inventory":
			s.pushFiles(sourceDirs, entities...)
		case "groups_plugins_play":
			s.pushFiles(playbookDirs, entities...)
		default:
			g.options.warnf(diag.Pos{}, "Ignoring unknown variable precedence entry: %s", level)
		}
	}
	s.push(h.vars)
	s.pushFiles(slices.Concat(sourceDirs, playbookDirs), Entity{Name: h.Name})
	return slices.Clip(s.layers), s.err
}

// stack gathers layers that are not empty, and keeps the first error.
type stack struct {
	files  *varsFiles
	layers []*value.Map
	err    error
}

func (s *stack) push(layer *value.Map) {
	if layer.Len() > 0 {
		s.layers = append(s.layers, layer)
	}
}

func (s *stack) pushFiles(dirs []string, entities ...Entity) {
	for _, dir := range dirs {
		for _, entity := range entities {
			if s.err != nil {
				return
			}
			var layers []*value.Map
			layers, s.err = s.files.load(dir, entity)
			s.layers = append(s.layers, layers...)
		}
	}
}
