package yaml

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"hoist/runner/internal/base/diag"
)

const byteOrderMark = "\ufeff"

// DecodeText returns the text of a file in UTF-8, or in UTF-16 with a byte order mark, without the mark.
// Any other encoding is an error, because a guess could write the wrong bytes to a host.
func DecodeText(data []byte, path string) (string, error) {
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe, 0, 0}), bytes.HasPrefix(data, []byte{0, 0, 0xfe, 0xff}):
		return "", encodingError(diag.Pos{File: path}, "its encoding is UTF-32")
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		return decodeUTF16(data[2:], binary.LittleEndian, path)
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		return decodeUTF16(data[2:], binary.BigEndian, path)
	}
	text := strings.TrimPrefix(string(data), byteOrderMark)
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", encodingError(posAt(text, at, path), "it holds a NUL byte, so it is binary or its encoding is UTF-16")
	}
	if !utf8.ValidString(text) {
		return "", encodingError(posAt(text, firstInvalid(text), path), "it has another encoding, such as Latin-1")
	}
	return text, nil
}

func decodeUTF16(data []byte, order binary.ByteOrder, path string) (string, error) {
	if len(data)%2 != 0 {
		return "", encodingError(diag.Pos{File: path}, "it starts as UTF-16 and ends in half a character")
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), nil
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

// posAt returns the place of a byte offset in text.
func posAt(text string, offset int, file string) diag.Pos {
	before := text[:min(offset, len(text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return diag.Pos{File: file, Line: strings.Count(before, "\n") + 1, Col: utf8.RuneCountInString(line) + 1}
}
