package schedule

import "slices"

// Coming is what lies before a host if nothing fails.
type Coming struct {
	// Runs are lists of nodes, to be taken one after another. Nothing changes them later.
	Runs [][]NodeID
	// Notified says that handlers will run at the next flush.
	Notified bool
	LockStep bool
}

// Coming tells what follows a host's task. It ends at the handlers, or where a failure is to go on.
func (s *State) Coming(host HostID, task NodeID) Coming {
	c := s.Cursors[host]
	coming := Coming{Notified: len(c.Notified)+len(c.Pending) > 0, LockStep: s.lockStep()}
	if c.Task != task { // it was moved ahead
		return coming
	}
	for _, f := range slices.Backward(c.Place) {
		if f.Flush != none {
			break
		}
		if f.Block == none {
			coming.Runs = append(coming.Runs, f.Inclusions[f.Index+1:])
			continue
		}
		sections := &s.node(f.Block).Sections
		coming.Runs = append(coming.Runs, sections[f.Section][f.Index+1:])
		if f.Section != alwaysSection && f.HasAlways {
			coming.Runs = append(coming.Runs, sections[alwaysSection])
		}
		if f.Failing {
			break
		}
	}
	return coming
}
