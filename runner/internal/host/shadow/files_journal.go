package shadow

import (
	"strings"

	"hoist/runner/internal/host"
)

// journal has what the tree held before one request changed it. A nil value is for something that the tree did not hold.
type journal struct {
	nodes    map[nodeID]*node
	names    map[nodeID]map[string]*binding
	contents map[nodeID]*content
	// paths are those at which something was done. The value says whether any of that is to be listed.
	paths map[string]bool
	// altered are the nodes to which more was done than to change a folder's names, and timed those whose times were set.
	altered, timed map[nodeID]bool
}

func newJournal() journal {
	return journal{
		nodes: map[nodeID]*node{}, names: map[nodeID]map[string]*binding{}, contents: map[nodeID]*content{},
		paths: map[string]bool{}, altered: map[nodeID]bool{}, timed: map[nodeID]bool{},
	}
}

func (f *files) stored(id nodeID) *node {
	if before, changed := f.journal.nodes[id]; changed && f.past {
		return before
	}
	return f.tree.nodes[id]
}

func (f *files) bindingOf(folder nodeID, name string) *binding {
	if before, changed := f.journal.names[folder][name]; changed && f.past {
		return before
	}
	return f.tree.bindingOf(folder, name)
}

func (f *files) contentOf(id nodeID) *content {
	if before, changed := f.journal.contents[id]; changed && f.past {
		return before
	}
	return f.tree.contents[id]
}

// replace stores a node, or with nil forgets it. Nodes are never changed in place, so that the journal's stay as they were.
func (f *files) replace(id nodeID, n *node) {
	if _, noted := f.journal.nodes[id]; !noted {
		f.journal.nodes[id], f.journal.contents[id] = f.tree.nodes[id], f.tree.contents[id]
	}
	f.tree.setNode(id, n)
}

// refresh has a place see what was done to its node by way of another.
func (f *files) refresh(at *place) {
	if current := f.tree.nodes[at.id()]; current != nil {
		at.node = current
	} else if _, changed := f.journal.nodes[at.id()]; changed && !at.isGone() {
		at.node = at.clone()
		at.Stat.Nlink = 0
	}
}

// update changes the node at a place.
func (f *files) update(at *place, change func(*node)) {
	n := at.clone()
	n.Path, n.ChangedBy = at.path, f.view.preview.Step
	change(n)
	at.node = n
	if n.isGone() {
		f.replace(n.id(), nil)
	} else {
		f.replace(n.id(), n)
	}
}

// alter is update for a change that shows, and that sets the inode's time.
func (f *files) alter(at *place, change func(*node)) {
	f.touch(at.path)
	f.journal.altered[at.id()] = true
	f.update(at, func(n *node) {
		n.Altered = true
		n.stamp(host.VariesChanged)
		change(n)
	})
}

func (f *files) touch(path string) { f.journal.paths[path] = f.journal.paths[path] || f.quiet == 0 }

func (f *files) setName(folder nodeID, name string, to *binding) {
	if f.journal.names[folder] == nil {
		f.journal.names[folder] = map[string]*binding{}
	}
	if _, noted := f.journal.names[folder][name]; !noted {
		f.journal.names[folder][name] = f.tree.bindingOf(folder, name)
	}
	f.tree.setName(folder, name, to)
}

// attach gives a node the name of a place.
func (f *files) attach(at *place, n *node) {
	f.touchFolder(at, n, 1)
	at.node, at.real, at.bound = n, n.Origin, &binding{Node: n.id()}
	f.setName(at.parent.id(), at.name, at.bound)
}

// detach takes its name from the node at a place.
func (f *files) detach(at *place) {
	f.touchFolder(at, at.node, -1)
	if at.bound == nil || f.onDisk(at) {
		f.setName(at.parent.id(), at.name, &binding{})
	} else {
		f.setName(at.parent.id(), at.name, nil)
	}
}

// onDisk reports whether the real folder may have a place's name.
func (f *files) onDisk(at *place) bool {
	if at.parent.isMade() {
		return false
	}
	_, err := f.disk.Lstat(joinPath(at.parent.real, at.name))
	return !isMissing(err)
}

