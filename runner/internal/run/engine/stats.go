package engine

import (
	"maps"
	"slices"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

func (e *Engine) statsOf(host string) *event.HostStats {
	stats := e.stats[host]
	if stats == nil {
		stats = &event.HostStats{Host: host}
		e.stats[host] = stats
	}
	return stats
}

// count adds a task's result to its host's line of the recap.
func (e *Engine) count(r *event.Result) {
	stats := e.statsOf(r.Host)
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

func (e *Engine) recap() *event.Stats {
	recap := &event.Stats{Custom: e.custom, Elapsed: time.Since(e.began)}
	for _, host := range slices.Sorted(maps.Keys(e.stats)) {
		recap.Hosts = append(recap.Hosts, *e.stats[host])
	}
	unfinished := maps.Clone(e.unfinished)
	for _, host := range e.Failures() {
		unfinished[host] = true
	}
	recap.Unfinished = slices.Sorted(maps.Keys(unfinished))
	return recap
}

// setStats replaces maps rather than change them, since earlier recaps share them.
func (e *Engine) setStats(host string, effect action.SetStats) {
	if !effect.PerHost {
		host = "_run"
	}
	old, _ := e.custom.At(host).(*value.Map)
	data := old.Clone()
	for name, v := range effect.Data.Fields() {
		if before, ok := data.Get(name); ok && effect.Aggregate {
			v = sum(before, v)
		}
		data.Set(name, v)
	}
	if data.Len() > 0 {
		e.custom = e.custom.Clone()
		e.custom.Set(host, data)
	}
}

// sum adds two statistics of one type. Of two types, the first stays.
func sum(a, b any) any {
	if value.TypeName(a) != value.TypeName(b) {
		return a
	}
	switch a := a.(type) {
	case *value.Map:
		more, _ := b.(*value.Map)
		return value.Merge(a, more)
	case *value.List:
		return value.NewList(slices.Concat(a.Items, value.Listify(b))...)
	case string:
		return a + value.Str(b)
	case int:
		more, _ := b.(int)
		return a + more
	case float64:
		more, _ := b.(float64)
		return a + more
	}
	return b
}
