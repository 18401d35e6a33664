package stream

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

const (
	hostColumn = 26
	// runStats is the key of the custom stats that belong to no host.
	runStats = "_run"
)

func (l *playLog) recap(stats *event.Stats) {
	l.current = nil
	l.banner("PLAY RECAP")
	for _, host := range stats.Hosts {
		l.Write(recapLine(host))
	}
	l.blank()
	if l.cfg.ShowCustomStats && stats.Custom.Len() > 0 {
		l.customStats(stats)
	}
	l.dryRunBanner()
	l.recapResources()
}

func (l *playLog) blank() { l.Write(screen.Line{Spacing: true}) }

func recapLine(h event.HostStats) screen.Line {
	tone := choose(h.Changed > 0, screen.Changed, screen.OK)
	if h.Failed+h.Unreachable > 0 {
		tone = screen.Failed
	}
	padding := strings.Repeat(" ", max(0, hostColumn-utf8.RuneCountInString(h.Host)))
	spans := []screen.Span{{Tone: tone, Text: h.Host}, {Text: padding + " :"}}
	for _, c := range []struct {
		name  string
		count int
		tone  screen.Tone
	}{
		{"ok", h.OK, screen.OK}, {"changed", h.Changed, screen.Changed}, {"unreachable", h.Unreachable, screen.Unreachable},
		{"failed", h.Failed, screen.Failed}, {"skipped", h.Skipped, screen.Skipped},
		{"rescued", h.Rescued, screen.OK}, {"ignored", h.Ignored, screen.Warning},
	} {
		text := fmt.Sprintf("%s=%-4d", c.name, c.count)
		spans = append(spans, screen.Span{Text: " "}, screen.Span{Tone: choose(c.count > 0, c.tone, screen.Plain), Text: text})
	}
	return screen.Line{Spans: spans}
}

func (l *playLog) customStats(stats *event.Stats) {
	l.banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(stats.Custom.Keys())) {
		if host != runStats {
			l.printf(screen.Plain, "\t%s: %s", host, compact(stats.Custom.At(host), " "))
		}
	}
	if run, ok := stats.Custom.Get(runStats); ok {
		l.blank()
		l.printf(screen.Plain, "\tRUN: %s", compact(run, " "))
	}
	l.blank()
}
