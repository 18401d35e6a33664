package live

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"hoist/runner/internal/output/screen"
)

const (
	maxHostRows = 6
	barWidth    = 20
	// Below this width the heading has no bar and no play.
	wide = 70
)

// draw lays the status out. It leaves most of a small terminal to the output.
func (p *progress) draw(now time.Time, columns, rows int) []screen.Line {
	if !p.active || p.play == nil {
		return nil
	}
	rows = max(1, rows/2)
	lines := []screen.Line{p.heading(now, columns)}
	if p.awaited != nil {
		lines = append(lines,
			screen.Text(screen.Warning, fmt.Sprintf("  waiting %s for the lock on %s", clock(now.Sub(p.lockSince)), p.awaited.Path)),
			screen.Text(screen.Warning, "  held by "+p.awaited.Holder))
	} else if p.held != "" {
		lines = append(lines, screen.Text(screen.Verbose, "  this run holds the lock on "+p.held))
	}
	lines = append(lines, p.hostRows(now, columns, min(maxHostRows+1, rows-len(lines)))...)
	return lines[:min(len(lines), rows)]
}

// share is how far the run is: through the one task in lock step, and else through the play.
func (p *progress) share() (done, total int, of string) {
	if p.task != nil {
		return min(p.answered, p.expected), p.expected, "hosts"
	}
	return p.through, p.entered, "hosts through"
}

func (p *progress) heading(now time.Time, columns int) screen.Line {
	spans := []screen.Span{{Text: clock(now.Sub(p.started)) + "  "}}
	if done, total, of := p.share(); p.inPrePhase {
		spans = append(spans, screen.Span{Tone: screen.Verbose, Text: "pre-phase"})
	} else {
		if filled := min(barWidth, barWidth*done/max(total, 1)); columns >= wide {
			spans = append(spans, screen.Span{Text: "["}, screen.Span{Tone: screen.OK, Text: strings.Repeat("#", filled)},
				screen.Span{Text: strings.Repeat(".", barWidth-filled) + "] "})
		}
		spans = append(spans, screen.Span{Text: fmt.Sprintf("%d/%d %s", done, total, of)})
	}
	if len(p.failed) > 0 {
		spans = append(spans, screen.Span{Tone: screen.Failed, Text: fmt.Sprintf("  %d failed", len(p.failed))})
	}
	if columns >= wide {
		spans = append(spans, screen.Span{Text: fmt.Sprintf("  play %d/%d: %s", p.play.Number, p.plays, p.play.Name)})
	}
	return screen.Line{Spans: spans}
}

func (p *progress) hostRows(now time.Time, columns, rows int) []screen.Line {
	if p.busy.Len() > rows {
		rows-- // one is for the count of the rest
	}
	shown, hostWidth := p.slowest(rows), 0
	for _, w := range shown {
		hostWidth = min(max(hostWidth, utf8.RuneCountInString(w.host)), columns/2)
	}
	var lines []screen.Line
	for _, w := range shown {
		line := screen.Text(screen.Plain, fmt.Sprintf("  %s %6s  %s", screen.Pad(w.host, hostWidth), clock(now.Sub(w.since)), w.task.Title()))
		if w.note != "" {
			line.Spans = append(line.Spans, screen.Span{Tone: screen.Debug, Text: " (" + w.note + ")"})
		}
		lines = append(lines, line)
	}
	if rest := p.busy.Len() - len(shown); rest > 0 {
		lines = append(lines, screen.Text(screen.Plain, fmt.Sprintf("  and %d more running", rest)))
	}
	return lines
}

// sentence says what the run is waiting for, or is "" if it is nothing that events have told of.
func (p *progress) sentence(now time.Time) string {
	if !p.active {
		return ""
	} else if p.awaited != nil {
		return fmt.Sprintf("still waiting for the lock on %s after %s, held by %s", p.awaited.Path, clock(now.Sub(p.lockSince)), p.awaited.Holder)
	}
	var parts []string
	for _, w := range p.slowest(3) {
		parts = append(parts, fmt.Sprintf("%s (%s, %s)", w.host, screen.Fit(w.task.Title(), 80), clock(now.Sub(w.since))))
	}
	if len(parts) == 0 {
		return ""
	}
	text := "still running: " + strings.Join(parts, ", ")
	if rest := p.busy.Len() - len(parts); rest > 0 {
		text += fmt.Sprintf(" and %d more", rest)
	}
	return text
}

func clock(d time.Duration) string {
	switch s := int(d.Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}
