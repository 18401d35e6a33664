package diag

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	excerptLines = 3
	excerptWidth = 160
)

// Line renders err on one line, with its place and hint, for a result that is shown.
func Line(err error) string { return line(err, PosOf(err)) }

// Unplaced is Line without the place, for a result that a playbook may compare.
func Unplaced(err error) string { return line(err, Pos{}) }

func line(err error, pos Pos) string {
	text := err.Error()
	if slices.ContainsFunc(chain(err), func(e *Error) bool { return e.bare }) {
		return text
	}
	if pos.Known() {
		text += " (" + pos.String() + ")"
	}
	if hint := HintOf(err); hint != "" {
		text = strings.TrimSuffix(text, ".") + ". " + hint
	}
	return text
}

// RenderMasked returns err's message, each place that it passed through with an excerpt, and its hint.
// The lines of the excerpts pass through mask before they are cut short.
func RenderMasked(err error, mask func(string) string) string {
	var out strings.Builder
	out.WriteString(err.Error() + "\n")
	shown := map[Pos]bool{}
	for _, e := range chain(err) {
		line := Pos{File: e.Pos.File, Line: e.Pos.Line}
		if !e.Pos.Known() || shown[line] || len(shown) == 4 {
			continue
		}
		shown[line] = true
		out.WriteString("Origin: " + e.Pos.String() + "\n")
		if lines := excerpt(e.Pos, mask); lines != "" {
			out.WriteString("\n" + lines + "\n")
		}
	}
	if hint := HintOf(err); hint != "" {
		out.WriteString(hint + "\n")
	}
	return out.String()
}

// excerpt returns the numbered lines that lead up to pos. A file that may hold a secret gives none.
func excerpt(pos Pos, mask func(string) string) string {
	if info, err := os.Stat(pos.File); err != nil || !info.Mode().IsRegular() || pos.Line == 0 {
		return ""
	}
	data, err := os.ReadFile(pos.File)
	if err != nil || mayHoldSecret(data) || !utf8.Valid(data) {
		return ""
	}
	lines := strings.Split(string(data), "\n")
	if pos.Line > len(lines) {
		return ""
	}
	var out strings.Builder
	width := len(fmt.Sprint(pos.Line))
	for n := max(1, pos.Line-excerptLines+1); n <= pos.Line; n++ {
		line := []rune(mask(strings.TrimRight(lines[n-1], "\r")))
		if len(line) > excerptWidth {
			line = append(line[:excerptWidth], []rune("...")...)
		}
		fmt.Fprintf(&out, "%*d %s\n", width, n, string(line))
	}
	if pos.Col > 0 && pos.Col <= excerptWidth {
		fmt.Fprintf(&out, "%*s^ column %d\n", width+pos.Col, "", pos.Col)
	}
	return out.String()
}

// mayHoldSecret goes by the text, since a file that does not parse cannot say which lines belong to a no_log task.
func mayHoldSecret(data []byte) bool {
	return bytes.HasPrefix(data, []byte("$ANSIBLE_VAULT;")) || bytes.Contains(data, []byte("no_log"))
}
