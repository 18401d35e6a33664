package edit

import (
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/textfile"
)

// unixEndings returns the text that patterns see: Python's, in which `$` matches at the end of any line.
func unixEndings(text string) string { return value.UnixNewlines(text) }

// restoreEndings takes an edit of unixEndings(original). It gives the lines that stayed the endings that they had,
// and new lines the file's usual one.
func restoreEndings(original, edited string) string {
	if !strings.Contains(original, "\r") {
		return edited
	}
	old, lines := linesByAnyEnding(original), textfile.Lines(edited)
	// Equal lines may differ in their endings, so those before and after the edit are matched by their place.
	restored := lines
	for len(old) > 0 && len(lines) > 0 && unixEndings(old[0]) == lines[0] {
		lines[0] = old[0]
		old, lines = old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && unixEndings(old[len(old)-1]) == lines[len(lines)-1] {
		lines[len(lines)-1] = old[len(old)-1]
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	unclaimed := map[string][]string{}
	for _, line := range old {
		seen := unixEndings(line)
		unclaimed[seen] = append(unclaimed[seen], line)
	}
	usual := textfile.Ending(original)
	if !strings.Contains(original, "\n") {
		usual = "\r"
	}
	for i, line := range lines {
		if same := unclaimed[line]; len(same) > 0 {
			lines[i], unclaimed[line] = same[0], same[1:]
		} else {
			lines[i] = withEnding(line, usual)
		}
	}
	return strings.Join(restored, "")
}

// withEnding gives a task's text a file's line ending. In a Unix file, carriage returns that the task spells out stay.
func withEnding(text, ending string) string {
	if ending == "\n" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", ending)
}

// linesByAnyEnding cuts text after each LF, CRLF or lone CR.
func linesByAnyEnding(text string) (lines []string) {
	start := 0
	for i := range len(text) {
		if text[i] == '\n' || text[i] == '\r' && !strings.HasPrefix(text[i+1:], "\n") || i == len(text)-1 {
			lines = append(lines, text[start:i+1])
			start = i + 1
		}
	}
	return lines
}

// linesSeenBy returns the lines of a text with their own endings for a pattern that matches only those, as `^a\r$` does.
func linesSeenBy(re *pyre.Regexp, unixLines []string, text string) []string {
	if !namesHiddenText(re.String()) {
		return unixLines
	}
	at, _, err := searchLines(re, unixLines, true)
	if at >= 0 || err != nil {
		return unixLines
	}
	return linesByAnyEnding(text)
}

// namesHiddenText reports whether a pattern spells out a carriage return or a byte order mark.
func namesHiddenText(pattern string) bool {
	pattern = strings.ReplaceAll(pattern, `\\`, "")
	for _, spelling := range []string{"\r", `\r`, `\x0d`, `\x0D`, `\015`, textfile.BOM, `\ufeff`, `\uFEFF`} {
		if strings.Contains(pattern, spelling) {
			return true
		}
	}
	return false
}
