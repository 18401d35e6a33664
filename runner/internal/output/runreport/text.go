package runreport

import (
	"time"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
)

// Text is the report for a terminal: in short, or with all that the record has.
func (r *Report) Text(all bool) string {
	w := &writer{all: all}
	r.writeHeading(w)
	for _, text := range r.Errors {
		w.blank()
		w.block(0, "error: ", text, fewGroups)
	}
	writeFailures(w, r.Failures, fewGroups)
	r.writeUnfinished(w)
	writeResources(w, r.Resources)
	writeFailures(w, r.Tolerated, fewTolerated)
	r.writeDiffs(w)
	r.writeWarnings(w)
	r.writeSlowest(w)
	if w.hasCut {
		w.blank()
		w.line(0, "hoist report %s --all shows the rest", r.ID)
	}
	return w.out.String()
}

func (r *Report) writeHeading(w *writer) {
	took := Duration(r.Took)
	if r.State == record.StateCrashed {
		took += " or more"
	}
	w.line(0, "%s: %s after %s", Title(r.Summary), r.State, took)
	w.line(0, "run %s, started %s", r.ID, r.Started.Local().Format(time.DateTime))
	format, counts := "%s: %d changed, %d failed, %d unreachable", []any{grouping.Count(r.Hosts, "host"), r.Changed, r.Failed, r.Unreachable}
	if r.CutOff > 0 {
		format, counts = format+", %d cut off", append(counts, r.CutOff)
	}
	w.line(0, format, counts...)
	if len(r.ChangedDelegates) > 0 {
		w.line(0, "run_once tasks made changes on %s", w.names(r.ChangedDelegates))
	}
}

func writeFailures(w *writer, failures []*Failure, few int) {
	shown, rest := some(w, failures, few)
	for _, failure := range shown {
		w.blank()
		w.line(0, "%s (%s): %s", failure.Name, failure.Task.Place(), failure.Fate)
		w.cause(1, failure.Cause)
		if len(failure.Items) > 0 {
			w.line(1, "for %s: %s", grouping.Count(len(failure.Items), "item"), w.names(failure.Items))
		}
		w.line(1, "%s", w.on(failure.Hosts))
		w.quotes(1, failure.Quotes)
	}
	if len(rest) == 0 {
		return
	}
	w.blank()
	if fate := rest[0].Fate; fate == FateIgnored || fate == FateRescued {
		w.line(0, "and %s (ignored or rescued)", MoreFailures(rest))
	} else {
		w.line(0, "and %s", MoreFailures(rest))
	}
}

func (r *Report) writeUnfinished(w *writer) {
	unended, rest := some(w, r.Unended, fewGroups)
	for _, group := range unended {
		w.blank()
		w.line(0, "%s (%s): %s", group.Task.Name, group.Task.Place(), group.Text)
		w.line(1, "%s", w.on(group.Hosts))
	}
	w.more(0, len(rest), "task")
	debts := r.Debts()
	if len(r.Stops)+len(r.Untouched)+len(r.Unfinished)+len(r.Reserve)+len(debts) > 0 {
		w.blank()
	}
	stops, rest := some(w, r.Stops, fewGroups)
	for _, group := range stops {
		w.line(0, "stopped early (%s): %s", group.Text, w.names(group.Hosts))
	}
	w.more(0, len(rest), "reason")
	if len(r.Untouched) > 0 {
		w.line(0, "no task began %s", w.on(r.Untouched))
	}
	if len(r.Unfinished) > 0 {
		w.line(0, "unfinished: %s", w.names(r.Unfinished))
	}
	if len(r.Reserve) > 0 && r.State != record.StateRunning {
		w.line(0, "--retry-failed also takes %s, in case a play that never began has any", grouping.Count(len(r.Reserve), "other host"))
	}
	debts, rest = some(w, debts, fewGroups)
	for _, debt := range debts {
		w.line(0, "the handler '%s' is owed by %s", debt.Text, w.names(debt.Hosts))
	}
	w.more(0, len(rest), "handler")
}

func writeResources(w *writer, groups []*grouping.ResourceGroup) {
	shown, rest := some(w, groups, 2*fewGroups)
	for _, group := range shown {
		w.blank()
		w.line(0, "%s: %s", w.short(group.Headline()), w.names(group.Hosts))
		if group.Cause != nil {
			w.cause(1, group.Cause)
			w.quotes(1, group.Quotes)
		}
		writeVariants(w, group.Variants)
	}
	if len(rest) > 0 {
		w.blank()
		w.line(0, "and %s", grouping.MoreResources(rest))
	}
}

func writeVariants(w *writer, variants []*grouping.Variant) {
	shown, rest := some(w, variants, fewVariants)
	for _, variant := range shown {
		depth := 1
		if len(variants) > 1 {
			w.line(depth, "%s", w.on(variant.Hosts))
			depth++
		}
		if variant.Place != "" {
			w.line(depth, "at %s", variant.Place)
		}
		changes, others := some(w, variant.Changes, fewLines)
		for _, change := range changes {
			w.line(depth, "%s", w.short(change))
		}
		w.more(depth, len(others), "change")
		w.block(depth+1, "", variant.Diff, 2*fewLines)
	}
	if len(rest) > 0 {
		w.line(1, "and %s", MoreVariants(rest))
	}
}

func (r *Report) writeDiffs(w *writer) {
	shown, rest := some(w, r.Diffs, 0)
	for _, group := range shown {
		w.blank()
		w.line(0, "%s (%s): a diff %s", group.Task.Name, group.Task.Place(), w.on(group.Hosts))
		w.block(1, "", group.Text, 0)
	}
	if len(rest) > 0 {
		w.blank()
		w.line(0, "%s of tasks, not shown", grouping.Count(len(rest), "diff"))
	}
}

func (r *Report) writeWarnings(w *writer) {
	if len(r.Warnings)+len(r.Lost) > 0 {
		w.blank()
	}
	shown, rest := some(w, r.Warnings, fewWarnings)
	for _, warning := range shown {
		w.line(0, "warning: %s", w.short(warning.Text))
		if len(warning.Hosts) > 0 {
			w.line(1, "%s", w.on(warning.Hosts))
		}
	}
	w.more(0, len(rest), "warning")
	shown, rest = some(w, r.Lost, fewWarnings)
	for _, group := range shown {
		w.line(0, "%s: the record had no room for %s %s", group.Task.Name, group.Text, w.on(group.Hosts))
	}
	w.more(0, len(rest), "such gap")
}

func (r *Report) writeSlowest(w *writer) {
	tasks := r.SlowestTasks()
	if len(tasks) == 0 {
		return
	}
	w.blank()
	w.line(0, "slowest tasks")
	shown, rest := some(w, tasks, fewTasks)
	for _, task := range shown {
		w.line(0, "%9s  %s (%s)", Duration(task.Longest), task.Name, task.Slowest)
	}
	w.more(1, len(rest), "task")
}
