package runner

import (
	"slices"

	"hoist/runner/internal/base/event"
)

// PreviewReport is what a preview foresaw. Its JSON is what `hoist preview --json` prints.
type PreviewReport struct {
	Version int           `json:"version"`
	Tasks   []PreviewTask `json:"tasks"`
	// ExitCode is the status that the command would end with.
	ExitCode int `json:"exit_code"`
}

// PreviewTask is one task on one host.
type PreviewTask struct {
	Host      string   `json:"host"`
	Task      string   `json:"task"`
	Status    string   `json:"status"`
	Certainty string   `json:"certainty"`
	Reason    string   `json:"reason,omitempty"`
	Message   string   `json:"msg,omitempty"`
	Changes   []string `json:"changes,omitempty"`

	step int
}

func (p *previewing) collect(e event.Event) {
	switch e := e.(type) {
	case *event.Revised:
		for i := range p.tasks {
			if task := &p.tasks[i]; task.Certainty == "certain" && slices.Contains(e.Steps, task.step) {
				task.Certainty = "assumed"
			}
		}
	case *event.Result:
		if e.IsItem {
			return
		}
		task := PreviewTask{Host: e.Host, Task: e.Task.Title(), Status: e.Status.String(), Certainty: "certain", Message: e.Data.StrOr("msg", "")}
		if e.Status == event.Unreachable {
			task.Status = "failed"
		} else if e.Status == event.OK && e.Changed {
			task.Status = "changed"
		}
		if seen := e.Foresight; seen != nil {
			task.Certainty, task.step = seen.Certainty.String(), seen.Step
			if seen.Cause != nil {
				task.Reason = seen.Cause.Task.Title() + " " + seen.Cause.Reason
			}
			for _, change := range seen.Changes {
				task.Changes = append(task.Changes, change.String())
			}
		}
		p.tasks = append(p.tasks, task)
	}
}
