package previewreport

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// Without -v, the text shows this many groups of a task for each verdict, changes of a group, and lines of a list in the summary.
const (
	fewGroups  = 10
	fewChanges = 100
	fewLines   = 50
)

// writer starts none of its own lines as one of a diff or a message starts, so that no host's text can pass for them.
type writer struct {
	out screen.Screen
	all bool
	// named has the causes that were told in full.
	named map[*Cause]bool
}

// Write writes the report as text. With all, that has every task, and nothing is only counted.
func (r *Report) Write(out screen.Screen, all bool) {
	w := &writer{out: out, all: all, named: map[*Cause]bool{}}
	var play *Play
	for _, task := range r.Tasks {
		groups := task.Shown(all)
		if len(groups) == 0 {
			continue
		}
		if task.Play != play {
			play = task.Play
			w.banner("PLAY [" + strings.TrimSpace(play.Name) + "]")
		}
		w.task(task, groups)
	}
	w.summary(r)
}

func (w *writer) line(tone screen.Tone, text string) { w.out.Write(screen.Text(tone, Safe(text))) }

func (w *writer) blank() { w.out.Write(screen.Line{Spacing: true}) }

func (w *writer) banner(title string) { w.out.Write(screen.Banner(Safe(title), w.out.Columns())) }

// some splits a list into what is shown and the rest.
func some[T any](w *writer, list []T, few int) (shown, rest []T) {
	if w.all || len(list) <= few {
		return list, nil
	}
	return list[:few], list[few:]
}

func (w *writer) more(count int, thing string) {
	if count > 0 {
		w.line(screen.Verbose, "... and "+grouping.Count(count, "more "+thing)+" (-v shows all)")
	}
}

func (w *writer) hosts(names []string) string {
	switch {
	case len(names) <= 3:
		return strings.Join(names, ", ")
	case w.all:
		return grouping.Count(len(names), "host") + " (" + strings.Join(names, ", ") + ")"
	}
	return grouping.Count(len(names), "host") + " (" + event.SomeOf(names) + ")"
}

func (w *writer) task(task *Task, groups []*Group) {
	kind := "TASK"
	if task.Handler {
		kind = "HANDLER"
	}
	w.blank()
	w.line(screen.Plain, strings.TrimSpace(kind+" ["+strings.TrimSpace(task.Title)+"] "+task.Place()))
	var byVerdict grouping.Index[string, []*Group]
	for _, group := range groups {
		alike := byVerdict.At(group.Verdict())
		*alike = append(*alike, group)
	}
	for _, alike := range byVerdict.All {
		shown, rest := some(w, *alike, fewGroups)
		for _, group := range shown {
			w.group(group)
		}
		w.otherGroups(rest)
	}
}

func (w *writer) otherGroups(groups []*Group) {
	if len(groups) == 0 {
		return
	}
	var hosts []string
	for _, group := range groups {
		hosts = append(hosts, group.Hosts...)
	}
	slices.Sort(hosts)
	w.line(toneOf(groups[0]), fmt.Sprintf("%s on %s, in %s (-v shows all)",
		groups[0].Verdict(), w.hosts(hosts), grouping.Count(len(groups), "other way")))
}

func toneOf(g *Group) screen.Tone {
	return map[string]screen.Tone{
		"ok": screen.OK, "changed": screen.Changed, "skipped": screen.Skipped,
		"failed": screen.Failed, "unreachable": screen.Unreachable, "unknown": screen.Warning,
	}[g.Verdict()]
}

func (w *writer) group(g *Group) {
	heading := strings.Join(append([]string{g.Verdict() + " on " + w.hosts(g.Hosts)}, g.Remarks()...), "; ")
	w.line(toneOf(g), heading+w.blame(g.Cause))
	w.quote(toneOf(g), g.Message)
	changes, rest := some(w, g.Changes, fewChanges)
	tones := map[event.ChangeAction]screen.Tone{event.Add: screen.Added, event.Modify: screen.Changed, event.Remove: screen.Removed}
	for _, change := range changes {
		w.line(tones[change.Action], "* "+change.String())
	}
	w.more(len(rest), "change")
	for _, diff := range g.Diffs {
		w.diff(diff)
	}
	for _, resource := range g.Resources {
		w.resource(resource)
	}
}

// blame tells a cause the first time, and gives only its number after that.
func (w *writer) blame(cause *Cause) string {
	switch {
	case cause == nil:
		return ""
	case w.named[cause]:
		return fmt.Sprintf(" [%d]", cause.Number)
	}
	w.named[cause] = true
	return fmt.Sprintf(" [%d]: %s", cause.Number, cause)
}

func (w *writer) quote(tone screen.Tone, text string) {
	for _, line := range Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
		w.line(tone, "> "+line)
	}
}

func (w *writer) diff(text string) {
	tones := map[string]screen.Tone{"-": screen.Removed, "+": screen.Added, "@": screen.Hunk, " ": screen.Plain, `\`: screen.Plain}
	for _, line := range Lines(text) {
		tone, isOfDiff := tones[line[:min(len(line), 1)]]
		if !isOfDiff {
			line = " " + line
		}
		w.line(tone, line)
	}
}

func (w *writer) resource(r event.Resource) {
	tone := screen.Changed
	switch r.Status {
	case event.ResourceFailed:
		tone = screen.Failed
	case event.ResourceSkipped:
		tone = screen.Skipped
	}
	w.line(tone, "* "+DescribeResource(r))
	w.quote(tone, r.Cause)
	w.diff(r.Diff)
}
