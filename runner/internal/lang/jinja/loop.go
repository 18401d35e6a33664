package jinja

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
)

type forStatement struct {
	site            site
	target          target
	items, filter   expression
	recursive       bool
	body, otherwise body
}

// loopState is the variable `loop`.
type loopState struct {
	statement *forStatement
	frame     *frame
	// items holds those that passed the filter so far. The filter runs as late as it can, because the body may change what it reads.
	items []any
	// source is what the loop goes over, of which it has taken some. The body may change it, if it is a list.
	source       any
	snapshot     []any
	taken        int
	index, depth int
	lastSeen     any
}

func (s *forStatement) exec(f *frame, out *output) error {
	f.run.site = s.site
	source, err := s.items.eval(f)
	if err != nil {
		return err
	}
	return s.iterate(f, out, source, 0)
}

func (s *forStatement) iterate(f *frame, out *output, source any, depth int) error {
	snapshot, err := Iterate(source)
	if err != nil {
		return err
	}
	if isLeaf(source) && watches(f.run.Observer, "for") {
		f.run.observe("for", value.Tuple(snapshot), source)
	}
	loop := &loopState{statement: s, frame: f, source: source, snapshot: snapshot, items: make([]any, 0, len(snapshot)), depth: depth}
	inner := f.inner()
	for ; ; loop.index++ {
		f.run.site = s.site
		if more, err := loop.reaches(loop.index); err != nil {
			return err
		} else if !more {
			break
		}
		inner.bindings = append(inner.bindings[:0], binding{"loop", loop})
		if err := s.target.assign(inner, loop.items[loop.index]); err != nil {
			return err
		}
		if err := s.body.exec(inner, out); errors.Is(err, errBreak) {
			return nil
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
	}
	if len(loop.items) == 0 {
		return s.otherwise.exec(f.inner(), out)
	}
	return nil
}

// candidates returns the source's elements as they are now.
func (l *loopState) candidates() []any {
	source := l.source
	if s, ok := source.(*shared); ok {
		source = s.private
	}
	if list, ok := source.(*value.List); ok {
		return list.Items
	}
	return l.snapshot
}

// reaches reports whether the loop has an item at index.
func (l *loopState) reaches(index int) (bool, error) {
	for index >= len(l.items) && l.taken < len(l.candidates()) {
		if stopped := l.frame.run.Stopped; stopped != nil && stopped() != nil {
			return false, &LimitError{Msg: stopped().Error()}
		}
		candidate := force(l.candidates()[l.taken])
		l.taken++
		if l.statement.filter == nil {
			l.items = append(l.items, candidate)
			continue
		}
		trial := l.frame.inner()
		if err := l.statement.target.assign(trial, candidate); err != nil {
			return false, err
		}
		if keep, err := holds(l.statement.filter, trial); err != nil {
			return false, err
		} else if keep {
			l.items = append(l.items, candidate)
		}
	}
	return index < len(l.items), nil
}

func (l *loopState) attribute(name string) (any, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "first":
		return l.index == 0, true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		if l.index == 0 {
			return Missing("there is no previous item"), true
		}
		return l.items[l.index-1], true
	case "last", "nextitem", "length", "revindex", "revindex0":
		return l.lookAhead(name), true
	}
	return loopMethods.bind(l, name)
}

func (l *loopState) lookAhead(name string) any {
	horizon := len(l.items) + len(l.candidates())
	if name == "last" || name == "nextitem" {
		horizon = l.index + 1
	}
	switch more, err := l.reaches(horizon); {
	case err != nil:
		return Postpone(err)
	case name == "last":
		return !more
	case name == "nextitem" && more:
		return l.items[horizon]
	case name == "nextitem":
		return Missing("there is no next item")
	case name == "revindex":
		return len(l.items) - l.index
	case name == "revindex0":
		return len(l.items) - l.index - 1
	}
	return len(l.items)
}

var loopMethods = table{}

func init() {
	loopMethods.add("cycle", "self, *values", Lazy|AcceptsUndefined|fresh, func(c *Call) (any, error) {
		if len(c.Rest) == 0 {
			return nil, errors.New("no items for cycling given")
		}
		return c.Rest[c.Input().(*loopState).index%len(c.Rest)], nil
	})
	loopMethods.add("changed", "self, *values", 0, func(c *Call) (any, error) {
		loop, seen := c.Input().(*loopState), value.Tuple(slices.Clone(c.Rest))
		changed := !value.Equal(loop.lastSeen, seen)
		loop.lastSeen = seen
		return changed, nil
	})
}

func (l *loopState) call(r *run, args []any, keywords *value.Map) (any, error) {
	if !l.statement.recursive {
		return nil, errors.New("the loop must have the 'recursive' marker to be called recursively")
	} else if len(args) != 1 || keywords.Len() > 0 {
		return nil, errors.New("loop() takes one argument")
	}
	return r.captured(func(out *output) error {
		return r.nested("the call", "loop", func() error { return l.statement.iterate(l.frame, out, args[0], l.depth+1) })
	})
}

func (*loopState) TypeName() string { return "LoopContext" }
func (l *loopState) Str() string    { return l.Repr() }
func (l *loopState) Repr() string {
	return fmt.Sprintf("<LoopContext %d/%v>", l.index+1, l.lookAhead("length"))
}
