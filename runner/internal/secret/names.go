package secret

import (
	"strings"

	"hoist/runner/internal/value"
)

// MaskName masks what was rendered into the name of a task, a handler or a play, and leaves its written text.
func (s *Set) MaskName(level Level, name, written string) string {
	masked := s.MaskAt(level, name)
	if masked == name || name == strings.TrimSpace(written) {
		return name
	}
	if !value.HasMarkers(written) {
		return masked
	}
	texts := tagSyntax().Split(strings.TrimSpace(written), -1)
	first, last := texts[0], texts[len(texts)-1]
	rest, starts := strings.CutPrefix(name, first)
	rest, ends := strings.CutSuffix(rest, last)
	if len(texts) < 2 || !starts || !ends {
		return masked
	}
	return first + s.maskBetween(level, rest, texts[1:len(texts)-1]) + last
}

// maskBetween masks text, but for the given parts of it, which come in order.
func (s *Set) maskBetween(level Level, text string, parts []string) string {
	var out strings.Builder
	for _, part := range parts {
		before, after, found := strings.Cut(text, part)
		// A part that occurs twice may be inside a secret, which would be cut in two there.
		if part == "" || !found || strings.Contains(text[len(before)+1:], part) {
			continue
		}
		out.WriteString(s.MaskAt(level, before) + part)
		text = after
	}
	return out.String() + s.MaskAt(level, text)
}
