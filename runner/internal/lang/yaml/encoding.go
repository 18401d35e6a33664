package yaml

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"hoist/runner/internal/base/diag"
)

const byteOrderMark = "\ufeff"

// DecodeText returns the text of a file in UTF-8, or in UTF-16 with a byte order mark, without the mark.
// Any other encoding is an error, because a guess could write the wrong bytes to a host.
func DecodeText(data []byte, path string) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe, 0, 0}), bytes.HasPrefix(data, []byte{0, 0, 0xfe, 0xff}):
		return "", encodingError(diag.Pos{File: path}, "its encoding is UTF-32")
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}), bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		if len(data)%2 != 0 {
			return "", encodingError(diag.Pos{File: path}, "it starts as UTF-16 and ends in half a character")
		}
		return unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(string(data))
	}
	text := strings.TrimPrefix(string(data), byteOrderMark)
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", encodingError(diag.PosAt(text, at, path), "it holds a NUL byte, so it is binary or its encoding is UTF-16")
	}
	if !utf8.ValidString(text) {
		return "", encodingError(diag.PosAt(text, firstInvalid(text), path), "it has another encoding, such as Latin-1")
	}
	return text, nil
}

func encodingError(pos diag.Pos, cause string) error {
	return diag.Syntaxf(pos, "%s is not UTF-8 text: %s", pos.File, cause).WithHint("Save the file as UTF-8.")
}

func firstInvalid(text string) int {
	for at, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[at:], "\ufffd") {
			return at
		}
	}
	return len(text)
}
