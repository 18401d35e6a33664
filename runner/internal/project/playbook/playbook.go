// Package playbook turns files into plays, roles and tasks. What it returns is never changed again.
package playbook

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Playbook is a file's plays, with those of the playbooks that it imports.
type Playbook struct {
	// Path is as it was given; File is absolute.
	Path, File string
	Plays      []*Play
}

// Play is one play. Its keywords are as written, and may be templates.
type Play struct {
	Pos diag.Pos
	// Dir is the absolute folder of the playbook that holds the play.
	Dir                            string
	Name, Hosts                    any
	Strategy, Serial, Order        any
	MaxFailPercentage, GatherFacts any
	Vars                           *value.Map
	VarsFiles                      []any
	Prompts                        []*value.Map
	// Context is what the play's tasks inherit.
	Context *Context
	// Setup gathers facts and checks the play's arguments. Body holds the rest, with the flushes of handlers.
	Setup, Body *Block
	Additions
}

// Additions are what loading tasks brings to their play besides the tasks.
type Additions struct {
	Roles []*Role
	// Handlers come in groups. A name means its first handler in the last group that has one.
	Handlers [][]*Task
}

// Node is a *Task or a *Block.
type Node interface{ isNode() }

// Block is a list of nodes, with those that run after a failure and those that run in any case.
type Block struct {
	Tasks, Rescue, Always []Node
	// Role is set on the block that holds all of a role's own tasks.
	Role *Role
	// Deferred is set on a block that has no nodes, and stands for some that are not loaded.
	Deferred *Deferred
}

func (*Block) isNode() {}
func (*Task) isNode()  {}

// Sections returns the block's lists in the order in which they can run.
func (b *Block) Sections() [3][]Node { return [3][]Node{b.Tasks, b.Rescue, b.Always} }

// Walk calls visit for each task that is known before the run, in order. It passes over the repeats that are Deferred.
func (b *Block) Walk(visit func(*Task)) {
	for _, section := range b.Sections() {
		for _, node := range section {
			switch node := node.(type) {
			case *Task:
				visit(node)
			case *Block:
				node.Walk(visit)
			}
		}
	}
}

// From returns the block without the tasks before the first one that matches, and whether any does.
// A match inside a rescue is not seen, since no failure has led there.
func (b *Block) From(matches func(*Task) bool) (*Block, bool) {
	if rest, found := nodesFrom(b.Tasks, matches); found {
		return &Block{Tasks: rest, Rescue: b.Rescue, Always: b.Always, Role: b.Role}, true
	}
	rest, found := nodesFrom(b.Always, matches)
	return &Block{Tasks: rest, Role: b.Role}, found
}

func nodesFrom(nodes []Node, matches func(*Task) bool) ([]Node, bool) {
	for i, node := range nodes {
		switch node := node.(type) {
		case *Task:
			if matches(node) {
				return nodes[i:], true
			}
		case *Block:
			if rest, found := node.From(matches); found {
				return append([]Node{rest}, nodes[i+1:]...), true
			}
		}
	}
	return nil, false
}
