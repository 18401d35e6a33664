package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

const (
	allGroup         = "all"
	ungroupedGroup   = "ungrouped"
	priorityVariable = "ansible_group_priority"
)

// Host is one managed machine.
type Host struct {
	Name string
	// Implicit marks the localhost that no source lists. It is in no group, but has the variables of `all`.
	Implicit bool

	// port is what followed the name where the host was first mentioned.
	port int
	// vars is replaced, never changed, once the inventory is in use.
	vars   *value.Map
	groups []*group
}

// ShortName is inventory_hostname_short: the name up to its first dot, unless it is an address.
func (h *Host) ShortName() string {
	if _, err := netip.ParseAddr(h.Name); err == nil {
		return h.Name
	}
	short, _, _ := strings.Cut(h.Name, ".")
	return short
}

// grouped reports whether a group other than the two built in holds h.
func (h *Host) grouped() bool {
	return slices.ContainsFunc(h.groups, func(g *group) bool { return g.name != allGroup && g.name != ungroupedGroup })
}

type group struct {
	name              string
	vars              *value.Map
	priority          *int
	hosts             []*Host
	parents, children []*group
}

func (g *group) rank() int {
	if g.priority == nil {
		return 1
	}
	return *g.priority
}

// directHosts leaves out of `ungrouped` the hosts that have since joined a group, so that joining costs no search.
func (g *group) directHosts() []*Host {
	if g.name == ungroupedGroup {
		return slices.DeleteFunc(slices.Clone(g.hosts), (*Host).grouped)
	}
	return g.hosts
}

// members returns the hosts in and below g, nearest first.
func (g *group) members() []*Host {
	var hosts []*Host
	for _, below := range reach([]*group{g}, childrenOf) {
		hosts = append(hosts, below.directHosts()...)
	}
	if g.name == allGroup {
		hosts = slices.DeleteFunc(hosts, func(h *Host) bool { return h.Implicit })
	}
	return unique(hosts)
}

func (g *group) childNames() (names []string) {
	for _, child := range g.children {
		names = append(names, child.name)
	}
	return names
}

func childrenOf(g *group) []*group { return g.children }
func parentsOf(g *group) []*group  { return g.parents }

// reach returns start and every group that next leads to, breadth first.
func reach(start []*group, next func(*group) []*group) []*group {
	found := slices.Clone(start)
	seen := make(map[*group]bool, len(start))
	for _, g := range start {
		seen[g] = true
	}
	for i := 0; i < len(found); i++ {
		for _, g := range next(found[i]) {
			if !seen[g] {
				seen[g] = true
				found = append(found, g)
			}
		}
	}
	return found
}

// unique drops repeats in place.
func unique(hosts []*Host) []*Host {
	seen := make(map[*Host]bool, len(hosts))
	return slices.DeleteFunc(hosts, func(h *Host) bool {
		repeat := seen[h]
		seen[h] = true
		return repeat
	})
}

// graph is hosts and groups, in the order of their first mention.
type graph struct {
	options     *Options
	hosts       []*Host
	groups      []*group
	hostByName  map[string]*Host
	groupByName map[string]*group
	// localhost is the first host with a name of the controller, listed or implicit.
	localhost      *Host
	all, ungrouped *group
}

func newGraph(options *Options) *graph {
	g := &graph{options: options, hostByName: map[string]*Host{}, groupByName: map[string]*group{}}
	g.all, g.ungrouped = g.exactGroup(allGroup), g.exactGroup(ungroupedGroup)
	g.all.children, g.ungrouped.parents = []*group{g.ungrouped}, []*group{g.all}
	return g
}

func (g *graph) findHost(name string) *Host {
	if h, ok := g.hostByName[name]; ok || !IsLocalhost(name) {
		return h
	}
	if g.localhost == nil {
		g.localhost = implicitLocalhost(name)
	}
	return g.localhost
}

// current maps a host from before a refresh to its successor, if it has one.
func (g *graph) current(h *Host) *Host { return cmp.Or(g.findHost(h.Name), h) }

// host returns the named host, which it adds if it is new.
func (g *graph) host(name string, port int) (h *Host, added bool) {
	if h, ok := g.hostByName[name]; ok {
		return h, false
	}
	h = &Host{Name: name, port: port, vars: value.NewMap()}
	g.hosts, g.hostByName[name] = append(g.hosts, h), h
	if g.localhost == nil && IsLocalhost(name) {
		g.localhost = h
	}
	return h, true
}

