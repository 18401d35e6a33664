package grouping

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
)

// maxEchoed is how many lines of a message are looked for in the output.
const maxEchoed = 64

var folders = once.Regexp(`/?(?:[\w.@+-]+/)+`)

// gist is a line less its label and its paths' folders, which a module may drop when it quotes its command.
func gist(line string) string {
	return folders().ReplaceAllString(strings.TrimPrefix(strings.TrimSpace(line), "Error: "), "")
}

// withoutEchoes drops the lines of output that the message quotes under its first line,
// unless they tell the cause from others where the message does not. The message's lines come first.
func withoutEchoes(lines []Line) []Line {
	var gists []string
	for len(gists) < min(len(lines), maxEchoed) && lines[len(gists)].Label == "" {
		gists = append(gists, gist(lines[len(gists)].Text))
	}
	if len(gists) < 2 {
		return lines
	}
	kept := slices.Clone(lines[:len(gists)])
	for _, line := range lines[len(gists):] {
		at := 0
		if line.isPrinted() {
			printed := gist(line.Text)
			at = 1 + slices.IndexFunc(gists[1:], func(quote string) bool { return isQuoteOf(quote, printed) })
		}
		if at > 0 && (kept[at].tells || !line.tells) {
			kept[at].quotes = true
		} else {
			kept = append(kept, line)
		}
	}
	return kept
}

// isQuoteOf allows for Puppet, which logs an error bare before it does so under its resource's name, and adds the node to those of its compiler.
func isQuoteOf(quote, printed string) bool {
	return quote == printed || strings.HasSuffix(quote, ": "+printed) || strings.HasPrefix(printed, quote+" on node ")
}
