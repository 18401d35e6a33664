package schedule

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// fakeDriver answers for a generated play, and ends the running jobs in a random order. It fails the test on a command that breaks the contract.
type fakeDriver struct {
	t      *testing.T
	play   *play
	random *rand.Rand
	state  *State
	// between is called before each call of the scheduler.
	between func()
	// interruptAfter is the number of the job whose end an interrupt comes before, or 0.
	interruptAfter JobID

	items []*item
	ids   map[*item]NodeID
	fresh []Node

	jobs     map[JobID]Run
	running  []JobID
	reported map[JobID]bool
	locked   bool

	trace []string
	ran   map[HostID][]string
	once  map[string]int
	end   *Finish
}

func newFakeDriver(t *testing.T, p *play, seed uint64) *fakeDriver {
	d := &fakeDriver{
		t: t, play: p, random: rand.New(rand.NewPCG(seed, 1)), between: func() {}, ids: map[*item]NodeID{},
		jobs: map[JobID]Run{}, reported: map[JobID]bool{}, ran: map[HostID][]string{}, once: map[string]int{},
	}
	batch := p.batch
	batch.Root, batch.Handlers = d.add(p.root), d.addAll(p.handlers)
	for _, task := range p.moved {
		batch.PrePhase.Moved = append(batch.PrePhase.Moved, Moved{Task: d.add(task), Awaited: task.ignored})
	}
	batch.Nodes, d.fresh = d.fresh, nil
	d.state = New(batch)
	return d
}

func (d *fakeDriver) add(it *item) NodeID {
	if d.ids[it] == none {
		node := it.Node
		for i, section := range it.sections {
			node.Sections[i] = d.addAll(section)
		}
		d.items, d.fresh = append(d.items, it), append(d.fresh, node)
		d.ids[it] = NodeID(len(d.items))
	}
	return d.ids[it]
}

func (d *fakeDriver) addAll(items []*item) (ids []NodeID) {
	for _, it := range items {
		ids = append(ids, d.add(it))
	}
	return ids
}

func (d *fakeDriver) item(id NodeID) *item { return d.items[id-1] }

func (d *fakeDriver) job(id JobID) Run {
	job, known := d.jobs[id]
	require.True(d.t, known, "job %d was forgotten, or never run", id)
	return job
}

func (d *fakeDriver) drive() {
	for d.end == nil {
		require.Less(d.t, len(d.trace), 100_000, "the run does not end")
		d.between()
		if commands := d.state.Next(); len(commands) > 0 {
			d.performAll(commands)
			continue
		}
		require.NotEmpty(d.t, d.running, "the scheduler waits, and nothing is running")
		at := d.random.IntN(len(d.running))
		id := d.running[at]
		d.running = slices.Delete(d.running, at, at+1)
		if id == d.interruptAfter {
			d.apply(Interrupted{})
		}
		d.apply(Ended{Job: id, Outcome: d.outcomeOf(id)})
	}
	require.Empty(d.t, d.running)
	require.Len(d.t, d.reported, int(d.state.LastJob), "each job is reported")
	require.Empty(d.t, d.state.Next())
}

func (d *fakeDriver) apply(completion Completion) {
	d.between()
	d.performAll(d.state.Apply(completion))
}

func (d *fakeDriver) performAll(commands []Command) {
	for i, command := range commands {
		d.trace = append(d.trace, fmt.Sprintf("%T %+v", command, command))
		if answer := d.answer(command); answer != nil {
			require.Equal(d.t, len(commands)-1, i, "a question comes last")
			d.apply(answer)
		} else {
			d.obey(command)
		}
	}
}

func (d *fakeDriver) outcomeOf(id JobID) Outcome {
	job := d.job(id)
	task := d.item(job.Task)
	outcome := Outcome{Ignored: task.ignored, Fatal: task.keywords.Fatal, Locked: task.locks, Notifies: task.handler != nil}
	switch job.Host {
	case task.skippedBy:
		return Outcome{Status: PassedOver}
	case task.loses:
		outcome.Status = Unreachable
	case task.failsOn:
		outcome.Status = Failed
	default:
		outcome.Changed = true
	}
	return outcome
}

func (d *fakeDriver) answer(command Command) Completion {
	switch c := command.(type) {
	case Inspect:
		return d.item(c.Task).keywords
	case Confirm:
		return Confirmed{Yes: d.random.IntN(4) > 0, All: d.random.IntN(8) == 0}
	case RunMeta:
		meta := d.item(c.Task)
		if meta.skippedBy == c.Host {
			return MetaRan{Host: c.Host}
		}
		return MetaRan{Host: c.Host, Action: meta.action, ForAll: slices.Contains([]MetaAction{ClearErrors, EndBatch, EndPlay}, meta.action)}
	case Load:
		loaded := Loaded{Job: c.Job, Outcome: d.outcomeOf(c.Job)}
		if loaded.Outcome.Status == OK {
			loaded.Inclusions = d.addAll(d.item(d.job(c.Job).Task).included)
			loaded.Nodes, d.fresh = d.fresh, nil
		}
		return loaded
	case Notify:
		handler := d.item(d.job(c.Job).Task).handler
		return Notified{Host: c.Host, Names: []string{handler.name}, Handlers: []NodeID{d.ids[handler]}}
	case FindHandlers:
		meant := slices.DeleteFunc(slices.Clone(d.play.handlers), func(h *item) bool { return !c.WithDebts && !slices.Contains(c.Names, h.name) })
		return HandlersFound{Host: c.Host, Handlers: d.addAll(meant)}
	case Admit:
		return Admitted{Hosts: c.Hosts, Stays: d.random.IntN(10) == 0}
	}
	return nil
}

func (d *fakeDriver) obey(command Command) {
	switch c := command.(type) {
	case Run:
		d.run(c)
	case Report:
		require.False(d.t, d.reported[c.Job] || slices.Contains(d.running, c.Job))
		d.reported[d.job(c.Job).Job] = true
	case Keep:
		require.True(d.t, d.reported[d.job(c.Job).Job])
	case Rescue:
		require.True(d.t, d.outcomeOf(c.Job).stops())
	case Forget:
		delete(d.jobs, d.job(c.Job).Job)
	case SetLock:
		require.NotEqual(d.t, d.locked, c.Held)
		d.locked = c.Held
	case Finish:
		for _, casualty := range c.Casualties {
			if casualty.Stop.Job != 0 {
				require.True(d.t, d.outcomeOf(casualty.Stop.Job).stops())
			}
		}
		d.end = &c
	}
}

func (d *fakeDriver) run(c Run) {
	task, atTask := d.item(c.Task), 0
	require.False(d.t, d.state.halted(), "nothing starts after an interrupt")
	require.Less(d.t, len(d.running), d.play.batch.Forks)
	for _, id := range d.running {
		other := d.job(id)
		require.NotEqual(d.t, other.Host, c.Host, "a host runs one task at a time")
		if other.Task == c.Task {
			atTask++
		} else {
			require.NotEqual(d.t, Together, d.state.Pace, "hosts in lock step run one task at a time")
		}
	}
	if task.keywords.Throttle > 0 && !c.Once {
		require.Less(d.t, atTask, task.keywords.Throttle)
	}
	if d.state.Phase == runningMoved {
		require.True(d.t, d.locked, "a moved task runs under the lock")
	}
	d.jobs[c.Job] = c
	d.running = append(d.running, c.Job)
	switch {
	case task.Kind != Module || task.skippedBy == c.Host:
	case c.Once:
		d.once[task.name]++
	default:
		d.ran[c.Host] = append(d.ran[c.Host], task.name)
	}
}
