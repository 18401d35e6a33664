package schedule

import "slices"

// A handler that a handler notifies runs in the same flush. Other names wait for the next one.
func (n Notified) applyTo(s *State) {
	c := s.Cursors[n.Host]
	c.HasDebts = n.HasDebts
	if c.Place.flush() != none {
		c.owe(n.Handlers)
		return
	}
	for _, name := range n.Names {
		if !slices.Contains(c.Notified, name) {
			c.Notified = append(c.Notified, name)
		}
	}
}

// flush takes a host through the handlers that it owes.
func (s *State) flush(c *cursor) {
	s.emit(FindHandlers{Host: c.ID, Names: c.Notified, WithDebts: c.HasDebts && s.node(c.Task).LastFlush})
	c.Notified = nil
}

func (f HandlersFound) applyTo(s *State) {
	c := s.Cursors[f.Host]
	c.owe(f.Handlers)
	c.push(frame{Flush: c.Task})
	s.seek(c)
}

// passHandler notes that a host has run the handler that it is at, if it is at one.
func (s *State) passHandler(c *cursor) {
	if c.atHandler() {
		delete(c.Pending, c.Task)
		s.emit(ReportHandled{Host: c.ID, Handler: c.Task})
	}
}
