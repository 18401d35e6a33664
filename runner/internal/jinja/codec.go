package jinja

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"hoist/runner/internal/value"
)

func init() {
	textMethod("encode", "encoding='utf-8', errors='strict'", func(c *Call, text string) (any, error) {
		data, err := Encode(text, c.Text("encoding"), c.Text("errors"))
		return value.Bytes(data), err
	})
	bytesMethods.add("decode", "self, encoding='utf-8', errors='strict'", fresh, func(c *Call) (any, error) {
		return Decode(string(c.Input().(value.Bytes)), c.Text("encoding"), c.Text("errors"))
	})
	bytesMethods.add("hex", "self, sep=''", fresh, func(c *Call) (any, error) {
		data := c.Input().(value.Bytes)
		pairs := make([]string, len(data))
		for i := range pairs {
			pairs[i] = hex.EncodeToString([]byte{data[i]})
		}
		return strings.Join(pairs, c.Text("sep")), nil
	})
}

func codecName(name string) string {
	switch name = strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)); name {
	case "u8", "utf":
		return "utf8"
	case "usascii":
		return "ascii"
	case "latin", "latin1", "l1":
		return "iso88591"
	case "latin2":
		return "iso88592"
	case "latin9":
		return "iso885915"
	}
	return strings.NewReplacer("windows", "cp", "ibmcodepage", "cp").Replace(name)
}

func findCodec(name string) (encoding.Encoding, error) {
	order, wideOrder := unicode.LittleEndian, utf32.LittleEndian
	normal := codecName(name)
	if strings.HasSuffix(normal, "be") {
		order, wideOrder = unicode.BigEndian, utf32.BigEndian
	}
	switch normal {
	case "utf8sig":
		return unicode.UTF8BOM, nil
	case "utf16":
		return unicode.UTF16(order, unicode.UseBOM), nil
	case "utf16le", "utf16be":
		return unicode.UTF16(order, unicode.IgnoreBOM), nil
	case "utf32":
		return utf32.UTF32(wideOrder, utf32.UseBOM), nil
	case "utf32le", "utf32be":
		return utf32.UTF32(wideOrder, utf32.IgnoreBOM), nil
	}
	for _, codec := range charmap.All {
		if codecName(fmt.Sprint(codec)) == normal {
			return codec, nil
		}
	}
	return nil, fmt.Errorf("unknown encoding: %s", name)
}

// Encode is Python's str.encode, for UTF-8, UTF-16, UTF-32, ASCII, IDNA and the one-byte character sets.
func Encode(text, name, onError string) (string, error) {
	encodeRune := func(r rune) (byte, bool) { return byte(r), r < utf8.RuneSelf }
	switch codec, err := findCodec(name); {
	case codecName(name) == "utf8":
		return text, nil
	case codecName(name) == "ascii":
	case codecName(name) == "idna" && strings.IndexFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) < 0:
		return text, nil
	case codecName(name) == "idna":
		return idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false)).ToASCII(text)
	case codecName(name) == "unicodeescape":
		quoted := show('a', `"`+text)
		return strings.ReplaceAll(quoted[2:len(quoted)-1], `\'`, "'"), nil
	case err != nil:
		return "", err
	default:
		oneByte, ok := codec.(*charmap.Charmap)
		if !ok {
			return codec.NewEncoder().String(text)
		}
		encodeRune = oneByte.EncodeRune
	}
	var out strings.Builder
	for _, r := range text {
		switch b, ok := encodeRune(r); {
		case ok:
			out.WriteByte(b)
		case onError == "replace":
			out.WriteByte('?')
		case onError == "backslashreplace":
			out.WriteString(escapeRune(r))
		case onError == "xmlcharrefreplace":
			fmt.Fprintf(&out, "&#%d;", r)
		case onError != "ignore":
			return "", fmt.Errorf("'%s' codec can't encode character %s", name, value.Repr(string(r)))
		}
	}
	return out.String(), nil
}

// Decode is Python's bytes.decode, for the same encodings.
func Decode(data, name, onError string) (string, error) {
	normal := codecName(name)
	if normal == "unicodeescape" {
		text, _ := charmap.ISO8859_1.NewDecoder().String(data) // every byte is valid
		return unescape(text)
	} else if normal == "idna" {
		return idna.ToUnicode(data)
	} else if normal != "utf8" && normal != "ascii" {
		codec, err := findCodec(name)
		if err != nil {
			return "", err
		}
		text, err := codec.NewDecoder().String(data)
		if again, _ := codec.NewEncoder().String(text); onError == "strict" && strings.ContainsRune(text, utf8.RuneError) && !strings.HasSuffix(again, data) {
			return "", fmt.Errorf("'%s' codec can't decode the bytes", name)
		}
		return text, err
	}
	var out strings.Builder
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		if normal == "ascii" && size > 1 {
			r, size = utf8.RuneError, 1
		}
		switch {
		case r != utf8.RuneError || size > 1 || onError == "surrogateescape":
			out.WriteString(data[:size])
		case onError == "replace":
			out.WriteRune(r)
		case onError != "ignore":
			return "", errors.New("'" + name + "' codec can't decode byte 0x" + hex.EncodeToString([]byte{data[0]}))
		}
		data = data[size:]
	}
	return out.String(), nil
}
