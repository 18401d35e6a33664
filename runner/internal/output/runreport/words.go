package runreport

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/record"
)

// Duration writes seconds with the precision that a person wants.
func Duration(seconds float64) string {
	switch {
	case seconds < 10:
		return fmt.Sprintf("%.2fs", seconds)
	case seconds < 60:
		return fmt.Sprintf("%.1fs", seconds)
	}
	return (time.Duration(seconds) * time.Second).String()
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
func (t *Task) Place() string { return grouping.Place(t.Path, t.Line) }

// SlowestTasks returns the tasks that ran, by the time of their slowest host.
func (r *Report) SlowestTasks() []*Task {
	tasks := slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return t.Results == 0 })
	slices.SortStableFunc(tasks, func(a, b *Task) int { return cmp.Compare(b.Longest, a.Longest) })
	return tasks
}

// MoreFailures counts failures that are not shown, as in "980 more causes, on 975 hosts".
func MoreFailures(failures []*Failure) string {
	var hosts []string
	for _, failure := range failures {
		hosts = append(hosts, failure.Hosts...)
	}
	return moreOnHosts(len(failures), "cause", hosts)
}

// MoreVariants counts variants that are not shown.
func MoreVariants(variants []*grouping.Variant) string {
	var hosts []string
	for _, variant := range variants {
		hosts = append(hosts, variant.Hosts...)
	}
	return moreOnHosts(len(variants), "variant", hosts)
}

func moreOnHosts(n int, thing string, hosts []string) string {
	return grouping.Count(n, "more "+thing) + ", on " + grouping.Count(len(grouping.Distinct(hosts)), "host")
}
