// Package charset converts text between UTF-8 and the encodings that modules' parameters name, as Python spells them.
package charset

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns data as UTF-8. Data that claims to be UTF-8 passes unchanged, even if it is not.
func Decode(data, name string) (string, error) {
	codec, err := lookUp(name)
	if err == nil && codec != nil {
		data, err = codec.NewDecoder().String(data)
		if err == nil && strings.ContainsRune(data, '\uFFFD') {
			err = fmt.Errorf("it is not valid %s", name)
		}
	}
	return data, err
}

// Encode is the reverse of Decode.
func Encode(text, name string) (string, error) {
	codec, err := lookUp(name)
	if err != nil || codec == nil && !isASCII(name) {
		return text, err
	}
	encoded := text
	if codec != nil {
		encoded, err = codec.NewEncoder().String(text)
	}
	if err != nil || codec == nil && strings.ContainsFunc(text, func(r rune) bool { return r > 0x7f }) {
		return "", fmt.Errorf("the text has characters that %s cannot encode", name)
	}
	return encoded, nil
}

func isASCII(name string) bool { return squash(name) == "ascii" || squash(name) == "usascii" }

func squash(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
	for _, vendor := range []string{"windowscodepage", "windows", "ibmcodepage", "ibm"} {
		if number, found := strings.CutPrefix(name, vendor); found {
			return "cp" + number
		}
	}
	return name
}

// lookUp returns nil for UTF-8 and its subset, ASCII.
func lookUp(name string) (encoding.Encoding, error) {
	if name == "" || name == "utf-8" || squash(name) == "utf8" || isASCII(name) {
		return nil, nil
	}
	named := map[string]encoding.Encoding{
		"utf8sig": unicode.UTF8BOM, "utf16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf16le": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "utf16be": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf32": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "utf32le": utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM),
		"utf32be": utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), "latin": charmap.ISO8859_1, "latin1": charmap.ISO8859_1,
		"latin2": charmap.ISO8859_2, "latin5": charmap.ISO8859_9, "latin9": charmap.ISO8859_15, "macroman": charmap.Macintosh,
	}
	for _, table := range charmap.All {
		named[squash(fmt.Sprint(table))] = table
	}
	if codec, known := named[squash(name)]; known {
		return codec, nil
	}
	return nil, fmt.Errorf("hoist does not know the encoding '%s': it has UTF-8, UTF-16, UTF-32 and the single-byte encodings", name)
}
