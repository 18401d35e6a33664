package schedule

import "slices"

// Unfold loads what a Deferred node stands for: Unfolded.
type Unfold struct{ Node NodeID }

func (Unfold) isCommand() {}

// Unfolded answers Unfold with the block that the node holds, and the nodes that are new to the program.
type Unfolded struct {
	Node, Block NodeID
	Nodes       []Node
}

func (u Unfolded) applyTo(s *State) {
	s.Nodes = append(s.Nodes, u.Nodes...)
	s.node(u.Node).Sections[mainSection] = []NodeID{u.Block}
}

// enterDeferred takes the turn's next host into a Deferred node, once that is loaded.
func (s *State) enterDeferred(t *turn) {
	if s.node(t.Task).Sections[mainSection] == nil {
		s.emit(Unfold{t.Task})
		return
	}
	c := s.Cursors[t.takeHost()]
	c.push(s.frameOf(t.Task))
	s.seek(c)
}

func (c *cursor) lacksAny(roles []string) bool {
	return slices.ContainsFunc(roles, func(role string) bool { return !c.Roles[role] })
}
