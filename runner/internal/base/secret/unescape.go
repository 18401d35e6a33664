package secret

import (
	"html"
	"iter"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// characters yields each character that text stands for, in lower case, with where it is written.
// It reads the escapes of JSON, YAML, Python, Ruby, C, the shell, URLs and XML.
func characters(text string) iter.Seq2[rune, span] {
	return func(yield func(rune, span) bool) {
		for i := 0; i < len(text); {
			r, size := unescape(text[i:])
			if size == 0 {
				r, size = utf8.DecodeRuneInString(text[i:])
			}
			if !yield(unicode.ToLower(r), span{start: i, end: i + size}) {
				return
			}
			i += size
		}
	}
}

// unescape reads the escape that text starts with. size is 0 if there is none.
func unescape(text string) (r rune, size int) {
	switch text[0] {
	case '\\':
		return unescapeBackslash(text)
	case '%':
		return unescapePercent(text)
	case '&':
		const longest = len("&#x10ffff;")
		entity := text[:strings.IndexByte(text[:min(len(text), longest)], ';')+1]
		if plain := html.UnescapeString(entity); plain != entity && utf8.RuneCountInString(plain) == 1 {
			return []rune(plain)[0], len(entity)
		}
	}
	return 0, 0
}

func unescapeBackslash(text string) (rune, int) {
	const unit = len(`\u0000`)
	if len(text) >= 2*unit && strings.HasPrefix(text, `\u`) && strings.HasPrefix(text[unit:], `\u`) {
		high, _ := strconv.ParseUint(text[2:unit], 16, 16)
		low, _ := strconv.ParseUint(text[unit+2:2*unit], 16, 16)
		if r := utf16.DecodeRune(rune(high), rune(low)); r != unicode.ReplacementChar {
			return r, 2 * unit
		}
	}
	switch {
	case strings.HasPrefix(text, `\u{`):
		return unescapeBraces(text)
	case strings.HasPrefix(text, `\e`):
		return '\x1b', len(`\e`)
	}
	r, isCharacter, tail, err := strconv.UnquoteChar(text, '"')
	if err != nil {
		return 0, 0
	}
	if !isCharacter && r >= utf8.RuneSelf {
		r, tail = withLaterBytes(byte(r), tail)
	}
	return r, len(text) - len(tail)
}

func unescapeBraces(text string) (rune, int) {
	const longest = len(`\u{10FFFF}`)
	digits, _, closed := strings.Cut(text[len(`\u{`):min(len(text), longest)], "}")
	code, err := strconv.ParseUint(digits, 16, 21)
	if !closed || err != nil || !utf8.ValidRune(rune(code)) {
		return 0, 0
	}
	return rune(code), len(`\u{}`) + len(digits)
}

// withLaterBytes reads a character of UTF-8 whose bytes are escaped one by one. A byte that starts none is Latin-1, as in Python and YAML.
func withLaterBytes(first byte, text string) (r rune, tail string) {
	encoded, rest := []byte{first}, text
	for !utf8.FullRune(encoded) && strings.HasPrefix(rest, `\`) {
		next, isCharacter, after, err := strconv.UnquoteChar(lastBackslash(rest), '"')
		if err != nil || isCharacter {
			break
		}
		encoded, rest = append(encoded, byte(next)), after
	}
	if !utf8.Valid(encoded) {
		return rune(first), text
	}
	r, _ = utf8.DecodeRune(encoded)
	return r, rest
}

// lastBackslash skips to the last of the backslashes that text starts with. Each round of quoting doubles them.
func lastBackslash(text string) string {
	return text[len(text)-len(strings.TrimLeft(text, `\`))-1:]
}

func unescapePercent(text string) (rune, int) {
	const unit = len("%00")
	var encoded []byte
	for !utf8.FullRune(encoded) && len(text) >= unit && text[0] == '%' {
		b, err := strconv.ParseUint(text[1:unit], 16, 8)
		if err != nil {
			break
		}
		encoded, text = append(encoded, byte(b)), text[unit:]
	}
	r, size := utf8.DecodeRune(encoded)
	return r, size * unit
}

// normalForm is what stays of a text however it is quoted, escaped, folded or capitalised.
type normalForm struct {
	text string
	// starts and ends say where each byte's character is written.
	starts, ends []int32
}

func normalize(text string) normalForm {
	var s normalForm
	var kept []byte
	for r, at := range characters(text) {
		if isFiller(r) {
			continue
		}
		kept = utf8.AppendRune(kept, r)
		for len(s.starts) < len(kept) {
			s.starts, s.ends = append(s.starts, int32(at.start)), append(s.ends, int32(at.end))
		}
	}
	s.text = string(kept)
	return s
}

// isFiller tells the characters that quoting and folding add or drop.
func isFiller(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`'"\+`, r) }

// written returns where a part of the normal form is in the text that it was made of.
func (s normalForm) written(part span) span {
	return span{int(s.starts[part.start]), int(s.ends[part.end-1]), part.password}
}

// words yields each run of letters and digits, unescaped and in lower case, with where it is written.
func words(text string) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		var word []byte
		var place span
		for r, at := range characters(text + " ") {
			switch {
			case isWordCharacter(r) && len(word) == 0:
				word, place = utf8.AppendRune(word, r), at
			case isWordCharacter(r):
				word, place.end = utf8.AppendRune(word, r), at.end
			case len(word) > 0:
				if !yield(string(word), place) {
					return
				}
				word = word[:0]
			}
		}
	}
}
