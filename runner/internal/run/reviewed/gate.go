package reviewed

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"hoist/runner/internal/protocol/modspec"
)

// Gate lets a run send only what a preview has foreseen. A host that it refuses stays refused. It is safe for concurrent use.
type Gate struct {
	key      *Key
	refusals *refusals
	commits  map[string][]digest
	once     onceItems

	// mu guards what the pools have used.
	mu    sync.Mutex
	pools map[string]*pool
}

func newGate(key *Key, expected *Preview, refused *refusals) *Gate {
	g := &Gate{key: key, refusals: refused, commits: map[string][]digest{}, once: onceItemsOf(expected), pools: map[string]*pool{}}
	for name, h := range expected.Hosts {
		g.pools[name] = newPool(h)
	}
	for source, commits := range expected.Commits {
		for _, spelling := range source.spellings() {
			g.commits[spelling] = append(g.commits[spelling], commits...)
		}
	}
	return g
}

// Refusal returns why nothing may be changed on a host, or nil.
func (g *Gate) Refusal(name string) error {
	switch {
	case g.refusals.saved.Hosts[name] == nil:
		return g.refusals.add(name, fmt.Errorf("%s is not in the reviewed preview", name))
	case g.pools[name] == nil:
		return g.refusals.add(name, fmt.Errorf("%s could not be compared with the reviewed preview: the second preview did not come to it", name))
	}
	return g.refusals.of(name)
}

// refuse stops the request's host, and those that the variable lists if the task runs once for them.
func (g *Gate) refuse(request *Request, sharers, what string) error {
	for _, name := range request.sharers(sharers) {
		_ = g.refusals.add(name, refusalFor(name, "was stopped at a task that is not as it was reviewed", []difference{request.differs(what)}))
	}
	return g.refusals.of(request.Host)
}

// CheckCommit refuses a commit other than the one that the source stood for. A source that no preview could ask passes.
func (g *Gate) CheckCommit(request Request, source, commit string) error {
	name, sum := g.key.commitDigests(request, source, commit)
	var known []digest
	for _, spelling := range name.spellings() {
		known = append(known, g.commits[spelling]...)
	}
	if len(known) == 0 || slices.Contains(known, sum) {
		return nil
	}
	what := "the commit differs"
	if !request.NoLog {
		what += ": " + source + " is at " + commit
	}
	return g.refuse(&request, playHosts, what)
}

// CheckSource comes before anything of a task is rendered, since a lookup that acts is run by that.
func (g *Gate) CheckSource(request Request) (err error) {
	switch d := g.key.describeSource(request); {
	case d.actingLookup:
		_, err = g.admit(runsLookups, d)
	case IsReserve(d.Task) && d.Module.Spec.Has(modspec.SetsArguments):
		// An edit here has only been warned of, and the tasks that read the variables are not held to their values.
		_, err = g.admit(steers, d)
	}
	return err
}

// Admission is a request that may be sent, if its content is as it was reviewed too.
type Admission struct {
	gate      *Gate
	described *description
	// options are what the request may still be.
	options []option
}

// option is an item, and the parts by which a request is that item.
type option struct {
	item  *item
	parts parts
}

// Admit comes just before a request is sent.
func (g *Gate) Admit(request Request) (*Admission, error) {
	d := g.key.describe(request)
	if what := g.refusals.delegateOf(d); what != "" {
		return nil, g.refuse(&request, batchHosts, what)
	}
	return g.admit(sendsRequest, d)
}

func (g *Gate) admit(k kind, d *description) (*Admission, error) {
	if err := g.Refusal(d.Host); err != nil {
		return nil, err
	}
	a := &Admission{gate: g, described: d}
	all := g.options(k, d)
	a.options = slices.DeleteFunc(slices.Clone(all), func(o option) bool { return len(o.parts.differing(d)) > 0 })
	if len(a.options) > 0 {
		return a, nil
	}
	if len(all) > 0 {
		return nil, g.refuse(&d.Request, batchHosts, naming(d.explain(all[0].parts.differing(d)), all[0].item.Changes))
	}
	what := notReviewed
	if nearest := g.nearest(k, d); nearest != nil {
		what = naming(d.explain(nearest.Parts.differing(d)), nearest.Changes)
	}
	return nil, g.refuse(&d.Request, batchHosts, what)
}

func (g *Gate) nearest(k kind, d *description) *item {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.pools[d.Host]
	if it := p.nearest(k, d); it != nil {
		return it
	}
	title := d.Task.Title()
	if at := slices.IndexFunc(p.Reserve, func(it *item) bool { return it.Task == title }); at >= 0 {
		return p.Reserve[at]
	}
	return nil
}

// options lists what a request may be, by its arguments or its source alone.
func (g *Gate) options(k kind, d *description) []option {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.pools[d.Host]
	var options []option
	for _, it := range p.candidates(k, d) {
		// A handler may be notified again by what could not be foreseen.
		if p.isFree(it) || d.Task.Handler {
			options = append(options, option{it, it.Parts})
		}
	}
	foreseen := p.has(k, d.source)
	for _, it := range g.once[d.source] {
		if it.Kind == k && !foreseen {
			rendered, written := it.forAnother()
			options = append(options, option{it, rendered}, option{it, written})
		}
	}
	if foreseen && d.Task.Handler {
		return options
	}
	// The variables of an unreached task were compared between the previews. The tasks before it may set them anew.
	for _, it := range slices.Concat(p.Reserve, p.bySource[d.source]) {
		if it.Kind == unreached && it.Source == d.source {
			options = append(options, option{it, it.Parts.pick(filePart, folderPart, lookupPart, codePart)})
		}
	}
	return options
}

// Sending is action.Context.Sending.
func (a *Admission) Sending(name string, write func(io.Writer) error) error {
	d := a.described
	key, err := d.addContent(name, write)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	first := a.options[0].item
	left := slices.DeleteFunc(slices.Clone(a.options), func(o option) bool { return o.parts[key] != "" && o.parts[key] != d.parts[key] })
	if len(left) == 0 {
		return a.gate.refuse(&d.Request, batchHosts, naming(d.phrase(key), first.Changes))
	}
	a.options = left
	return nil
}

// End comes after the last attempt. The request cannot be sent a second time.
func (a *Admission) End() {
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	a.gate.pools[a.described.Host].used[a.options[0].item] = true
}