// contentVariance is what varies of a file whose content does.
const contentVariance = host.VariesContent | host.VariesSize

// folderVariance is what varies of a folder whose names change.
const folderVariance = host.VariesModified | host.VariesChanged | host.VariesSize | host.VariesBlocks

// touchFolder notes in a place's folder that it gains or loses a name for a node.
func (f *files) touchFolder(at *place, named *node, gain int) {
	f.touch(at.path)
	f.refresh(at.parent)
	countsFolders := f.mountOf(at.parent.path).countsFolders()
	f.update(at.parent, func(folder *node) {
		folder.stamp(host.VariesModified | host.VariesChanged)
		folder.Varying |= folderVariance
		if named == nil || !named.isDir() {
			return
		}
		if !countsFolders {
			folder.Varying |= host.VariesLinks
		}
		if links := int(folder.Stat.Nlink); links > 1 {
			assign(&folder.Stat.Nlink, uint64(max(links+gain, 2)))
		}
	})
}

// reserve gives up once the tree, with so many bytes more, is past its limit.
func (f *files) reserve(bytes int64) error {
	limit := f.view.preview.Memory
	if f.tree.full == nil && limit > 0 && bytes > limit-f.tree.used {
		f.tree.full = &overflow{Step: f.view.preview.Step, Limit: limit}
		f.tree.pending[entryKey{kind: overflowEntry}] = true
	}
	if full := f.tree.full; full != nil {
		return f.blame(full.Step, full.reason())
	}
	return nil
}

// movePaths has the nodes in a folder that is renamed know their new paths.
func (f *files) movePaths(from, to string) {
	for id, n := range f.tree.nodes {
		if atOrBelow(n.Path, from) {
			moved := n.clone()
			moved.Path = to + strings.TrimPrefix(n.Path, from)
			f.replace(id, moved)
		}
	}
}

// settle drops the traces of temporary files, and marks what the request has only guessed.
func (f *files) settle() {
	for id, before := range f.journal.nodes {
		n := f.tree.nodes[id]
		switch {
		case n == nil:
		case n.isDir() && !f.journal.altered[id] && !f.namesDiffer(id) && (before == nil && !n.isMade() || before != nil && before.Path == n.Path):
			f.tree.setNode(id, before)
		case !n.written() || before != nil && before.Version == n.Version:
		case f.view.preview.Guessed && f.journal.paths[n.Path]:
			n.Guessed, n.GuessedBy = true, f.view.preview.Step
			n.Varying |= contentVariance
		case f.view.preview.Guessed:
			// A database, such as /etc/passwd, is mostly as it was, and too many tasks read it for it to be unknown.
			f.assume("has a value that may differ in the real run")
		case f.readVarying:
			n.Varying |= contentVariance
		}
	}
	_ = f.reserve(0) // finish reports it
}

func (f *files) namesDiffer(folder nodeID) bool {
	for name := range f.journal.names[folder] {
		if f.nameDiffers(folder, name) {
			return true
		}
	}
	return false
}

func (f *files) nameDiffers(folder nodeID, name string) bool {
	before, after := f.journal.names[folder][name], f.tree.bindingOf(folder, name)
	if before == nil || after == nil {
		return before != after
	}
	return *before != *after
}

// publish queues for the other agents what the request has left changed.
func (f *files) publish() {
	for id, before := range f.journal.nodes {
		if f.tree.nodes[id] != before {
			f.tree.pending[entryKey{kind: nodeEntry, id: id}] = true
		}
		if f.tree.contents[id] != f.journal.contents[id] {
			f.tree.pending[entryKey{kind: contentEntry, id: id}] = true
		}
	}
	for folder, names := range f.journal.names {
		for name := range names {
			if f.nameDiffers(folder, name) {
				f.tree.pending[entryKey{kind: nameEntry, id: folder, name: name}] = true
			}
		}
	}
	f.shareContents()
}
