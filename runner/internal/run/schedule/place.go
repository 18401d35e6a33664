package schedule

import (
	"cmp"
	"slices"
	"strconv"
)

// frame is one level of a place: in a block, among the things that one include brought, or among the handlers.
type frame struct {
	// One of these is set. Flush is the task that the handlers run for.
	Block, Include, Flush NodeID
	Section               int32
	Index                 int
	Inclusions            []NodeID

	HasRescue, HasAlways bool
	// Failing says that a failure goes on outwards once `always` is done.
	Failing bool
	// PastRescue says that the host was stopped by a failure which this block's rescue is not for.
	PastRescue bool
	// Gated says that the host has run a task of this block whose failure would be every host's.
	Gated bool
}

// rescues reports whether a failure within the frame leads to its rescue.
func (f *frame) rescues() bool {
	return f.HasRescue && f.Section == mainSection && !f.PastRescue
}

// rank orders hosts within a frame. Hosts' lists of inclusions differ, so those are ranked by when they were first loaded.
func (f *frame) rank() int {
	if f.Include != none {
		return int(f.Inclusions[f.Index])
	}
	return f.Index
}

// place is where a host stands in the play, outermost frame first.
type place []frame

// compare orders two places as the play does.
func (p place) compare(other place) int {
	for i := range min(len(p), len(other)) {
		a, b := &p[i], &other[i]
		if order := cmp.Or(cmp.Compare(a.Section, b.Section), cmp.Compare(a.rank(), b.rank())); order != 0 {
			return order
		}
	}
	return cmp.Compare(len(p), len(other))
}

// shares reports whether two places are in the same section of the same frame, at the given depth.
func (p place) shares(other place, depth int) bool {
	return depth < min(len(p), len(other)) && p[depth].Section == other[depth].Section && p[:depth].compare(other[:depth]) == 0
}

const noCatcher = -1

// catcher returns the depth of the block whose rescue a failure here leads to, or noCatcher.
func (p place) catcher() int {
	for depth := len(p) - 1; depth >= 0; depth-- {
		if p[depth].rescues() {
			return depth
		}
	}
	return noCatcher
}

func (p place) rescuable() bool { return p.catcher() != noCatcher }

// doomed reports whether a host here is only tidying up after a failure that nothing will rescue.
func (p place) doomed() bool {
	for depth := range p {
		if p[depth].Failing {
			return !p[:depth].rescuable()
		}
	}
	return false
}

// flush returns the task that the handlers at this place run for, or none.
func (p place) flush() NodeID {
	for depth := range p {
		if p[depth].Flush != none {
			return p[depth].Flush
		}
	}
	return none
}

// items lists the includes' items that lead to this place. Handlers belong to no item, wherever they are flushed.
func (p place) items() []Item {
	var items []Item
	for _, f := range p {
		if f.Flush != none {
			items = nil
		} else if f.Include != none {
			items = append(items, Item{f.Include, f.Index})
		}
	}
	return items
}

func (p place) clone() place { return slices.Clone(p) }

// visit tells one pass through a task or a block from another. A handler may run at each flush.
type visit string

func (p place) visitOf(node NodeID) visit {
	return visit(strconv.Itoa(int(node)) + "/" + strconv.Itoa(int(p.flush())))
}
