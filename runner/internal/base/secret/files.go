package secret

import (
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

// These bound what one file costs. Its first values are known in every spelling, later ones as they are written,
// and the rest only as part of their lines.
const (
	maxSpelledValues = 2_000
	maxFileValues    = 100_000
)

// tagMark stands where a template has a tag.
const tagMark = "\x00"

// AddFile remembers the text of an encrypted file, and the values in it.
func (s *Set) AddFile(text string) {
	if s.add(text, false) {
		s.addValuesIn(text)
	}
}

// AddTemplate is AddFile for a template. The names that its tags read are no secrets.
func (s *Set) AddTemplate(text string) {
	if s.add(text, false) {
		s.addValuesIn(withoutTags(text))
	}
}

func withoutTags(template string) string {
	if !value.HasMarkers(template) {
		return template
	}
	return tagSyntax().ReplaceAllLiteralString(template, tagMark)
}

func (s *Set) addValuesIn(text string) {
	if !utf8.ValidString(text) {
		if len(text) > maxQuoted {
			return
		}
		text = strings.ToValidUTF8(text, tagMark) // it may be text in an older encoding
	}
	seen := map[string]bool{}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		for found := range valuesOn(line) {
			for _, part := range ownParts(found) {
				if part == line || seen[part] || shorter(part, minLength) || isKeyword(part) {
					continue
				}
				seen[part] = true
				switch {
				case len(seen) <= maxSpelledValues:
					s.add(part, false)
				case len(seen) <= maxFileValues:
					s.addAsWritten(part)
				default:
					return
				}
			}
		}
	}
}

// ownParts returns a value, or what a template has written of it.
func ownParts(text string) []string {
	if strings.Contains(text, tagMark) {
		return distinctiveLines(strings.Split(text, tagMark))
	}
	if !strings.ContainsFunc(text, isWordCharacter) {
		return nil
	}
	return []string{strings.TrimSpace(text)}
}

func (s *Set) addAsWritten(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.index.add(text, false)
}