// group returns the named group, which it adds if it is new.
func (g *graph) group(name string) *group {
	if found, ok := g.groupByName[name]; ok {
		return found
	}
	return g.exactGroup(g.groupName(name))
}

func (g *graph) exactGroup(name string) *group {
	found, ok := g.groupByName[name]
	if !ok {
		found = &group{name: name, vars: value.NewMap()}
		g.groups, g.groupByName[name] = append(g.groups, found), found
	}
	return found
}

// groupName applies force_valid_group_names.
func (g *graph) groupName(name string) string {
	safe := safeName(name)
	if safe == name {
		return name
	}
	switch g.options.Config.TransformInvalidGroupChars {
	case "never":
		g.options.warnf(diag.Pos{}, "Invalid characters were found in group names but not replaced; force_valid_group_names sets what is done")
		return name
	case "ignore":
		return name
	case "always":
		g.options.warnf(diag.Pos{}, "Invalid characters were found in group names and automatically replaced, as force_valid_group_names asks")
	}
	return safe
}

// safeName replaces what a variable's name could not hold.
func safeName(name string) string {
	runes := []rune(name)
	for i, r := range runes {
		if !isWordCharacter(r) || i == 0 && unicode.IsDigit(r) {
			runes[i] = '_'
		}
	}
	return string(runes)
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsNumber(r) }

// join puts h in g, and reports whether that is new.
func (g *group) join(h *Host) bool {
	if slices.Contains(h.groups, g) {
		return false
	}
	g.hosts, h.groups = append(g.hosts, h), append(h.groups, g)
	return true
}

// adopt makes child a child of g, and reports whether that is new.
func (g *group) adopt(child *group) (bool, error) {
	if slices.Contains(child.parents, g) {
		return false, nil
	}
	if child.name == allGroup || slices.Contains(reach([]*group{g}, parentsOf), child) {
		return false, fmt.Errorf("adding group '%s' as child to '%s' creates a recursive dependency loop", child.name, g.name)
	}
	g.children, child.parents = append(g.children, child), append(child.parents, g)
	return true, nil
}

// settle puts a group that has no parent under `all`.
func (g *graph) settle(orphan *group) {
	if orphan != g.all && len(orphan.parents) == 0 {
		g.all.children, orphan.parents = append(g.all.children, orphan), []*group{g.all}
	}
}

// overlay stores vars in target, as hash_behaviour says.
func (g *graph) overlay(target, vars *value.Map) *value.Map {
	if g.options.Config.HashBehaviour == "merge" {
		return value.Merge(target, vars)
	}
	target.Update(vars)
	return target
}

func (g *graph) setGroupVars(target *group, vars *value.Map) error {
	target.vars = g.overlay(target.vars, vars)
	if given, ok := target.vars.Delete(priorityVariable); ok {
		priority, err := strconv.Atoi(strings.TrimSuffix(value.Str(given), ".0"))
		if err != nil {
			return diag.At(vars.PosOf(priorityVariable), errors.New(priorityVariable+" must be an integer, not "+value.Repr(given)))
		}
		target.priority = &priority
	}
	return nil
}

// ancestry returns the groups that hold h at any depth, without `all`, weakest variables first.
func (g *graph) ancestry(h *Host) []*group {
	direct := h.groups
	if h.grouped() {
		direct = slices.DeleteFunc(slices.Clone(direct), func(in *group) bool { return in.name == ungroupedGroup })
	}
	groups := slices.DeleteFunc(reach(direct, parentsOf), func(in *group) bool { return in.name == allGroup })
	depths := map[*group]int{}
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth(depths), b.depth(depths)), cmp.Compare(a.rank(), b.rank()), strings.Compare(a.name, b.name))
	})
	return groups
}

// depth is the length of the longest path from `all`.
func (g *group) depth(known map[*group]int) int {
	depth, ok := known[g]
	if ok || g.name == allGroup {
		return depth
	}
	depth = 1
	for _, parent := range g.parents {
		depth = max(depth, parent.depth(known)+1)
	}
	known[g] = depth
	return depth
}

func (g *graph) groupNames(h *Host) []string {
	names := []string{}
	for _, in := range g.ancestry(h) {
		names = append(names, in.name)
	}
	slices.Sort(names)
	return names
}
