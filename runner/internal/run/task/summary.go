package task

import (
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// summarize makes the result of a whole loop.
func summarize(items []*Result) *Result {
	whole := &Result{Looped: true, Style: items[0].Style, trusted: true}
	results := value.NewList()
	for _, r := range items {
		results.Items = append(results.Items, r.Data)
		whole.addItem(r)
	}
	has := func(status event.Status) bool {
		return slices.ContainsFunc(items, func(r *Result) bool { return r.Status == status })
	}
	failed, lost := has(event.Failed), has(event.Unreachable)
	skipped := !failed && !lost && !has(event.OK)
	stopped := slices.ContainsFunc(items, (*Result).Stops)
	stoppedByFailure := slices.ContainsFunc(items, func(r *Result) bool { return r.Status == event.Failed && !r.Ignored })

	whole.Ignored = (failed || lost) && !stopped
	switch {
	case stopped && !stoppedByFailure: // what stopped the host is the loop's outcome, and a failure that was ignored did not
		whole.Status = event.Unreachable
	case failed:
		whole.Status = event.Failed
	case lost:
		whole.Status = event.Unreachable
	case skipped:
		whole.Status = event.Skipped
	}

	whole.Data = value.NewMap("results", results, "skipped", skipped, "changed", whole.Changed, "msg", "All items completed")
	if lost {
		whole.Data.Set("unreachable", true)
	}
	if failed {
		whole.Data.Set("failed", true)
		whole.Data.Set("msg", "One or more items failed")
	}
	if skipped {
		whole.Data.Set("msg", "All items skipped")
	}
	return whole
}

// addItem gives a loop's result what it keeps of one item's.
func (r *Result) addItem(item *Result) {
	r.addForesight(item)
	r.Changed = r.Changed || item.Changed
	r.NoLog = r.NoLog || item.NoLog
	r.Fatal = r.Fatal || item.Fatal
	r.declined = r.declined || item.declined
	r.trusted = r.trusted && item.trusted
	if item.LockFailed {
		r.LockFailed, r.Err = true, item.Err
	}
	if item.Status != event.Skipped {
		r.Args = item.Args
	}
	if item.Status == event.OK {
		r.Effects = append(r.Effects, item.Effects...)
		r.Includes = append(r.Includes, item.Includes...)
		r.Notify = append(r.Notify, item.Notify...)
	}
}
