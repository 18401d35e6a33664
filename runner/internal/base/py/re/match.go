package pyre

import "unicode/utf8"

// A subject is text as the engine reads it.
type subject struct {
	text  string
	runes []rune
	// offsets holds the byte offset of each rune and of the end. It is nil if they equal the indexes.
	offsets []int
}

func newSubject(text string) *subject {
	s := &subject{text: text, runes: decode(text)}
	if len(s.runes) != len(text) {
		s.offsets = make([]int, 0, len(s.runes)+1)
		for offset := range text {
			s.offsets = append(s.offsets, offset)
		}
		s.offsets = append(s.offsets, len(text))
	}
	return s
}

// decode gives each byte that is not UTF-8 its own lone surrogate, as Python does.
func decode(text string) []rune {
	runes := make([]rune, 0, len(text))
	for at, r := range text {
		if r == utf8.RuneError {
			if _, size := utf8.DecodeRuneInString(text[at:]); size == 1 {
				r = 0xdc00 + rune(text[at])
			}
		}
		runes = append(runes, r)
	}
	return runes
}

// A span counts runes.
type span struct {
	start, end int
	matched    bool
}

// Match is one match. Group 0 is the whole of it.
type Match struct {
	re      *Regexp
	subject *subject
	spans   []span
}

// Span returns the offsets of a group, or -1 twice if it took no part.
func (m *Match) Span(group int) (start, end int) {
	if group < 0 || group >= len(m.spans) || !m.spans[group].matched {
		return -1, -1
	}
	s := m.spans[group]
	if offsets := m.subject.offsets; offsets != nil {
		return offsets[s.start], offsets[s.end]
	}
	return s.start, s.end
}

// Group returns the text of a group, which is empty if it took no part.
func (m *Match) Group(group int) string {
	if start, end := m.Span(group); start >= 0 {
		return m.subject.text[start:end]
	}
	return ""
}

// Value is Group, but nil for a group that took no part.
func (m *Match) Value(group int) any {
	if start, _ := m.Span(group); start < 0 {
		return nil
	}
	return m.Group(group)
}
