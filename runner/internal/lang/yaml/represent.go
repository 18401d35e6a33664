package yaml

import (
	"encoding/base64"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/value"
)

// Layout says which lists and mappings are written in brackets.
type Layout int

const (
	// Block writes none in brackets but the empty ones, as to_nice_yaml does.
	Block Layout = iota
	// FlowLeaves writes those in brackets that hold only scalars, as to_yaml does.
	FlowLeaves
	// Flow writes all in brackets.
	Flow
)

// DumpOptions are those of PyYAML's dump. The zero value writes block style with sorted keys and raw Unicode.
type DumpOptions struct {
	Layout Layout
	// Indent is 2 to 9; any other means 2.
	Indent int
	// Width is where lines fold: 0 means 80, and a negative one never.
	Width int
	// KeepOrder turns off the sorting of keys.
	KeepOrder bool
	// Style forces one of ' " | > on scalars.
	Style byte
	// Multiline, if set, has text with line breaks written as a | block, as it returns that text.
	Multiline func(string) string
	// LineBreak defaults to "\n".
	LineBreak                  string
	ExplicitStart, ExplicitEnd bool
	Canonical                  bool
	// Version, such as "1.1", adds a %YAML directive.
	Version string
	// Anchors writes a *value.List or *value.Map that occurs twice only once, and refers to it after that.
	Anchors bool
}

// A representer turns values into nodes.
type representer struct {
	DumpOptions
	seen    map[any]*outNode
	anchors int
}

// An outNode is a value ready for the emitter. The children of a mapping alternate between key and value.
type outNode struct {
	tag      string
	text     string
	style    byte
	children []*outNode
	flow     bool
	// A node with an anchor is written in full the first time, and as an alias after that.
	anchor  string
	written bool
}

const (
	tagList = "!!seq"
	tagMap  = "!!map"
)

func (n *outNode) isScalar() bool { return n.tag != tagList && n.tag != tagMap }

func (o *representer) represent(v any, depth int) (*outNode, error) {
	_, isList := v.(*value.List)
	if _, isMap := v.(*value.Map); !o.Anchors || !isList && !isMap {
		return o.build(v, depth)
	}
	if node := o.seen[v]; node != nil {
		if node.anchor == "" {
			o.anchors++
			node.anchor = fmt.Sprintf("id%03d", o.anchors)
		}
		return node, nil
	}
	node, err := o.build(v, depth)
	o.seen[v] = node
	return node, err
}

func (o *representer) build(v any, depth int) (*outNode, error) {
	if items, ok := value.Items(v); ok {
		return o.collection(tagList, items, depth)
	}
	switch v := v.(type) {
	case value.Unsafe:
		return o.represent(v.Value, depth)
	case *value.Map:
		return o.collection(tagMap, o.entries(v), depth)
	case *value.Vault:
		return &outNode{tag: "!vault", text: v.Ciphertext, style: '|'}, nil
	case value.Bytes:
		return &outNode{tag: tagBinary, text: base64Lines([]byte(v)), style: '|'}, nil
	}
	tag, text := scalarText(v)
	if tag == "" {
		return nil, fmt.Errorf("a value of type %s cannot be written as YAML", value.TypeName(v))
	}
	style := o.Style
	if o.Multiline != nil && strings.Contains(text, "\n") {
		text, style = o.Multiline(text), '|'
	}
	if !utf8.ValidString(text) {
		return nil, errors.New("text that is not UTF-8 cannot be written as YAML")
	}
	return &outNode{tag: tag, text: text, style: style}, nil
}

func scalarText(v any) (tag, text string) {
	switch v := v.(type) {
	case nil:
		return tagNull, "null"
	case bool:
		return tagBool, fmt.Sprint(v)
	case int, *big.Int:
		return tagInt, value.Str(v)
	case float64:
		text = strings.NewReplacer("inf", ".inf", "nan", ".nan").Replace(value.FormatFloat(v))
		if !strings.Contains(text, ".") {
			text = strings.Replace(text, "e", ".0e", 1)
		}
		return tagFloat, text
	case value.Date, value.DateTime:
		return tagTime, value.Str(v)
	case string, *value.Template:
		return tagString, value.Str(v)
	}
	return "", ""
}

func base64Lines(data []byte) string {
	var out strings.Builder
	for line := range slices.Chunk(data, 57) {
		out.WriteString(base64.StdEncoding.EncodeToString(line) + "\n")
	}
	return out.String()
}

func (o *representer) collection(tag string, items []any, depth int) (*outNode, error) {
	if depth > value.MaxDepth {
		return nil, fmt.Errorf("values are nested more than %d levels deep", value.MaxDepth)
	}
	node := &outNode{tag: tag, flow: o.Layout != Block}
	for _, item := range items {
		child, err := o.represent(item, depth+1)
		if err != nil {
			return nil, err
		}
		if o.Layout == FlowLeaves && (!child.isScalar() || child.style != 0) {
			node.flow = false
		}
		node.children = append(node.children, child)
	}
	return node, nil
}

// entries lists keys and values in turn. Keys that Python cannot compare with each other keep their order.
func (o DumpOptions) entries(m *value.Map) []any {
	keys := m.RawKeys()
	if !o.KeepOrder && !slices.ContainsFunc(keys, func(key any) bool { return keyKind(key) != keyKind(keys[0]) }) {
		slices.SortStableFunc(keys, compareKeys)
	}
	var entries []any
	for _, key := range keys {
		v, _ := m.GetKey(key)
		entries = append(entries, key, v)
	}
	return entries
}

func keyKind(key any) string {
	if numericKey(key) != nil {
		return "number"
	}
	return value.TypeName(key)
}

func numericKey(key any) *big.Float {
	switch key := key.(type) {
	case bool:
		if key {
			return big.NewFloat(1)
		}
		return big.NewFloat(0)
	case int, *big.Int, float64:
		number, _ := new(big.Float).SetPrec(256).SetString(value.Str(key))
		return number
	}
	return nil
}

func compareKeys(a, b any) int {
	if x := numericKey(a); x != nil {
		return x.Cmp(numericKey(b))
	}
	return strings.Compare(value.Str(a), value.Str(b))
}
