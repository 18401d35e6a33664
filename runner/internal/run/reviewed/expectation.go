package reviewed

import (
	"fmt"
	"maps"
	"slices"

	"hoist/runner/internal/base/event"
)

// Expectation holds a run to a saved preview.
type Expectation struct {
	key      *Key
	saved    *Preview
	refusals *refusals
	// fresh is the latest preview that was compared.
	fresh *Preview
}

func newExpectation(key *Key, saved *Preview) *Expectation {
	return &Expectation{key: key, saved: saved, refusals: &refusals{saved: saved, causes: map[string]error{}, machines: map[digest]string{}}}
}

// Compare has run preview again, and refuses the hosts that differ. The gate is for what that preview really runs.
//
// Without those hosts, the others may have more to do, or something else: they take over the tasks that run once, and what
// was delegated. So it is repeated until no more hosts are refused.
func (e *Expectation) Compare(run func(*Recorder, *Gate) error) error {
	for {
		refusedBefore := maps.Clone(e.refusals.causes)
		recorder := NewRecorder(e.key)
		if err := run(recorder, newGate(e.key, e.saved, e.refusals)); err != nil {
			return err
		}
		e.fresh = recorder.preview
		maps.DeleteFunc(e.fresh.Hosts, func(name string, _ *host) bool { return refusedBefore[name] != nil || e.saved.Hosts[name] == nil })
		e.refuseDiffering()
		if !e.refusesAny(e.fresh) || !e.admitsAny() {
			return nil
		}
	}
}

func (e *Expectation) refusesAny(preview *Preview) bool {
	for name := range preview.Hosts {
		if e.refusals.of(name) != nil {
			return true
		}
	}
	return false
}

func (e *Expectation) admitsAny() bool {
	for name := range e.saved.Hosts {
		if e.refusals.of(name) == nil {
			return true
		}
	}
	return false
}

const differsHeading = "is not as it was reviewed"

func (e *Expectation) refuseDiffering() {
	differences := compare(e.saved, e.fresh)
	for name, h := range e.fresh.Hosts {
		switch {
		case h.lost:
			_ = e.refusals.add(name, h.stopped)
		case len(differences[name]) == 0:
		case h.stopped != nil:
			// As text, since the failure's own place and kind are not those of the refusal.
			_ = e.refusals.add(name, fmt.Errorf("%w. Its second preview failed: %s", refusalFor(name, differsHeading, differences[name]), h.stopped.Error()))
		default:
			_ = e.refusals.add(name, refusalFor(name, differsHeading, differences[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.fresh.Hosts)) {
		for _, it := range e.fresh.Hosts[name].Items {
			if what := e.refusals.delegateOf(it.described); what != "" {
				_ = e.refusals.add(name, refusalFor(name, "cannot do what was reviewed", []difference{it.differs(what)}))
			}
		}
	}
}

// Gate returns the gate of the real run, after Compare. It warns of each rescue and handler that is not as it was reviewed.
func (e *Expectation) Gate(events event.Sink) *Gate {
	// The second preview is the reviewed one for the hosts that are left, and also says who takes the tasks that run once.
	expected := &Preview{Hosts: map[string]*host{}, Commits: maps.Clone(e.fresh.Commits)}
	maps.Copy(expected.Commits, e.saved.Commits)
	warnings := map[string]bool{}
	for name, fresh := range e.fresh.Hosts {
		if e.refusals.of(name) != nil {
			continue
		}
		reserve, differences := compareReserves(e.saved.Hosts[name].Reserve, fresh.Reserve)
		expected.Hosts[name] = &host{Items: fresh.Items, Reserve: reserve}
		for _, d := range differences {
			warnings["A host fails if it comes to a rescue or a handler that is not as it was reviewed: "+d.String()] = true
		}
	}
	for _, text := range slices.Sorted(maps.Keys(warnings)) {
		events.Emit(&event.Warning{Text: text})
	}
	return newGate(e.key, expected, e.refusals)
}

// compareReserves returns the saved tasks that may still run, and how the fresh ones differ.
func compareReserves(saved, fresh []*item) (kept []*item, differences []difference) {
	reviewed := newPool(&host{Items: saved})
	edited := map[digest]bool{}
	for _, it := range fresh {
		if slices.ContainsFunc(reviewed.bySource[it.Source], func(was *item) bool { return len(differingParts(was, was.Parts, it)) == 0 }) {
			kept = append(kept, it)
			continue
		}
		edited[it.Source] = true
		what := notReviewed
		if was := reviewed.nearest(unreached, it.described); was != nil {
			what = it.described.explain(differingParts(was, was.Parts, it))
		}
		differences = append(differences, it.differs(what))
	}
	// Those that the second preview did not load were brought by a host that it left out.
	for _, was := range saved {
		if !edited[was.Source] {
			kept = append(kept, was)
		}
	}
	return kept, differences
}
