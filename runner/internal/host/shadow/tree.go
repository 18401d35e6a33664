package shadow

import (
	"fmt"
	"maps"
	"slices"
)

// What a node and a name are taken to cost in memory, beside their texts.
const nodeCost, nameCost = 512, 128

// tree holds the files that differ from the real ones. Its methods need the shadow's lock.
//
// As in a file system, nodes are apart from the names that folders have for them. A real file that is moved, linked or given
// other attributes is a node that refers to its origin, so that its content, or all that is in a folder, stays on the disk.
type tree struct {
	nodes map[nodeID]*node
	// names are those that differ from the real folder's. A folder that has any is among the nodes.
	names map[nodeID]map[string]binding
	// contents are those of the written files. One that another agent has kept to itself has no data.
	contents map[nodeID]*content

	// used is the memory that the tree would take with all contents, so that every agent counts alike.
	used   int64
	totals totals
	// full is set once used has passed the limit.
	full *overflow
	// pending are the entries that other agents have not had.
	pending map[entryKey]bool
}

// binding is what a name in a folder stands for.
type binding struct {
	// Node is zero for a real name that was removed, and for an obscured one.
	Node nodeID
	// Obscured says that the step ObscuredBy may make or replace what is there. Listed is whether the name existed before.
	Obscured, Listed bool
	ObscuredBy       int
}

// content is the data of one version of a file.
type content struct {
	version uint64
	data    []byte
	// missing says why this agent does not have the data, as the end of a sentence about the file.
	missing string
	// carried says that the data is in an entry, which readers may have.
	carried bool
	readers []string
}

// overflow records the step at which the tree grew too large.
type overflow struct {
	Step  int
	Limit int64
}

func (o *overflow) reason() string {
	limit := fmt.Sprintf("%d bytes", o.Limit)
	if o.Limit%(1<<20) == 0 {
		limit = fmt.Sprintf("%d MiB", o.Limit>>20)
	}
	return "takes the preview past its limit of " + limit + " of memory for a machine's files, which the setting preview_memory raises"
}

func newTree() *tree {
	return &tree{
		nodes: map[nodeID]*node{}, names: map[nodeID]map[string]binding{}, contents: map[nodeID]*content{}, pending: map[entryKey]bool{},
		totals: totals{room: map[uint64]room{}, nodesIn: map[string]int{}},
	}
}

func (n *node) cost() int64 {
	if n == nil {
		return 0
	}
	cost := int64(nodeCost + len(n.Origin) + len(n.Path) + len(n.Target))
	for name, attribute := range n.Xattrs {
		cost += int64(len(name) + len(attribute.Value))
	}
	if n.written() {
		cost += n.Stat.Size
	}
	return cost
}

// setNode stores a node, or with nil forgets it.
func (t *tree) setNode(id nodeID, n *node) {
	t.used += n.cost() - t.nodes[id].cost()
	t.totals.countNode(n, 1)
	t.totals.countNode(t.nodes[id], -1)
	if n == nil {
		delete(t.nodes, id)
		t.setContent(id, nil)
		return
	}
	t.nodes[id] = n
}

// setContent stores a file's content, or with nil forgets it.
func (t *tree) setContent(id nodeID, c *content) {
	t.totals.carried += c.carriedSize() - t.contents[id].carriedSize()
	if c == nil {
		delete(t.contents, id)
		return
	}
	t.contents[id] = c
}

// setName stores a binding, or with nil leaves the name to the real folder.
func (t *tree) setName(folder nodeID, name string, to *binding) {
	if _, found := t.names[folder][name]; found {
		t.used -= int64(nameCost + len(name))
		delete(t.names[folder], name)
	}
	if to == nil {
		if len(t.names[folder]) == 0 {
			delete(t.names, folder)
		}
		return
	}
	if t.names[folder] == nil {
		t.names[folder] = map[string]binding{}
	}
	t.names[folder][name] = *to
	t.used += int64(nameCost + len(name))
}

// bindingOf is nil for a name that is left to the real folder.
func (t *tree) bindingOf(folder nodeID, name string) *binding {
	if to, found := t.names[folder][name]; found {
		return &to
	}
	return nil
}

func sortedKeys[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }
