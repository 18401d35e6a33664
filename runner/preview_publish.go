package runner

import (
	"slices"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/previewreport"
)

const previewVersion = 1

func publishReport(r *previewreport.Report) PreviewReport {
	report := PreviewReport{Version: previewVersion, Tasks: make([]PreviewTask, len(r.Entries)), Summary: publishSummary(r)}
	for i, entry := range r.Entries {
		report.Tasks[i] = publishEntry(entry)
	}
	return report
}

func publishEntry(e *previewreport.Entry) PreviewTask {
	task := PreviewTask{
		Host: e.Host, Task: e.Title, Status: Status(e.Status), Certainty: Certainty(e.Certainty.String()),
		Play: e.Task.Play.Name, Role: e.Task.Role, Action: e.Task.Action, File: e.Task.File, Line: e.Task.Line, Handler: e.Task.Handler,
		Delegate: e.Delegate, Unreachable: e.Unreachable, Ignored: e.Ignored, Rescued: e.Rescued, Ran: e.Ran,
		Diffs: slices.Clone(e.Diffs), Message: e.Message,
	}
	if c := e.Cause; c != nil {
		task.Cause = &PreviewCause{Task: c.Title, Host: e.BlamedHost, File: c.File, Line: c.Line, Reason: c.Reason}
	}
	for _, c := range e.Changes {
		task.Changes = append(task.Changes, PreviewChange{
			Action: string(c.Action), Kind: c.Kind, Name: c.Name, Detail: c.Detail, Delegate: c.Delegate,
		})
	}
	for _, r := range e.Resources {
		task.Resources = append(task.Resources, PreviewResource{
			Name: r.Name, Status: string(r.Status), File: r.File, Line: r.Line,
			Changes: grouping.DescribeChanges(r), Diff: r.Diff, Message: r.Cause,
		})
	}
	return task
}

// publishSummary makes no list nil, so that none is null in JSON.
func publishSummary(r *previewreport.Report) PreviewSummary {
	s := &r.Summary
	summary := PreviewSummary{
		ChangeForeseen: s.ChangeForeseen, PreviewCounts: PreviewCounts(s.Counts), Certain: s.Certain, Assumed: s.Assumed, Unknown: s.Unknown,
		Groups: make([]PreviewGroup, len(s.Hosts)), Unforeseen: make([]PreviewStep, len(r.Causes)),
		Handlers: publishSteps(s.Handlers), PossibleHandlers: publishSteps(s.PossibleHandlers), Ran: publishSteps(s.Ran),
	}
	for i, g := range s.Hosts {
		summary.Groups[i] = PreviewGroup{
			Hosts: g.Hosts, PreviewCounts: PreviewCounts(g.Counts),
			ChangedTasks: g.ChangedTasks, UnknownTasks: g.UnknownTasks, FailedTasks: g.FailedTasks, Unreachable: g.Unreachable,
		}
	}
	for i, c := range r.Causes {
		summary.Unforeseen[i] = PreviewStep{Task: c.Title, File: c.File, Line: c.Line, Hosts: c.Hosts, Reason: c.Reason}
	}
	return summary
}

func publishSteps(tasks []*previewreport.TaskOnHosts) []PreviewStep {
	steps := make([]PreviewStep, len(tasks))
	for i, t := range tasks {
		steps[i] = PreviewStep{Task: t.Task.Title, File: t.Task.File, Line: t.Task.Line, Hosts: t.Hosts}
	}
	return steps
}
