// Package textfile cuts and joins the lines of files that people edit, so that an edit keeps their line endings.
package textfile

import (
	"slices"
	"strings"
)

// BOM is the byte order mark that some editors put at the start of a file.
const BOM = "\uFEFF"

// Blanks are what parts the fields of a line.
const Blanks = " \t"

// Lines cuts text after each newline. Join is its reverse.
func Lines(text string) []string { return slices.Collect(strings.Lines(text)) }

// Bare returns a line without its ending.
func Bare(line string) string { return strings.TrimRight(line, "\r\n") }

// Ending returns the ending that most lines of a text have, which is the one for a new line.
func Ending(text string) string {
	if 2*strings.Count(text, "\r\n") > strings.Count(text, "\n") {
		return "\r\n"
	}
	return "\n"
}

// Join puts lines together, and gives an ending to each that has none and is not the last.
func Join(lines []string, ending string) string {
	var text strings.Builder
	for i, line := range lines {
		text.WriteString(line)
		if i < len(lines)-1 && !strings.HasSuffix(line, "\n") {
			text.WriteString(ending)
		}
	}
	return text.String()
}

// CutField returns the first field of a text, and all that follows it.
func CutField(text string) (field, rest string) {
	text = strings.TrimLeft(text, Blanks)
	end := strings.IndexAny(text, Blanks)
	if end < 0 {
		return text, ""
	}
	return text[:end], text[end:]
}
