package inventory

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
)

const defaultSource = "/etc/ansible/hosts"

// reader builds one graph from all the sources.
type reader struct {
	*Options
	graph *graph
	// parsed lists the sources that have been read so far.
	parsed []string
	// noPlugins says that none of the enabled plugins exists.
	noPlugins bool
}

// draft is what one source says. It joins the inventory only if all of the source could be read,
// because half a file could lack the very group that keeps a host out of a play.
type draft struct {
	*graph
	path string
	// earlier is what the sources before this one said.
	earlier *reader
	// claimed says that the source is surely in the format being tried. matchesAnything says that almost any text would have been read
	// as well, since it defines no group. Such a draft does not count once a plugin that claimed the source has failed.
	claimed, matchesAnything bool
}

func absoluteSources(sources []string) []string {
	var absolute []string
	for _, source := range sources {
		if isHostList(source) {
			absolute = append(absolute, source)
		} else if source != "" {
			absolute = append(absolute, config.ExpandPath(source, ""))
		}
	}
	return absolute
}

func isHostList(source string) bool {
	return strings.Contains(source, ",") && !pypath.Exists(source)
}

func readSources(ctx context.Context, options *Options) (*graph, error) {
	r := &reader{Options: options, graph: newGraph(options)}
	for _, source := range options.Sources {
		if err := r.read(ctx, source, nil); err != nil {
			return nil, err
		}
	}
	if len(r.parsed) == 0 && r.Config.InventoryUnparsedIsFailed {
		return nil, diag.Errorf(diag.Pos{}, "No inventory was parsed, please check your configuration and options.")
	} else if len(r.parsed) == 0 && r.Config.InventoryUnparsedWarning {
		r.warnf(diag.Pos{}, "No inventory was parsed, only implicit localhost is available")
	}
	for _, g := range r.graph.groups {
		r.graph.settle(g)
		if r.graph.hostByName[g.name] != nil {
			r.warnf(diag.Pos{}, "Found both group and host with same name: %s", g.name)
		}
	}
	for _, h := range r.graph.hosts {
		if !h.grouped() {
			r.graph.ungrouped.join(h)
		}
	}
	return r.graph, nil
}

func (r *reader) read(ctx context.Context, source string, above folderStack) error {
	if pypath.IsDir(source) {
		return r.readFolder(ctx, source, above)
	}
	d, faults := r.parse(ctx, source)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.noPlugins:
		return diag.Errorf(diag.Pos{}, "No inventory plugins available to generate inventory: none of those in enable_plugins was found.")
	case d == nil && source == defaultSource && isMissing(source):
		return nil
	case d == nil:
		return r.unparsed(source, faults)
	}
	if err := r.merge(d); err != nil {
		return diag.Syntaxf(diag.Pos{File: source}, "The inventory source %s conflicts with an earlier one: %w", source, err)
	}
	return nil
}

// unparsed reports every fault of a source that nothing could read. If that is fatal, the first fault is the error.
func (r *reader) unparsed(source string, faults []fault) error {
	var fatal error
	if first := faults[0].err; r.Config.InventoryAnyUnparsedIsFailed {
		fatal = &diag.Error{Pos: diag.PosOf(first), Hint: diag.HintOf(first), Msg: "Completely failed to parse inventory source " + source + ": " + first.Error()}
		faults = faults[1:]
	}
	for _, f := range faults {
		lead := "Failed to parse inventory"
		if f.plugin != "" {
			lead += " with '" + f.plugin + "' plugin"
		}
		r.warnf(diag.PosOf(f.err), "%s: %s", lead, strings.TrimSpace(f.err.Error()+"\n"+diag.HintOf(f.err)))
	}
	if fatal == nil {
		r.warnf(diag.Pos{}, "Unable to parse %s as an inventory source", source)
	}
	return fatal
}

func (r *reader) readFolder(ctx context.Context, dir string, above folderStack) error {
	before := len(r.parsed)
	entries, above, err := above.enter(dir)
	if err != nil {
		return r.unparsed(dir, []fault{{err: err}})
	}
	for _, entry := range entries {
		skip, err := r.ignores(entry.Name())
		if err == nil && !skip {
			err = r.read(ctx, filepath.Join(dir, entry.Name()), above)
		}
		if err != nil {
			return err
		}
	}
	if len(r.parsed) == before {
		return r.unparsed(dir, []fault{{err: errors.New("the folder holds no inventory")}})
	}
	return nil
}

func (r *reader) ignores(name string) (bool, error) {
	if name[0] == '.' || slices.Contains([]string{"host_vars", "group_vars", "vars_plugins"}, name) ||
		slices.ContainsFunc(r.Config.InventoryIgnoreExts, func(end string) bool { return strings.HasSuffix(name, end) }) {
		return true, nil
	}
	for _, pattern := range r.Config.InventoryIgnorePatterns {
		re, err := pyre.Compile(pattern, 0)
		if err != nil {
			return false, fmt.Errorf("inventory_ignore_patterns holds a bad pattern, %s: %w", pattern, err)
		}
		if match, err := re.Search(name); match != nil || err != nil {
			return true, err
		}
	}
	return false, nil
}

// merge adds a draft to the inventory.
func (r *reader) merge(d *draft) error {
	r.parsed = append(r.parsed, d.path)
	var dir any
	if !isHostList(d.path) {
		dir = filepath.Dir(d.path)
	}
	for _, drafted := range d.hosts {
		r.mergeHost(drafted, d.path, dir)
	}
	for _, drafted := range d.groups {
		r.graph.exactGroup(drafted.name)
	}
	for _, drafted := range d.groups {
		g := r.graph.groupByName[drafted.name]
		g.vars = r.graph.overlay(g.vars, drafted.vars)
		if drafted.priority != nil {
			g.priority = drafted.priority
		}
		for _, h := range drafted.hosts {
			g.join(r.graph.hostByName[h.Name])
		}
		for _, child := range drafted.children {
			if _, err := g.adopt(r.graph.groupByName[child.name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) mergeHost(drafted *Host, source string, dir any) {
	h, added := r.graph.host(drafted.Name, drafted.port)
	if added && h.port != 0 {
		h.vars.Set("ansible_port", h.port)
	}
	if added {
		h.vars.Update(value.NewMap("inventory_file", source, "inventory_dir", dir))
	}
	if added && IsLocalhost(h.Name) && r.graph.localhost != h {
		r.warnf(diag.Pos{}, "A duplicate localhost-like entry was found (%s). First found localhost was %s", h.Name, r.graph.localhost.Name)
	}
	h.vars = r.graph.overlay(h.vars, drafted.vars)
}

// addHosts puts in g the hosts that a pattern such as web[1:3]:2200 stands for.
func (d *draft) addHosts(g *group, pattern string, vars *value.Map, pos diag.Pos) error {
	if pattern == "" {
		return diag.Errorf(pos, "a host's name cannot be empty")
	}
	names, port, err := expandHosts(pattern)
	for _, name := range names {
		h, _ := d.host(name, port)
		h.vars = d.overlay(h.vars, vars)
		g.join(h)
	}
	return diag.At(pos, err)
}
