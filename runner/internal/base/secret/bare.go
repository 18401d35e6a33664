package secret

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapeMarks are the characters of which a text that was escaped, folded or indented has at least one.
const escapeMarks = "\\%&\n"

// bareCharacters yields what stays of a text however often it is quoted, escaped or indented, with where each is written.
// A secret's own escapes are read too, so that it gives the same as each of its spellings.
func bareCharacters(text string) iter.Seq2[rune, span] {
	return func(yield func(rune, span) bool) {
		for i := 0; i < len(text); {
			r, size, kept := rune(text[i]), 1, text[i] > ' '
			if !isPlain(text[i]) {
				r, size = bareCharacter(text[i:])
				kept = !isFiller(r) && !unicode.IsControl(r) && r != '$' // the shell's $'...' brings one
			}
			if kept && !yield(r, span{start: i, end: i + size}) {
				return
			}
			i += size
		}
	}
}

// isPlain tells the commonest bytes, which start no escape and are no quote.
func isPlain(b byte) bool { return b <= ' ' || b >= ',' && b <= '~' && b != '\\' }

func bareCharacter(text string) (r rune, size int) {
	rest := text
	if text[0] == '\\' {
		rest = lastBackslash(text)
	}
	r, size = unescape(rest)
	if size == 0 {
		r, size = utf8.DecodeRuneInString(rest)
	}
	return r, len(text) - len(rest) + size
}

func bareForm(text string) string {
	var bare strings.Builder
	bare.Grow(len(text))
	for r := range bareCharacters(text) {
		bare.WriteRune(r)
	}
	return bare.String()
}

// bareForms are those of a secret and of its lines.
func bareForms(text string) []string {
	if len(text) > maxQuoted || !mayBeEscaped(text) {
		return nil
	}
	forms := []string{bareForm(text)}
	if strings.Contains(text, "\n") {
		for line := range strings.Lines(text) {
			if mayBeEscaped(strings.TrimSpace(line)) && strings.ContainsFunc(line, isWordCharacter) {
				forms = append(forms, bareForm(line))
			}
		}
	}
	forms = slices.DeleteFunc(forms, func(form string) bool { return shorter(form, minLength) })
	for _, form := range slices.Clone(forms) {
		forms = append(forms, overlaps(form)...)
	}
	return forms
}

// overlaps span each two pieces of a long text, so that it is found as one place.
func overlaps(text string) (parts []string) {
	const reach = maxPiece / 4
	pieces := piecesOf(text)
	for i, after := range pieces[1:] {
		before := pieces[i]
		parts = append(parts, before[characterEnd(before, len(before)-reach):]+after[:characterEnd(after, reach)])
	}
	return parts
}

// findEscaped is find for an index of bare forms. A place must have an escape or a line break: "$ecret" hides no "secret".
func (x *index) findEscaped(text string) []span {
	if x.pieces == nil || !strings.ContainsAny(text, escapeMarks) {
		return nil
	}
	found := x.search(bareForm(text), false) // what touches here may be lines apart in text
	if found == nil {
		return nil
	}
	var places []span
	offset, start := 0, 0
	for r, at := range bareCharacters(text) {
		if offset == found[0].start {
			start = at.start
		}
		offset += utf8.RuneLen(r)
		if offset < found[0].end {
			continue
		}
		place := span{start, at.end, found[0].password}
		if strings.ContainsAny(place.of(text), escapeMarks) {
			places = append(places, place)
		}
		found = found[1:]
		if len(found) == 0 {
			break
		}
	}
	return places
}

// joined merges two lists of places, and joins those that overlap or touch.
func joined(some, more []span) []span {
	if more == nil {
		return some
	}
	all := slices.Concat(some, more)
	slices.SortFunc(all, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := all[:1]
	for _, place := range all[1:] {
		last := &merged[len(merged)-1]
		if place.start > last.end {
			merged = append(merged, place)
			continue
		}
		last.end, last.password = max(last.end, place.end), last.password || place.password
	}
	return merged
}
