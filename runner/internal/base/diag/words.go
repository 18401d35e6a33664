package diag

import "strings"

// Enumerate lists two or more words for a message, as in "a, b and c".
func Enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}
