package runreport

import (
	"maps"
	"slices"

	"hoist/runner/internal/output/grouping"
)

type groupKey struct {
	task *Task
	text string
	// scope keeps apart equal texts that mean different things.
	scope string
}

// groups gathers hosts by a text. The zero value is ready.
type groups struct {
	grouping.Index[groupKey, Group]
}

func (g *groups) add(key groupKey, host string) {
	group := g.At(key)
	group.Task, group.Text = key.task, key.text
	group.Hosts = append(group.Hosts, host)
}

func (g *groups) largestFirst() []*Group {
	for _, group := range g.All {
		group.Hosts = grouping.Distinct(group.Hosts)
	}
	slices.SortStableFunc(g.All, func(a, b *Group) int { return len(b.Hosts) - len(a.Hosts) })
	return g.All
}

// Debts groups the hosts by the handlers that they still owe.
func (r *Report) Debts() []*Group {
	var debts groups
	for _, host := range slices.Sorted(maps.Keys(r.Owed)) {
		for _, debt := range r.Owed[host] {
			debts.add(groupKey{text: debt.Handler, scope: debt.Play}, host)
		}
	}
	return debts.All
}

// groupWarnings groups what hosts warned of, as causes are.
func groupWarnings(warnings []grouping.Statement) []*Group {
	var alike groups
	for _, cause := range grouping.Causes(warnings) {
		for _, i := range cause.Members {
			alike.add(groupKey{text: cause.Fields[0].Text}, warnings[i].Host.Name)
		}
	}
	return alike.largestFirst()
}
