package jinja

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Beyond ASCII, Python uses Unicode's full mappings, in which one letter may become two.

func upper(text string) string {
	if isASCII(text) {
		return strings.ToUpper(text)
	}
	return cases.Upper(language.Und).String(text)
}

func lower(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	return cases.Lower(language.Und).String(text)
}

func caseFold(text string) string { return cases.Fold().String(text) }

func titleLetter(letter string) string {
	if isASCII(letter) {
		return strings.ToUpper(letter)
	}
	return cases.Title(language.Und).String(letter)
}

func capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return titleLetter(text[:size]) + lower(text[size:])
}

func isUpperRune(r rune) bool { return unicode.In(r, unicode.Upper, unicode.Other_Uppercase) }
func isLowerRune(r rune) bool { return unicode.In(r, unicode.Lower, unicode.Other_Lowercase) }
func isCased(r rune) bool     { return isUpperRune(r) || isLowerRune(r) || unicode.IsTitle(r) }

// mapLetters converts each character, knowing the one before it.
func mapLetters(text string, convert func(letter string, r, previous rune) string) string {
	var out strings.Builder
	previous := ' '
	for letter := range strings.SplitSeq(text, "") {
		r, _ := utf8.DecodeRuneInString(letter)
		out.WriteString(convert(letter, r, previous))
		previous = r
	}
	return out.String()
}

// title is the method, for which any character without case starts a word.
func title(text string) string {
	return mapLetters(text, func(letter string, _, previous rune) string {
		if isCased(previous) {
			return lower(letter)
		}
		return titleLetter(letter)
	})
}

// titleWords is the filter, for which only space, a hyphen or an opening bracket starts a word.
func titleWords(text string) string {
	return mapLetters(text, func(letter string, _, previous rune) string {
		if isSpace(previous) || strings.ContainsRune("-({[<", previous) {
			return upper(letter)
		}
		return lower(letter)
	})
}

func swapCase(text string) string {
	return mapLetters(text, func(letter string, r, _ rune) string {
		if isUpperRune(r) {
			return lower(letter)
		}
		return upper(letter)
	})
}

// onlyCase reports whether text has letters with case, all of which pass the test.
func onlyCase(text string, test func(rune) bool) bool {
	return strings.ContainsFunc(text, test) && !strings.ContainsFunc(text, func(r rune) bool { return isCased(r) && !test(r) })
}
