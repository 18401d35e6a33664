// Package screen writes lines for people: to the console, or to a log file.
//
// It is the only way out for a report's text, so it is where that text is made safe for a terminal.
package screen

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Tone is the kind of a line, which decides its colour on the console and its level in a log.
type Tone int

// The tones.
const (
	Plain Tone = iota
	OK
	Changed
	Skipped
	Failed
	Unreachable
	Included
	Debug
	Verbose
	Warning
	Deprecation
	Added
	Removed
	Hunk
)

// Span is text in one tone.
type Span struct {
	Tone Tone
	Text string
}

// Line is one message, which may hold line breaks. It is ended with one if it has none.
type Line struct {
	Spans  []Span
	Stderr bool
	// Spacing marks a line that only decorates the console, and is not logged.
	Spacing bool
}

// Screen is where lines go.
type Screen interface {
	Write(Line)
	// Columns is the width that banners fill.
	Columns() int
}

const minColumns = 79

// Text returns a line in one tone.
func Text(tone Tone, text string) Line { return Line{Spans: []Span{{tone, text}}} }

// OnStderr returns the line, bound for stderr if stderr is set.
func (l Line) OnStderr(stderr bool) Line {
	l.Stderr = stderr
	return l
}

// Banner returns an empty line, then a title that stars fill out to the given width.
func Banner(title string, columns int) Line {
	title = strings.TrimSpace(title)
	return Text(Plain, "\n"+title+" "+strings.Repeat("*", max(3, columns-cells(title))))
}

// cells is the room that text takes on a terminal.
func cells(text string) int {
	total := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf, unicode.Cc):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			total += 2
		default:
			total++
		}
	}
	return total
}

func isHarmful(r rune) bool {
	return r == utf8.RuneError || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// Sanitize makes text valid UTF-8 that cannot steer a terminal. Its escapes are JSON's, so JSON stays JSON.
func Sanitize(text string) string {
	if !strings.ContainsFunc(text, isHarmful) {
		return text
	}
	var out strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isHarmful(r) && r != utf8.RuneError {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
