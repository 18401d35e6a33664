package reporter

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

func (d *defaultFormat) recap(stats *event.Stats) {
	d.current = nil
	d.banner("PLAY RECAP")
	for _, host := range stats.Hosts {
		d.Write(recapLine(host))
	}
	d.blank()
	if d.cfg.ShowCustomStats && stats.Custom.Len() > 0 {
		d.customStats(stats)
	}
	d.dryRunBanner()
	d.recapResources()
}

func (d *defaultFormat) blank() { d.Write(screen.Line{Spacing: true}) }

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

func (d *defaultFormat) customStats(stats *event.Stats) {
	d.banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(stats.Custom.Keys())) {
		if host != runStats {
			d.printf(screen.Plain, "\t%s: %s", host, compact(stats.Custom.At(host), " "))
		}
	}
	if run, ok := stats.Custom.Get(runStats); ok {
		d.blank()
		d.printf(screen.Plain, "\tRUN: %s", compact(run, " "))
	}
	d.blank()
}
