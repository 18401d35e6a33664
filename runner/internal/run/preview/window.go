package preview

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/protocol/wire"
)

// window holds the steps that hosts take at the same time: those of one task in lock step, or of a whole batch otherwise.
type window struct {
	key     any
	certain []*Step
	// unfollowed has the first cause of doubt of the first two hosts that had one, which is enough to give each host another's.
	unfollowed []hostCause
	// clash is set once two hosts have met at one thing on a machine. everything also reaches back before the window.
	clash, everything *event.Cause
	uses              map[string]*machineUse
}

type hostCause struct {
	host  string
	cause *event.Cause
}

func newWindow(key any) *window { return &window{key: key, uses: map[string]*machineUse{}} }

func (w *window) noteUnfollowed(host string, cause *event.Cause) {
	if len(w.unfollowed) == 0 || len(w.unfollowed) == 1 && w.unfollowed[0].host != host {
		w.unfollowed = append(w.unfollowed, hostCause{host, cause})
	}
}

// causeFor returns what may come before a host's steps in the real run, or nil.
func (w *window) causeFor(host string) *event.Cause {
	if w.everything != nil {
		return w.everything
	}
	for _, other := range w.unfollowed {
		if other.host != host {
			return other.cause
		}
	}
	return w.clash
}

func (p *Preview) closeWindow(next any) {
	closed := p.window
	p.window, p.settled = newWindow(next), p.first
	steps := closed.certain
	if closed.everything != nil {
		steps = p.steps
	}
	byCause := map[*event.Cause]*event.Revised{}
	for _, step := range steps {
		cause := closed.causeFor(step.Host)
		if cause == nil || !step.certain {
			continue
		}
		step.certain = false
		if byCause[cause] == nil {
			byCause[cause] = &event.Revised{Cause: cause}
			p.revised = append(p.revised, byCause[cause])
		}
		byCause[cause].Steps = append(byCause[cause].Steps, step.ID)
	}
}

// machineUse says which hosts have read and changed each thing on one machine.
type machineUse struct {
	looked, wrote map[string]users
	// These stand for all things.
	anyLooked, anyWrote, widelyLooked, widelyWrote users
}

// users is none, one host, or several.
type users struct {
	host    string
	several bool
}

func (u users) with(host string) users {
	return users{host: host, several: u.several || u.host != "" && u.host != host}
}

func (u users) besides(host string) bool { return u.several || u.host != "" && u.host != host }

// use notes a request, and reports whether it clashes with another host's.
func (w *window) use(host string, verdict *wire.Verdict) bool {
	m := w.uses[verdict.Machine]
	if m == nil {
		m = &machineUse{looked: map[string]users{}, wrote: map[string]users{}}
		w.uses[verdict.Machine] = m
	}
	clashes := m.clashes(host, verdict)
	m.add(host, verdict)
	return clashes
}

func (m *machineUse) clashes(host string, verdict *wire.Verdict) bool {
	for _, name := range verdict.Wrote {
		// Two hosts may add names to one folder in either order.
		if m.looked[name].besides(host) || m.wrote[name].besides(host) && !isListing(name) {
			return true
		}
	}
	for _, name := range verdict.Looked {
		if m.wrote[name].besides(host) {
			return true
		}
	}
	writes, wide := len(verdict.Wrote) > 0, verdict.LookedWidely
	return m.widelyWrote.besides(host) || writes && m.widelyLooked.besides(host) ||
		wide && (m.anyWrote.besides(host) || writes && m.anyLooked.besides(host))
}

func (m *machineUse) add(host string, verdict *wire.Verdict) {
	for _, name := range verdict.Looked {
		m.looked[name] = m.looked[name].with(host)
	}
	for _, name := range verdict.Wrote {
		m.wrote[name] = m.wrote[name].with(host)
	}
	writes := len(verdict.Wrote) > 0
	m.anyLooked = m.anyLooked.with(host)
	if writes {
		m.anyWrote = m.anyWrote.with(host)
	}
	if verdict.LookedWidely {
		m.widelyLooked = m.widelyLooked.with(host)
	}
	if verdict.LookedWidely && writes {
		m.widelyWrote = m.widelyWrote.with(host)
	}
}
