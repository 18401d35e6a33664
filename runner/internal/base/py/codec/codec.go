// Package codec converts text to and from the encodings that Python names, such as latin-1, utf-16-le and shift_jis.
package codec

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"hoist/runner/internal/base/value"
)

// OnError names one of Python's error handlers, which say what becomes of a byte or a character that does not fit.
type OnError string

// The handlers. KeepBytes leaves a stray byte in UTF-8, where it can be written back; in other encodings it is Strict.
const (
	Strict       OnError = "strict"
	Ignore       OnError = "ignore"
	Replace      OnError = "replace"
	KeepBytes    OnError = "surrogateescape"
	Backslashes  OnError = "backslashreplace"
	XMLReference OnError = "xmlcharrefreplace"
)

// brokenMark is what x/text decodes broken data to.
const brokenMark = string(utf8.RuneError)

// Decode is Python's bytes.decode. An empty name means UTF-8.
func Decode(data, name string, onError OnError) (string, error) {
	found, err := find(name)
	if err != nil {
		return "", err
	}
	if found == unicode.UTF8 && (onError == KeepBytes || utf8.ValidString(data)) {
		return data, nil
	}
	text, err := found.NewDecoder().String(data)
	switch {
	case err != nil || onError == Replace || !isBroken(found, data, text):
		return text, err
	case onError == Ignore:
		return strings.ReplaceAll(text, brokenMark, ""), nil
	}
	before, _, _ := strings.Cut(text, brokenMark)
	return "", fmt.Errorf("'%s' codec can't decode the bytes in line %d", name, strings.Count(before, "\n")+1)
}

// isBroken tells the decoder's mark from one that the data really holds.
func isBroken(found encoding.Encoding, data, text string) bool {
	if !strings.Contains(text, brokenMark) {
		return false
	}
	again, _ := found.NewEncoder().String(text)
	return !strings.HasSuffix(again, data) // the encoder may add a byte order mark
}

// Encode is Python's str.encode. An empty name means UTF-8, which takes any text as it is.
func Encode(text, name string, onError OnError) (string, error) {
	found, err := find(name)
	if err != nil {
		return "", err
	}
	if found == unicode.UTF8 {
		return text, nil
	}
	encoder := found.NewEncoder()
	if data, err := encoder.String(text); err == nil {
		return data, nil
	}
	var fitting strings.Builder
	for _, r := range text {
		_, err := encoder.String(string(r))
		switch {
		case err == nil:
			fitting.WriteRune(r)
		case onError == Replace:
			fitting.WriteByte('?')
		case onError == Backslashes:
			fitting.WriteString(value.EscapeRune(r))
		case onError == XMLReference:
			fmt.Fprintf(&fitting, "&#%d;", r)
		case onError != Ignore:
			return "", fmt.Errorf("'%s' codec can't encode character %+q", name, r)
		}
	}
	return encoder.String(fitting.String())
}
