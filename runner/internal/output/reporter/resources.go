package reporter

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/once"
	"hoist/runner/internal/output/screen"
)

// What one result may take of the console without -v.
const (
	maxResources    = 200
	maxCauseLines   = 15
	maxDiffLines    = 500
	maxAllDiffLines = 2000
	maxLineLength   = 1000
)

// resourceLog shows the resources and warnings of a Puppet run, under any stdout callback.
// Each line is on stderr and starts with "[hoist]", so no script takes one for a result, whatever a host puts in it.
type resourceLog struct {
	*Printer
	warnings hostWarnings
}

// Resources returns the sink that goes after the stdout reporter, so that its lines follow their host's result.
func Resources(p *Printer) event.Sink { return &resourceLog{Printer: p} }

func (l *resourceLog) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.Result:
		l.listWarnings(e)
		l.listResources(e)
	case *event.Stats:
		l.listRepeatedWarnings()
	}
}

// limit is how many of count things are shown.
func (l *resourceLog) limit(count, most int) int {
	return choose(l.Verbosity > 0, count, min(count, most))
}

// say writes one line about a host, or several.
func (l *resourceLog) say(tone screen.Tone, who, text string) {
	if length := utf8.RuneCountInString(text); l.limit(length, maxLineLength) < length {
		text = fmt.Sprintf("%s... (%d more characters)", string([]rune(text)[:maxLineLength]), length-maxLineLength)
	}
	l.ownLine(tone, who+": "+text)
}

// ownLine writes text as one line of hoist's own, whatever line breaks a host put in it.
func (p *Printer) ownLine(tone screen.Tone, text string) {
	p.Write(screen.Text(tone, "[hoist] "+strings.ReplaceAll(text, "\n", `\n`)).OnStderr(true))
}

// sayText writes a text's first line after the heading, and the others indented. Of a long one it keeps the end, where programs say what is wrong.
func (l *resourceLog) sayText(tone screen.Tone, who, heading, text string) {
	lines := linesOf(text)
	cut := len(lines) - l.limit(len(lines), maxCauseLines)
	l.say(tone, who, heading+lines[0])
	l.sayCut(who, "    ", cut, "lines")
	for _, line := range lines[1+cut:] {
		l.say(tone, who, "    "+line)
	}
}

func (l *resourceLog) sayCut(who, indent string, count int, what string) {
	if count > 0 {
		l.say(screen.Verbose, who, fmt.Sprintf("%s... %d more %s (-v shows all)", indent, count, what))
	}
}

func linesOf(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(text, "\r\n", "\n"), "\n"), "\n")
}

func (l *resourceLog) listResources(r *event.Result) {
	who := hostLabel(r.Host, r.Delegate, "")
	var failed, others, skipped []event.Resource
	for _, resource := range r.Resources {
		switch {
		case resource.Status == event.ResourceFailed:
			failed = append(failed, resource)
		case resource.Status == event.ResourceSkipped && l.Verbosity == 0:
			skipped = append(skipped, resource)
		default:
			others = append(others, resource)
		}
	}
	// Failures get their room first, and come last, where they are seen.
	failures := l.limit(len(failed), maxResources)
	changes := l.limit(len(others), maxResources-failures)
	diffRoom := maxAllDiffLines
	for _, resource := range slices.Concat(others[:changes], failed[:failures]) {
		l.describe(who, resource)
		diffRoom -= l.listDiff(who, resource.Diff, min(diffRoom, maxDiffLines))
	}
	l.sayCut(who, "", len(others)-changes, "resources that changed or would")
	l.sayCut(who, "", len(failed)-failures, "resources that failed")
	if len(skipped) > 0 {
		more := choose(len(skipped) > 1, fmt.Sprintf(" and %d more", len(skipped)-1), "")
		l.say(screen.Skipped, who, "skipped "+skipped[0].Name+more+", because a dependency failed")
	}
}

func (l *resourceLog) describe(who string, resource event.Resource) {
	subject := resource.Name
	if resource.File != "" {
		subject += fmt.Sprintf(" at %s:%d", resource.File, resource.Line)
	}
	changes := l.changesOf(resource)
	switch resource.Status {
	case event.ResourceFailed:
		l.sayText(screen.Failed, who, "failed "+subject+changes+choose(resource.Cause == "", "", ": "), resource.Cause)
	case event.ResourceSkipped:
		l.say(screen.Skipped, who, "skipped "+subject+", because a dependency failed")
	case event.ResourcePending:
		l.say(screen.Changed, who, "would change "+subject+changes)
	default:
		l.say(screen.Changed, who, "changed "+subject+changes)
	}
}

var checksum = once.Regexp(`^(\{\w+\}[0-9a-f]{12})[0-9a-f]{20,}$`)

func (l *resourceLog) changesOf(resource event.Resource) string {
	if len(resource.Changes) == 0 {
		return ""
	}
	var parts []string
	for _, change := range resource.Changes {
		switch {
		case change.Old != "" || change.New != "":
			parts = append(parts, change.Property+" "+l.propertyValue(change.Old)+" -> "+l.propertyValue(change.New))
		case change.Property == "refresh":
			parts = append(parts, change.Message)
		case change.Message == resource.Cause:
			parts = append(parts, change.Property)
		default:
			parts = append(parts, change.Property+" ("+change.Message+")")
		}
	}
	return ": " + strings.Join(parts, "; ")
}

func (l *resourceLog) propertyValue(text string) string {
	if l.Verbosity == 0 {
		text = checksum().ReplaceAllString(text, "$1...")
	}
	return choose(text == "", "''", text)
}

// listDiff returns how many lines it showed.
func (l *resourceLog) listDiff(who, diff string, room int) int {
	if diff == "" {
		return 0
	}
	tones := map[string]screen.Tone{"-": screen.Removed, "+": screen.Added, "@": screen.Hunk}
	lines := linesOf(diff)
	shown := l.limit(len(lines), max(room, 0))
	for _, line := range lines[:shown] {
		l.say(tones[line[:min(len(line), 1)]], who, "    "+line)
	}
	l.sayCut(who, "    ", len(lines)-shown, "lines of diff")
	return shown
}
