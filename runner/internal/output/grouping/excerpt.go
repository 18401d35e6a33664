package grouping

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// The labels of what a command printed, and of a result's other fields.
const (
	Stderr  = "stderr"
	Stdout  = "stdout"
	Details = "result"
)

// A line that does not tell its cause from the others keeps this many bytes in an excerpt.
const commonWidth = 400

// Line is one line of a cause, with the label of its field.
type Line struct {
	Label, Text string
	place       int
	// shared is the number of causes that have it. It tells its own apart if some other lacks it.
	shared              int
	tells, alarms, mild bool
	// quotes marks a line of the message that the command printed.
	quotes bool
}

// Excerpt is a cause in short.
type Excerpt struct {
	// Headline is the start of the message, and the line or two that say most.
	Headline string
	// Lines are some of the others, in their order. Omitted counts the rest.
	Lines   []Line
	Omitted int
	// Shortened says that some line has lost its middle.
	Shortened bool
}

// lines returns each different line once, and the number of all that are not blank.
func (c *Cause) lines() (lines []Line, count int) {
	seen := map[string]bool{}
	for i, field := range c.Fields {
		shapes := strings.Split(c.shapes[i], "\n")
		for n, text := range strings.Split(field.Text, "\n") {
			text = strings.TrimRight(text, " \t\r")
			if text == "" {
				continue
			}
			count++
			// The two have the same lines, unless a host's name has a line break.
			shape := field.Label + ":" + shapes[min(n, len(shapes)-1)]
			if !seen[shape] {
				seen[shape] = true
				shared, mild := c.shared[shape], isMild(text)
				lines = append(lines, Line{
					Label: field.Label, Text: text, place: count, shared: shared, tells: shared < c.causeCount, alarms: !mild && isAlarming(text), mild: mild,
				})
			}
		}
	}
	return lines, count
}

func (c *Cause) distinctLines() map[string]bool {
	lines := map[string]bool{}
	for i, field := range c.Fields {
		for shape := range strings.SplitSeq(c.shapes[i], "\n") {
			lines[field.Label+":"+shape] = true
		}
	}
	return lines
}

// Excerpt keeps at most so many lines beside the headline: those that sound like an error, and those that tell the cause from the others.
func (c *Cause) Excerpt(most int) Excerpt {
	var e Excerpt
	lines, count := c.lines()
	lines = withoutEchoes(lines)
	var head []Line
	if len(lines) > 0 && lines[0].Label == "" {
		head, lines = []Line{lines[0]}, lines[1:]
	}
	for n, line := range byInterest(lines) {
		if n < 2 && belongsInHeadline(line, head, n == 0) {
			head = append(head, line)
		} else if len(e.Lines) < most {
			line.Text = e.fit(line)
			e.Lines = append(e.Lines, line)
		}
	}
	slices.SortFunc(e.Lines, func(a, b Line) int { return a.place - b.place })
	e.Omitted = count - len(head) - len(e.Lines)
	for n, line := range head {
		if n > 0 {
			e.Headline += separator(e.Headline, n == 1)
		}
		if line.Label != "" && line.Label != Details && !line.isPrinted() {
			e.Headline += line.Label + " "
		}
		e.Headline += e.fit(line)
	}
	return e
}

func separator(before string, isFirst bool) string {
	switch {
	case !isFirst:
		return " ... "
	case strings.HasSuffix(before, ":"), strings.HasSuffix(before, "."):
		return " "
	case strings.Contains(before, ": "):
		return "; "
	}
	return ": "
}

func belongsInHeadline(line Line, head []Line, isFirst bool) bool {
	switch {
	case len(head) == 0:
		return true
	case strings.Contains(head[0].Text, line.Text) && !line.tells:
		return false
	case isFirst && (line.isPrinted() || line.quotes || line.alarms && line.Label != Details):
		return true
	}
	return line.tells && !slices.ContainsFunc(head, func(other Line) bool { return other.tells })
}

func (e *Excerpt) fit(line Line) string {
	if line.tells {
		return line.Text
	}
	short := Shorten(line.Text, commonWidth)
	e.Shortened = e.Shortened || short != line.Text
	return short
}

// Shorten keeps about so many bytes from both ends of a line, and counts the rest.
func Shorten(text string, width int) string {
	if len(text) <= width+width/8 {
		return text
	}
	end, start := width/2, len(text)-width/2
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return fmt.Sprintf("%s [%d more bytes] %s", text[:end], start-end, text[start:])
}
