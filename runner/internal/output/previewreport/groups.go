package previewreport

import (
	"cmp"
	"slices"
	"strings"

	"hoist/runner/internal/output/grouping"
)

// groupHosts gives each task its groups.
func groupHosts(r *Report) {
	type forecastOfTask struct {
		task *Task
		Forecast
	}
	var groups grouping.Index[forecastOfTask, Group]
	for _, entry := range r.Entries {
		group := groups.At(forecastOfTask{entry.Task, entry.Forecast})
		if group.Hosts == nil {
			group.Forecast = entry.Forecast
			entry.Task.Groups = append(entry.Task.Groups, group)
		}
		group.Hosts = append(group.Hosts, entry.Host)
	}
	for _, group := range groups.All {
		slices.Sort(group.Hosts)
	}
	for _, task := range r.Tasks {
		slices.SortFunc(task.Groups, func(a, b *Group) int { return largerFirst(a.Hosts, b.Hosts) })
	}
}

// largerFirst compares two sorted lists of hosts.
func largerFirst(a, b []string) int {
	return cmp.Or(len(b)-len(a), strings.Compare(a[0], b[0]))
}

// Shown returns the groups that a reviewer has to see, or all of them.
func (t *Task) Shown(all bool) []*Group {
	return slices.DeleteFunc(slices.Clone(t.Groups), func(g *Group) bool { return !all && !g.Notable() })
}
