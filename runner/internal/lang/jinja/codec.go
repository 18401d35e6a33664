package jinja

import (
	"encoding/hex"
	"strings"

	"golang.org/x/net/idna"

	"hoist/runner/internal/base/py/codec"
	"hoist/runner/internal/base/value"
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

// Encode is Python's str.encode, which also has two codecs that are no character sets.
func Encode(text, name, onError string) (string, error) {
	switch codec.Squeeze(name) {
	case "idna":
		if isASCII(text) {
			return text, nil
		}
		return idna.New(idna.MapForLookup(), idna.Transitional(true), idna.StrictDomainName(false)).ToASCII(text)
	case "unicodeescape":
		quoted := show('a', `"`+text)
		return strings.ReplaceAll(quoted[2:len(quoted)-1], `\'`, "'"), nil
	}
	return codec.Encode(text, name, codec.OnError(onError))
}

// Decode is Python's bytes.decode.
func Decode(data, name, onError string) (string, error) {
	switch codec.Squeeze(name) {
	case "idna":
		return idna.ToUnicode(data)
	case "unicodeescape":
		text, _ := codec.Decode(data, "latin-1", codec.Strict) // every byte is valid
		return unescape(text)
	case "ascii", "usascii":
		if codec.OnError(onError) == codec.KeepBytes {
			return data, nil // ASCII is UTF-8, in which a stray byte can stay
		}
	}
	return codec.Decode(data, name, codec.OnError(onError))
}
