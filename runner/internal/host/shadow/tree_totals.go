package shadow

import "path/filepath"

// totals follow the tree's changes, so that a request costs no more for all that earlier ones have made.
type totals struct {
	// room is what the made and written files would take on each device.
	room map[uint64]room
	// nodesIn counts the nodes at or below each folder.
	nodesIn map[string]int
	// carried is the size of the contents that go to other agents.
	carried int
}

type room struct{ bytes, inodes int64 }

// countNode adds a node, which may be nil, or with a sign of -1 takes it off.
func (t *totals) countNode(n *node, sign int) {
	const block = 4096
	if n == nil {
		return
	}
	if n.isMade() || n.written() {
		taken := t.room[n.id().Dev]
		t.room[n.id().Dev] = room{taken.bytes + int64(sign)*(n.Stat.Size+block), taken.inodes + int64(sign)}
	}
	folder := n.Path
	if !n.isDir() {
		folder = filepath.Dir(folder)
	}
	for last := ""; folder != last; last, folder = folder, filepath.Dir(folder) {
		t.nodesIn[folder] += sign
		if t.nodesIn[folder] == 0 {
			delete(t.nodesIn, folder)
		}
	}
}

func (c *content) carriedSize() int {
	if c == nil || !c.carried {
		return 0
	}
	return len(c.data)
}
