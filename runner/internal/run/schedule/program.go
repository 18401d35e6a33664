package schedule

type (
	// HostID is an index of Batch.Hosts.
	HostID int
	// NodeID numbers the program's nodes from 1, in the order in which they were added.
	NodeID int32
	// JobID numbers the runs of one task for one host from 1.
	JobID int
)

const none NodeID = 0

// Program is the outline of a play. Includes add to it.
type Program struct {
	Nodes []Node
	// Root is the block that holds the play's tasks.
	Root NodeID
	// Handlers are in the order in which they run.
	Handlers []NodeID
}

// Kind is what a node is.
type Kind int

// The kinds. A Flush is one that the play makes by itself, after each of its sections.
const (
	Block Kind = iota
	Module
	Include
	Meta
	Flush
	// Deferred is a block that is loaded when a host comes to it that has yet to complete one of its Roles.
	Deferred
)

// A block's sections.
const (
	mainSection = iota
	rescueSection
	alwaysSection
)

// Node is a block or a task, reduced to what decides when it runs.
type Node struct {
	Kind Kind
	// Sections are a block's tasks, rescue and always.
	Sections [3][]NodeID
	// Role identifies the role that a task belongs to, or whose own tasks a block holds.
	// A host that has completed a role does not enter it again, unless RoleRepeats.
	Role        string
	RoleRepeats bool
	Roles       []string

	// Gathers marks the play's own gathering of facts, and LastFlush its last Flush.
	Gathers, LastFlush bool
	// Instant work is settled in the hosts' order, so that what it builds (a group, say) is the same on every run.
	Instant bool
	// Waits marks a task whose job is to wait. ServesPlay marks one whose single run may be for any host.
	Waits, ServesPlay bool

	// Opens marks the tasks that come before anything is moved, and Hoisted those that are the pre-phase's own.
	Opens, Hoisted bool
	// Key is the same for a task as the planner saw it and as an include loads it. It is empty if the planner decided nothing.
	Key string
	// LocksUntil is the Key of the task that goes on with what this one installed, under the same lock.
	LocksUntil string
}

func (p *Program) node(id NodeID) *Node { return &p.Nodes[id-1] }

func (p *Program) frameOf(id NodeID) frame {
	sections := &p.node(id).Sections
	return frame{Block: id, HasRescue: len(sections[rescueSection]) > 0, HasAlways: len(sections[alwaysSection]) > 0}
}

// roleOf returns the role whose own tasks a frame holds, or "".
func (p *Program) roleOf(f *frame) string {
	if f.Block == none {
		return ""
	}
	return p.node(f.Block).Role
}

// nodeAt returns the node at a frame's index, or none past the end.
func (p *Program) nodeAt(f *frame) NodeID {
	nodes := f.Inclusions
	if f.Flush != none {
		nodes = p.Handlers
	} else if f.Block != none {
		nodes = p.node(f.Block).Sections[f.Section]
	}
	if f.Index < len(nodes) {
		return nodes[f.Index]
	}
	return none
}
