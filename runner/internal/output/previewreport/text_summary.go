package previewreport

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/output/screen"
)

func (w *writer) summary(r *Report) {
	s := &r.Summary
	w.banner("PREVIEW SUMMARY")
	w.hostGroups(s.Hosts)
	w.tasks("Handlers that would run:", s.Handlers)
	w.tasks("Handlers that may run:", s.PossibleHandlers)
	w.causes(r.Causes)
	w.tasks("Tasks that really ran, as check_mode: false asks:", s.Ran)
	w.blank()
	w.line(screen.Plain, fmt.Sprintf("In all: %s.", s.Counts))
	w.line(screen.Plain, fmt.Sprintf("Results: %d certain, %d assumed, %d unknown.", s.Certain, s.Assumed, s.Unknown))
	if r.Fault != "" {
		w.line(screen.Failed, "The preview is incomplete: "+r.Fault)
	}
}

// hostGroups puts the hosts that fail first, so that they are the last to be cut.
func (w *writer) hostGroups(groups []*HostGroup) {
	groups = slices.Clone(groups)
	slices.SortStableFunc(groups, func(a, b *HostGroup) int { return min(b.FailedTasks, 1) - min(a.FailedTasks, 1) })
	shown, rest := some(w, groups, fewLines)
	for _, group := range shown {
		tone := screen.Changed
		switch {
		case group.FailedTasks > 0:
			tone = screen.Failed
		case group.Prospect == Prospect{}:
			tone = screen.OK
		}
		w.line(tone, fmt.Sprintf("* %s: %s", w.hosts(group.Hosts), group.Prospect))
	}
	w.more(len(rest), "group")
}

func (w *writer) heading(text string) {
	w.blank()
	w.line(screen.Plain, text)
}

func (w *writer) tasks(heading string, tasks []*TaskOnHosts) {
	if len(tasks) > 0 {
		w.heading(heading)
	}
	for _, listed := range tasks {
		w.line(screen.Plain, fmt.Sprintf("* %s (%s) on %s", strings.TrimSpace(listed.Task.Title), listed.Task.Place(), w.hosts(listed.Hosts)))
	}
}

// causes cuts none that the text has referred to.
func (w *writer) causes(causes []*Cause) {
	if len(causes) > 0 {
		w.heading("Steps that could not be foreseen:")
	}
	cut := 0
	for i, cause := range causes {
		if i >= fewLines && !w.all && !w.named[cause] {
			cut++
			continue
		}
		w.line(screen.Warning, fmt.Sprintf("[%d] %s; on %s; %s", cause.Number, cause, w.hosts(cause.Hosts), cause.Effect()))
	}
	w.more(cut, "step")
}
