// Package codec converts text to and from the encodings that Python names, such as latin-1 and utf-16-le.
package codec

import (
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf16 "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Encode returns text in an encoding. A character that the encoding lacks is an error.
func Encode(text, name string) ([]byte, error) {
	found, err := find(name, text)
	if err != nil {
		return nil, err
	}
	data, err := found.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the text cannot be written as %s: %w", name, err)
	}
	return data, nil
}

// Decode is the reverse of Encode. With UTF-8, bytes that are not valid pass through.
func Decode(data []byte, name string) (string, error) {
	found, err := find(name, string(data))
	if err != nil {
		return "", err
	}
	text, err := found.NewDecoder().Bytes(data)
	if err != nil {
		return "", fmt.Errorf("the data is not %s: %w", name, err)
	}
	return string(text), nil
}

func squeeze(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "", "windows code page", "cp", "windows", "cp", "ibm code page", "cp").Replace(strings.ToLower(name))
}

var aliases = map[string]string{"latin1": "iso88591", "latin": "iso88591", "l1": "iso88591", "latin2": "iso88592", "latin9": "iso885915", "macroman": "macintosh"}

func find(name, content string) (encoding.Encoding, error) {
	short := squeeze(name)
	switch short {
	case "utf8", "u8":
		return encoding.Nop, nil
	case "ascii", "usascii":
		if strings.ContainsFunc(content, func(r rune) bool { return r > unicode.MaxASCII }) {
			return nil, fmt.Errorf("the text has characters that are not %s", name)
		}
		return encoding.Nop, nil
	case "utf8sig":
		return utf16.UTF8BOM, nil
	case "utf16":
		return utf16.UTF16(utf16.LittleEndian, utf16.UseBOM), nil
	case "utf16le":
		return utf16.UTF16(utf16.LittleEndian, utf16.IgnoreBOM), nil
	case "utf16be":
		return utf16.UTF16(utf16.BigEndian, utf16.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case "utf32le":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), nil
	case "utf32be":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	}
	for _, table := range charmap.All {
		if own := squeeze(fmt.Sprint(table)); own == short || own == aliases[short] {
			return table, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s (hoist has the Unicode and the one-byte encodings)", name)
}
