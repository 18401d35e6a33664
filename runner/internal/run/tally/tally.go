// Package tally keeps what outlasts a play: each host's counts, and which hosts are out of the run.
package tally

import (
	"maps"
	"slices"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// Tally is the recap of a run so far.
type Tally struct {
	// Failed and Lost hosts take no part in later plays. Unfinished ones were stopped, or never started.
	Failed, Lost, Unfinished map[string]bool

	stats  map[string]*event.HostStats
	custom *value.Map
	began  time.Time
}

// New starts a tally, and its clock.
func New() *Tally {
	return &Tally{
		Failed: map[string]bool{}, Lost: map[string]bool{}, Unfinished: map[string]bool{},
		stats: map[string]*event.HostStats{}, custom: value.NewMap(), began: time.Now(),
	}
}

// IsOut reports whether a host has failed or was lost.
func (t *Tally) IsOut(host string) bool { return t.Failed[host] || t.Lost[host] }

// Out lists those hosts, sorted.
func (t *Tally) Out() []string { return sortedUnion(t.Failed, t.Lost) }

// Forgive lets a host take part in later plays again.
func (t *Tally) Forgive(host string) {
	delete(t.Failed, host)
	delete(t.Lost, host)
}

// Empty reports whether nothing has been counted.
func (t *Tally) Empty() bool { return len(t.stats) == 0 }

func (t *Tally) statsOf(host string) *event.HostStats {
	if t.stats[host] == nil {
		t.stats[host] = &event.HostStats{Host: host}
	}
	return t.stats[host]
}

// Count adds a task's result to its host's line of the recap.
func (t *Tally) Count(r *event.Result) {
	stats := t.statsOf(r.Host)
	switch {
	case r.Status == event.Skipped:
		stats.Skipped++
	case r.Status == event.OK || r.Ignored:
		stats.OK++
		if r.Ignored {
			stats.Ignored++
		}
		if r.Changed && r.Status != event.Unreachable {
			stats.Changed++
		}
	case r.Status == event.Unreachable:
		stats.Unreachable++
	case r.Rescued:
		stats.Rescued++
	default:
		stats.Failed++
	}
}

// CountInclusion counts a file or a role that a host has included, which stands for the include's own result.
func (t *Tally) CountInclusion(host string) { t.statsOf(host).OK++ }

// Recap is the event that ends a playbook.
func (t *Tally) Recap() *event.Stats {
	recap := &event.Stats{Custom: t.custom, Elapsed: time.Since(t.began), Unfinished: sortedUnion(t.Failed, t.Lost, t.Unfinished)}
	for _, host := range slices.Sorted(maps.Keys(t.stats)) {
		recap.Hosts = append(recap.Hosts, *t.stats[host])
	}
	return recap
}

func sortedUnion(sets ...map[string]bool) []string {
	union := map[string]bool{}
	for _, set := range sets {
		maps.Copy(union, set)
	}
	return slices.Sorted(maps.Keys(union))
}
