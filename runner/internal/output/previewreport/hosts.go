package previewreport

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
)

// Counts count things, each once for a host and by its net fate: one that is added and then edited is one to add.
type Counts struct{ Add, Change, Remove int }

// HostGroup is the hosts that get the same changes. Its numbers are those of each host.
type HostGroup struct {
	Hosts []string
	Prospect
}

// Prospect is what lies ahead of a host.
type Prospect struct {
	Counts
	// ChangedTasks leaves out the unknown ones, and FailedTasks those that are ignored or rescued.
	ChangedTasks, UnknownTasks, FailedTasks int
	Unreachable                             bool
}

// hostTally follows one host through the entries.
type hostTally struct {
	name string
	Prospect
	fates map[uint64]fate
	// changes is a digest of all that would change the host, in order.
	changes [sha256.Size]byte
}

// fate says whether a thing is there before the run, and after it.
type fate struct{ before, after bool }

// hostGroups counts a delegated change for the host that has the thing.
func hostGroups(entries []*Entry) []*HostGroup {
	var tallies grouping.Index[string, hostTally]
	tallyOf := func(name string) *hostTally {
		tally := tallies.At(name)
		tally.name = name
		return tally
	}
	for _, entry := range entries {
		tallyOf(entry.Host).addTask(entry)
		for _, change := range entry.Changes {
			tallyOf(cmp.Or(change.Delegate, entry.Host)).addChange(change, entry)
		}
	}
	type likeness struct {
		Prospect
		changes [sha256.Size]byte
	}
	var groups grouping.Index[likeness, HostGroup]
	for _, tally := range tallies.All {
		tally.countThings()
		group := groups.At(likeness{tally.Prospect, tally.changes})
		group.Prospect = tally.Prospect
		group.Hosts = append(group.Hosts, tally.name)
	}
	for _, group := range groups.All {
		slices.Sort(group.Hosts)
	}
	slices.SortFunc(groups.All, func(a, b *HostGroup) int { return largerFirst(a.Hosts, b.Hosts) })
	return groups.All
}

func (t *hostTally) addTask(entry *Entry) {
	switch {
	case entry.Status == Failed && !entry.Ignored && !entry.Rescued:
		t.FailedTasks++
		t.Unreachable = t.Unreachable || entry.Unreachable
	case entry.Certainty == event.Unknown:
		t.UnknownTasks++
	case entry.Status == Changed:
		t.ChangedTasks++
	}
	if entry.foreseesChange || entry.altersHost() {
		t.note(entry)
	}
}

// note goes by the outcome's address, which outcomes that are alike share.
func (t *hostTally) note(entry *Entry) {
	t.changes = sha256.Sum256(fmt.Appendf(t.changes[:], "%p %s:%d", entry.Outcome, entry.Task.File, entry.Task.Line))
}

func (t *hostTally) addChange(change Change, entry *Entry) {
	if change.Delegate != "" {
		t.note(entry)
	}
	if t.fates == nil {
		t.fates = map[uint64]fate{}
	}
	thing, known := t.fates[change.thing]
	if !known {
		thing.before = change.Action != event.Add
	}
	thing.after = change.Action != event.Remove
	t.fates[change.thing] = thing
}

func (t *hostTally) countThings() {
	for _, thing := range t.fates {
		switch {
		case thing.before && thing.after:
			t.Change++
		case thing.before:
			t.Remove++
		case thing.after:
			t.Add++
		}
	}
}
