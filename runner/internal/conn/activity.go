package conn

// moment is a reading of the pool's clock, which only orders things.
type moment uint64

// activity is the work on a machine, or on any, that is not known to change nothing. The pool's lock guards it.
type activity struct {
	running int
	// last is when some last ended.
	last moment
	// watched counts the requests under way that will tell whether they have changed anything.
	watched int
}

func (a activity) since(then moment) bool { return a.running > 0 || a.last > then }

// tick needs p.mu.
func (p *Pool) tick() moment {
	p.clock++
	return p.clock
}

// BeginActivity says that the controller does or waits for something that may bear on any host, until end is called.
func (p *Pool) BeginActivity() (end func()) {
	p.mu.Lock()
	controller := p.machineNamed("")
	p.mu.Unlock()
	return p.beginActivity(controller)
}

func (p *Pool) beginActivity(m *machine) (end func()) {
	count := func(more int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, a := range []*activity{&p.anywhere.activity, &m.changes.activity} {
			a.running += more
			a.last = p.tick()
		}
	}
	count(1)
	return func() { count(-1) }
}

// beginWatched is beginActivity for a request that may turn out to have been none.
func (p *Pool) beginWatched(m *machine) (end func(changedNothing bool)) {
	count := func(more int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		m.changes.activity.watched += more
	}
	count(1)
	return func(changedNothing bool) {
		if !changedNothing {
			p.beginActivity(m)()
		}
		count(-1)
	}
}
