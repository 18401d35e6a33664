package helper

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// tagKey marks a JSON object as a value that JSON lacks. values.py is the other side.
const tagKey = "\x00"

const (
	naiveLayout = "2006-01-02T15:04:05.999999"
	awareLayout = naiveLayout + "-07:00"
)

// Trusted wraps a value whose plain text is the project's own, which a plugin may then evaluate as an expression.
// Text with Jinja markers is trusted only as a *value.Template.
type Trusted struct{ Value any }

// codec converts the values of one call.
type codec struct {
	// views are those that the plugin has been given, by handle.
	views []value.View
	// origin is the place of the templates that come back, and seal makes a value of a vault string.
	origin diag.Pos
	seal   func(ciphertext string) (any, error)
}

func tagged(kind string, content any) *value.Map { return value.NewMap(tagKey, kind, "v", content) }

// encode returns a value that holds only what JSON has.
func (c *codec) encode(v any) any {
	switch v := v.(type) {
	case nil, bool, int, *big.Int, string:
		return v
	case float64:
		if math.IsInf(v, 0) || math.IsNaN(v) {
			return tagged("float", strconv.FormatFloat(v, 'g', -1, 64))
		}
		return v
	case *value.List:
		return c.encodeItems(v.Items)
	case value.Tuple:
		return tagged("tuple", c.encodeItems(v))
	case *value.Map:
		return c.encodeMap(v)
	case Trusted:
		return tagged("trusted", c.encode(v.Value))
	case value.Unsafe:
		return tagged("unsafe", c.encode(v.Value))
	case *value.Template:
		return tagged("template", v.Text)
	case *value.Vault:
		if text, err := v.Open(); err == nil {
			return text
		}
		return tagged("vault", v.Ciphertext) // it fails if the plugin reads it
	case value.Bytes:
		return tagged("bytes", base64.StdEncoding.EncodeToString([]byte(v)))
	case value.Date:
		return tagged("date", v.Time.Format(time.DateOnly))
	case value.DateTime:
		return tagged("datetime", v.ISO("T"))
	case value.View:
		c.views = append(c.views, v)
		return tagged("view", len(c.views)-1)
	}
	return value.Str(v)
}

func (c *codec) encodeItems(items []any) *value.List {
	encoded := make([]any, len(items))
	for i, item := range items {
		encoded[i] = c.encode(item)
	}
	return value.NewList(encoded...)
}

func (c *codec) encodeMap(m *value.Map) *value.Map {
	encoded := value.NewMap()
	for key, item := range m.All() {
		if name, isText := key.(string); !isText || name == tagKey {
			pairs := value.NewList()
			for key, item := range m.All() {
				pairs.Items = append(pairs.Items, c.encodeItems([]any{key, item}))
			}
			return tagged("map", pairs)
		}
		encoded.SetKey(key, item)
	}
	for key, item := range encoded.All() {
		encoded.SetKey(key, c.encode(item))
	}
	return encoded
}

// decode changes parsed JSON in place.
func (c *codec) decode(v any) (_ any, err error) {
	switch v := v.(type) {
	case *value.List:
		for i := 0; i < len(v.Items) && err == nil; i++ {
			v.Items[i], err = c.decode(v.Items[i])
		}
	case *value.Map:
		for key, item := range v.All() {
			item, err = c.decode(item)
			if err != nil {
				return nil, err
			}
			v.SetKey(key, item)
		}
		if kind, isTagged := v.At(tagKey).(string); isTagged {
			return c.decodeTagged(kind, v.At("v"))
		}
	}
	return v, err
}

func (c *codec) decodeTagged(kind string, content any) (any, error) {
	text, _ := content.(string)
	items, _ := value.Items(content)
	switch kind {
	case "tuple":
		return value.Tuple(items), nil
	case "map":
		var pairs []any
		for _, pair := range items {
			pairs = append(pairs, value.Listify(pair)...)
		}
		return value.NewMap(pairs...), nil
	case "template":
		return value.Trust(text, c.origin), nil
	case "vault":
		if c.seal == nil {
			return nil, errors.New("a vault string cannot be used here")
		}
		return c.seal(text)
	case "float":
		return strconv.ParseFloat(text, 64)
	case "text", "bytes":
		data, err := base64.StdEncoding.DecodeString(text)
		if kind == "text" {
			return string(data), err
		}
		return value.Bytes(data), err
	case "date":
		day, err := time.Parse(time.DateOnly, text)
		return value.Date{Time: day}, err
	case "datetime":
		if moment, err := time.Parse(awareLayout, text); err == nil {
			return value.DateTime{Time: moment, Aware: true}, nil
		}
		moment, err := time.Parse(naiveLayout, text)
		return value.DateTime{Time: moment}, err
	}
	return nil, fmt.Errorf("%q is no kind of value", kind)
}
