package previewreport

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
)

// Summary sums up a report.
type Summary struct {
	// Counts are those of all hosts together.
	Counts
	Hosts []*HostGroup
	// Handlers would run. Whether PossibleHandlers would depends on a step that is unknown.
	Handlers, PossibleHandlers []*TaskOnHosts
	// Ran lists the tasks that were really run.
	Ran []*TaskOnHosts
	// These count results.
	Certain, Assumed, Unknown int
	// ChangeForeseen says that some result is changed and not unknown, or is unknown and lists changes.
	ChangeForeseen bool
}

// TaskOnHosts is a task, and some of the hosts that came to it.
type TaskOnHosts struct {
	Task  *Task
	Hosts []string
}

// taskList names a task once, however often a host runs it.
type taskList struct {
	byPlace grouping.Index[taskPlace, TaskOnHosts]
}

type taskPlace struct {
	title, file string
	line        int
}

func (l *taskList) add(task *Task, hosts []string) {
	listed := l.byPlace.At(taskPlace{task.Title, task.File, task.Line})
	listed.Task = task
	listed.Hosts = append(listed.Hosts, hosts...)
}

func (l *taskList) all() []*TaskOnHosts {
	for _, listed := range l.byPlace.All {
		listed.Hosts = grouping.Distinct(listed.Hosts)
	}
	return l.byPlace.All
}

func summarise(r *Report) Summary {
	s := Summary{Hosts: hostGroups(r.Entries)}
	for _, group := range s.Hosts {
		s.Add += group.Add * len(group.Hosts)
		s.Change += group.Change * len(group.Hosts)
		s.Remove += group.Remove * len(group.Hosts)
	}
	byCertainty := map[event.Certainty]*int{event.Certain: &s.Certain, event.Assumed: &s.Assumed, event.Unknown: &s.Unknown}
	var handlers, possible, ran taskList
	for _, task := range r.Tasks {
		for _, group := range task.Groups {
			*byCertainty[group.Certainty] += len(group.Hosts)
			s.ChangeForeseen = s.ChangeForeseen || group.foreseesChange
			if group.Ran {
				ran.add(task, group.Hosts)
			}
			switch {
			case !task.Handler:
			case group.Certainty == event.Unknown && !group.blamesItself:
				possible.add(task, group.Hosts)
			case group.Status != Skipped:
				handlers.add(task, group.Hosts)
			}
		}
	}
	s.Handlers, s.PossibleHandlers, s.Ran = handlers.all(), possible.all(), ran.all()
	return s
}
