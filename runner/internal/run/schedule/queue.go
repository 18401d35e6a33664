package schedule

import "slices"

// queue holds the hosts that go at their own pace, while they wait for a fork.
type queue struct {
	// Outside hosts have yet to begin. Inside ones have begun, and Through ones have been seen to end.
	Outside []HostID
	Inside  map[HostID]bool
	Through []HostID
	// Ready hosts have come to a new place, in this order. That may be their end.
	Ready []HostID
	// Active counts the hosts at work on each task. Parked ones wait for those, under a throttle.
	Active map[NodeID]int
	Parked map[NodeID][]HostID
}

func newQueue() queue {
	return queue{Inside: map[HostID]bool{}, Active: map[NodeID]int{}, Parked: map[NodeID][]HostID{}}
}

func (q *queue) admit(cursors []*cursor) {
	for _, c := range cursors {
		if c.Task == none {
			q.Through = append(q.Through, c.ID)
		} else {
			q.Outside = append(q.Outside, c.ID)
		}
	}
}

// takeOutside lets the next host begin. There must be one.
func (q *queue) takeOutside() []HostID {
	host := q.Outside[0]
	q.Outside = q.Outside[1:]
	q.Inside[host] = true
	return []HostID{host}
}

// takeReady returns the host that has been ready the longest, if there is one.
func (q *queue) takeReady() []HostID {
	if len(q.Ready) == 0 {
		return nil
	}
	host := q.Ready[0]
	q.Ready = q.Ready[1:]
	return []HostID{host}
}

func (q *queue) leavePlay(host HostID) {
	if q.Inside[host] {
		delete(q.Inside, host)
		q.Through = append(q.Through, host)
	}
}

func (q *queue) park(host HostID, task NodeID) { q.Parked[task] = append(q.Parked[task], host) }

// leaveTask notes that a host is through a task.
func (q *queue) leaveTask(task NodeID) {
	q.Active[task]--
	q.unpark(task)
}

// unpark puts a host that was parked at a task first in line.
func (q *queue) unpark(task NodeID) {
	if parked := q.Parked[task]; len(parked) > 0 {
		q.Ready = slices.Insert(q.Ready, 0, parked[0])
		q.Parked[task] = parked[1:]
	}
}

// recall makes the given hosts ready, and all that are parked or through.
func (q *queue) recall(waiting []HostID) {
	for _, parked := range q.Parked {
		waiting = append(waiting, parked...)
	}
	clear(q.Parked)
	for _, host := range q.Through {
		q.Inside[host] = true
	}
	waiting = append(waiting, q.Through...)
	q.Through = nil
	slices.Sort(waiting)
	q.Ready = append(q.Ready, waiting...)
}
