package runreport

import (
	"cmp"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/record"
)

func markOf(line *record.Line) Mark {
	switch {
	case line.Status == record.StatusSkipped:
		return Skipped
	case line.Status == record.StatusOK && line.Changed:
		return Changed
	case line.Status == record.StatusOK:
		return OK
	case line.CutOff:
		return CutOff
	case line.Ignored || line.Rescued:
		return Tolerated
	case line.Status == record.StatusUnreachable:
		return Unreachable
	}
	return Failed
}

func isFailure(mark Mark) bool { return mark == Tolerated || mark >= Failed }

func (r *reader) result(task *Task, line *record.Line) {
	host, mark := r.host(line.Host), markOf(line)
	r.takeNotes(task, line)
	if line.Type == record.TypeItem {
		if isFailure(mark) {
			host.items = append(host.items, line)
		}
		return
	}
	// The result of a loop only sums up its items, unless it failed for more than they did.
	explained := slices.ContainsFunc(host.items, func(item *record.Line) bool { return line.Ignored || !item.Ignored })
	if isFailure(mark) && !explained {
		r.fail(line, line)
	}
	r.failItems(host, line)
	task.Name = task.commonName(task.Name, r.nameAt(line))
	if mark == CutOff {
		r.unended.add(groupKey{task: task, text: mark.String()}, host.Name)
	}
	host.begun, host.lastTask = nil, line.Task
	host.step(task, mark, Span{line.At - line.Took, line.At})
}

// failItems takes the task's result, or nil if it has none.
func (r *reader) failItems(host *progress, result *record.Line) {
	for _, item := range host.items {
		r.fail(item, cmp.Or(result, item))
	}
	host.items = nil
}

// fail takes a failed item or result, and the result of its task.
func (r *reader) fail(line, result *record.Line) {
	key := failureKey{r.byID[line.Task], FateFailed}
	switch {
	case line.Ignored:
		key.fate = FateIgnored
	case result.Rescued:
		key.fate = FateRescued
	case line.Status == record.StatusUnreachable:
		key.fate = FateUnreachable
	}
	labels := slices.Clone(result.Within)
	if line.Type == record.TypeItem {
		labels = append(labels, line.Name)
	}
	byResources := slices.ContainsFunc(line.Resources, func(number int) bool {
		resource := r.resourcesByNumber[number]
		return resource != nil && event.ResourceStatus(resource.Status) == event.ResourceFailed
	})
	known := r.failures.At(key)
	known.failureKey = key
	known.statements = append(known.statements, statementOf(line, byResources))
	known.settings = append(known.settings, setting{name: r.nameAt(result), labels: labels})
}

// conclude accounts for the hosts that the record leaves in a task, or never comes to.
func (r *reader) conclude() {
	for _, name := range r.Unfinished {
		r.host(name)
	}
	r.Hosts = len(r.Machines)
	if r.Revision == 0 && r.batch != nil && r.State != record.StateOK && r.State != record.StateFailed {
		r.doubtLastTasks()
	}
	mark := CutOff
	if r.State == record.StateRunning {
		mark = Running
	}
	for _, machine := range r.Machines {
		host := r.hosts[machine.Name]
		r.failItems(host, nil)
		if host.begun != nil {
			task := r.byID[host.begun.Task]
			task.Name = task.commonName(task.Name, r.nameAt(host.begun))
			r.unended.add(groupKey{task: task, text: mark.String()}, host.Name)
			host.step(task, mark, Span{host.begun.At, r.Took})
		}
		if host.Worst != CutOff {
			for _, reason := range host.stops {
				r.stops.add(groupKey{text: reason}, host.Name)
			}
		}
		if host.Worst == NotRun && host.through == nil && len(host.stops) == 0 {
			r.Untouched = append(r.Untouched, host.Name)
		}
	}
	slices.Sort(r.Untouched)
}

// doubtLastTasks marks the tasks that hosts may have begun, in a record that has only results.
func (r *reader) doubtLastTasks() {
	candidates := r.announced
	if r.batch.Strategy == "linear" {
		candidates = candidates[max(0, len(candidates)-1):]
	}
	for _, name := range r.batch.Hosts {
		host := r.hosts[name]
		if host.through == r.batch || host.Worst >= CutOff {
			continue
		}
		for _, id := range candidates {
			if id > host.lastTask {
				r.unended.add(groupKey{task: r.byID[id], text: Unknown.String()}, name)
				host.mark(r.byID[id], Unknown)
			}
		}
	}
}

func (h *Host) mark(task *Task, mark Mark) {
	if missing := task.Index + 1 - len(h.Marks); missing > 0 {
		h.Marks = append(h.Marks, make([]Mark, missing)...)
	}
	h.Marks[task.Index] = max(h.Marks[task.Index], mark)
	h.Worst = max(h.Worst, mark)
}

func (h *Host) step(task *Task, mark Mark, span Span) {
	h.mark(task, mark)
	took := span.Length()
	h.Busy += took
	if took > 0 || mark >= Running {
		h.Steps = append(h.Steps, Step{span, task, mark})
	}
	task.End = max(task.End, span.End)
	task.Total += took
	task.Results++
	if took > task.Longest || task.Slowest == "" {
		task.Longest, task.Slowest = took, h.Name
	}
}
