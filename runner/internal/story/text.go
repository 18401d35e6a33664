package story

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/event"
	"hoist/runner/internal/record"
	"hoist/runner/internal/report/screen"
)

// Duration writes seconds with the precision that a person wants.
func Duration(seconds float64) string {
	if seconds < 60 {
		return fmt.Sprintf("%.*f", map[bool]int{true: 2, false: 1}[seconds < 10], seconds) + "s"
	}
	return (time.Duration(seconds) * time.Second).String()
}

// Count writes a number of things.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// Title names a run, and says if it was a dry run or a retry.
func Title(s *record.Summary) string {
	title := s.Title
	if s.Limit != "" {
		title += " --limit " + s.Limit
	}
	if s.Check {
		title += " --check"
	}
	if s.RetryOf != "" {
		title += " --retry-failed"
	}
	return title
}

// Place is where the task is written.
func (t *Task) Place() string {
	if t.Line == 0 {
		return t.Path
	}
	return fmt.Sprintf("%s:%d", t.Path, t.Line)
}

// SlowestTasks returns at most n tasks, by the time of their slowest host.
func (s *Story) SlowestTasks(n int) []*Task {
	tasks := slices.DeleteFunc(slices.Clone(s.Tasks), func(t *Task) bool { return t.Results == 0 })
	slices.SortStableFunc(tasks, func(a, b *Task) int { return cmp.Compare(b.Longest, a.Longest) })
	return tasks[:min(n, len(tasks))]
}

// Debts groups the hosts by the handlers that they still owe.
func (s *Story) Debts() []*Group {
	var debts grouping
	for _, host := range slices.Sorted(maps.Keys(s.Owed)) {
		for _, debt := range s.Owed[host] {
			debts.add(groupKey{text: debt.Play + "\n" + debt.Handler}, Group{Cause: debt.Handler}, host)
		}
	}
	return debts.groups
}

// Text is the story in short, safe for a terminal.
func (s *Story) Text() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s after %s\nrun %s, started %s\n%s: %d changed, %d failed, %d unreachable\n", Title(s.Summary), s.State, Duration(s.Took),
		s.ID, s.Started.Local().Format(time.DateTime), Count(s.Hosts, "host"), s.Changed, s.Failed, s.Unreachable)
	for _, text := range s.Errors {
		fmt.Fprintf(&out, "\nerror: %s\n", text)
	}
	for _, group := range s.Failures {
		fmt.Fprintf(&out, "\n%s (%s)\n  %s\n  on %s: %s\n", group.Task.Name, group.Task.Place(), group.Cause, Count(len(group.Hosts), "host"), event.SomeOf(group.Hosts))
	}
	if len(s.Unfinished) > 0 {
		fmt.Fprintf(&out, "\nunfinished: %s\n", event.SomeOf(s.Unfinished))
	}
	for _, debt := range s.Debts() {
		fmt.Fprintf(&out, "the handler '%s' is owed by %s\n", debt.Cause, event.SomeOf(debt.Hosts))
	}
	for i, task := range s.SlowestTasks(5) {
		if i == 0 {
			out.WriteString("\nslowest tasks\n")
		}
		fmt.Fprintf(&out, "%9s  %s (%s)\n", Duration(task.Longest), task.Name, task.Slowest)
	}
	return screen.Sanitize(out.String())
}
