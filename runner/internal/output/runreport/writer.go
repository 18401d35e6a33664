package runreport

import (
	"fmt"
	"strings"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// The short report shows this many of each.
const (
	fewGroups    = 25
	fewTolerated = 10
	fewNames     = 10
	fewLines     = 8
	fewVariants  = 4
	fewWarnings  = 5
	fewTasks     = 5
	// fewBytes is for one name, item or value.
	fewBytes = 400
)

// writer writes the lines of the report. It is the one place that cuts, and it counts what it cuts.
type writer struct {
	out strings.Builder
	all bool
	// hasCut says that the whole report has more.
	hasCut bool
}

// line writes one line, whatever its parts hold, so that a host's text cannot pass for a line of the report's own.
func (w *writer) line(depth int, format string, args ...any) {
	text := strings.ReplaceAll(screen.Sanitize(fmt.Sprintf(format, args...)), "\n", `\n`)
	w.out.WriteString(strings.Repeat("  ", depth) + text + "\n")
}

func (w *writer) blank() { w.out.WriteByte('\n') }

// some splits a list into what is shown and the rest.
func some[T any](w *writer, list []T, few int) (shown, rest []T) {
	if w.all || len(list) <= few {
		return list, nil
	}
	w.hasCut = true
	return list[:few], list[few:]
}

func (w *writer) more(depth, n int, thing string) {
	if n > 0 {
		w.hasCut = true
		w.line(depth, "and %s", grouping.Count(n, "more "+thing))
	}
}

func (w *writer) short(text string) string {
	if w.all {
		return text
	}
	short := grouping.Shorten(text, fewBytes)
	w.hasCut = w.hasCut || short != text
	return short
}

func (w *writer) names(names []string) string {
	shown, rest := some(w, names, fewNames)
	parts := make([]string, len(shown))
	for i, name := range shown {
		parts[i] = w.short(name)
	}
	if len(rest) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(parts, ", "), len(rest))
	}
	return strings.Join(parts, ", ")
}

// on is as in "on 2 hosts: web1, web2".
func (w *writer) on(hosts []string) string {
	return "on " + grouping.Count(len(hosts), "host") + ": " + w.names(hosts)
}

// block writes a text of many lines.
func (w *writer) block(depth int, prefix, text string, few int) {
	if text == "" {
		return
	}
	shown, rest := some(w, strings.Split(strings.TrimRight(text, "\n"), "\n"), few)
	for _, line := range shown {
		w.line(depth, "%s%s", prefix, w.short(strings.TrimSuffix(line, "\r")))
	}
	w.more(depth, len(rest), "line")
}

func prefixOf(label string) string {
	if label == "" {
		return ""
	}
	return label + ": "
}

func (w *writer) fields(depth int, fields []grouping.Field) {
	for _, field := range fields {
		w.block(depth, prefixOf(field.Label), field.Text, fewLines)
	}
}

func (w *writer) cause(depth int, cause *grouping.Cause) {
	if w.all {
		w.fields(depth, cause.Fields)
		return
	}
	excerpt := cause.Excerpt(fewLines)
	w.hasCut = w.hasCut || excerpt.Shortened
	w.line(depth, "%s", excerpt.Headline)
	for _, line := range excerpt.Lines {
		w.line(depth+1, "%s%s", prefixOf(line.Label), line.Text)
	}
	w.more(depth+1, excerpt.Omitted, "line")
}

func (w *writer) quotes(depth int, quotes []*grouping.Quote) {
	if !w.all {
		w.hasCut = w.hasCut || len(quotes) > 0
		return
	}
	for _, quote := range quotes {
		w.line(depth, "in the words of %s:", w.names(quote.Hosts))
		w.fields(depth+1, quote.Fields)
	}
}
