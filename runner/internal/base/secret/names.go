package secret

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// MaskName masks what was rendered into the name of a task, a handler or a play, and leaves its written text.
func (s *Set) MaskName(level Level, name, written string) string {
	masked := s.MaskAroundNames(level, name)
	if masked == name || name == strings.TrimSpace(written) {
		return name
	}
	if !value.HasMarkers(written) {
		return masked
	}
	texts := BetweenTags(strings.TrimSpace(written))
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
		out.WriteString(s.MaskAroundNames(level, before) + part)
		text = after
	}
	return out.String() + s.MaskAroundNames(level, text)
}

// MaskAroundNames is MaskAt, but leaves the names of hosts and groups whole.
func (s *Set) MaskAroundNames(level Level, text string) string {
	return mask(level, text, slices.DeleteFunc(s.find(text), func(found span) bool {
		word := wordAround(text, found)
		return s.isHost(word) || !found.password && s.IsGroup != nil && s.IsGroup(word)
	}))
}

func (s *Set) isHost(name string) bool { return s.IsHost != nil && s.IsHost(name) }

// wordAround widens a place to all that may be a host's name.
func wordAround(text string, place span) string {
	const maxName = 255
	inName := func(r rune) bool { return isWordCharacter(r) || strings.ContainsRune("._-", r) }
	before, after := text[max(0, place.start-maxName):place.start], text[place.end:min(len(text), place.end+maxName)]
	start := place.start - len(before) + len(strings.TrimRightFunc(before, inName))
	end := place.end + len(after) - len(strings.TrimLeftFunc(after, inName))
	return text[start:place.end] + strings.TrimRight(text[place.end:end], ".")
}

// MaskKey masks a mapping's key. It leaves a secret that is a part of it by chance: a short one, as "host" is of ansible_hostname,
// or a plain word in a name, as the password "ansible" is.
func (s *Set) MaskKey(level Level, key string) string {
	found := s.find(key)
	if found == nil || s.Has(key) {
		return mask(level, key, found)
	}
	if IsFieldName(key) {
		found = slices.DeleteFunc(found, func(part span) bool { return isPlainWord(part.of(key)) && part.of(key) != key })
	}
	return mask(Console, key, found)
}

// IsFieldName tells a name such as modules give to their results and facts.
func IsFieldName(key string) bool {
	return strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}
