package yaml

import (
	"slices"

	"gopkg.in/yaml.v3"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// maxAliased bounds what aliases may add to a document, in values. A long string counts as several.
const (
	maxAliased    = 2_000_000
	bytesPerValue = 64
)

// A builder turns one document's nodes into values. Aliases share the value of their anchor.
type builder struct {
	*source
	anchors map[anchorKey]*anchored
	unsafe  bool
	// size counts the values so far, as if aliases were copies, and aliased the part that is.
	size, aliased  int
	depth, deepest int
}

type anchorKey struct {
	node   *yaml.Node
	unsafe bool
}

type anchored struct {
	value        any
	size, height int
	complete     bool
}

func (s *source) build(document *yaml.Node) (any, error) {
	if len(document.Content) == 0 {
		return nil, nil
	}
	return (&builder{source: s, anchors: map[anchorKey]*anchored{}}).node(document.Content[0])
}

func (s *source) tooDeep(pos diag.Pos) error {
	return s.errorf(pos, "values are nested more than %d levels deep", value.MaxDepth)
}

func (b *builder) node(node *yaml.Node) (any, error) {
	switch {
	case node.Kind == yaml.AliasNode:
		return b.alias(node)
	case node.Anchor == "":
		return b.tagged(node)
	}
	anchor := &anchored{}
	b.anchors[anchorKey{node, b.unsafe}] = anchor
	size, deepest := b.size, b.deepest
	b.deepest = b.depth
	v, err := b.tagged(node)
	*anchor = anchored{value: v, size: b.size - size, height: b.deepest - b.depth, complete: true}
	b.deepest = max(b.deepest, deepest)
	return v, err
}

func (b *builder) alias(node *yaml.Node) (any, error) {
	anchor, built := b.anchors[anchorKey{node.Alias, b.unsafe}]
	switch {
	case !built:
		return b.node(node.Alias)
	case !anchor.complete:
		return nil, b.errorf(b.pos(node), "the anchor %s contains itself", b.quote(node.Value))
	}
	b.size += anchor.size
	b.aliased += anchor.size
	if b.aliased > maxAliased {
		return nil, b.errorf(b.pos(node), "aliases expand to more than %d values", maxAliased)
	}
	b.deepest = max(b.deepest, b.depth+anchor.height)
	if b.deepest > value.MaxDepth {
		return nil, b.tooDeep(b.pos(node))
	}
	return anchor.value, nil
}

func (b *builder) tagged(node *yaml.Node) (any, error) {
	b.size += 1 + len(node.Value)/bytesPerValue
	b.depth++
	defer func(unsafe bool) { b.depth, b.unsafe = b.depth-1, unsafe }(b.unsafe)
	b.deepest = max(b.deepest, b.depth)
	if b.depth > value.MaxDepth {
		return nil, b.tooDeep(b.pos(node))
	}
	tag := explicitTag(node)
	if tag == "!unsafe" {
		tag, b.unsafe = "", true
	}
	switch {
	case node.Kind == yaml.ScalarNode:
		return b.scalar(node, tag)
	case node.Kind == yaml.SequenceNode && (tag == "" || tag == "!!seq"):
		return b.sequence(node)
	case node.Kind == yaml.SequenceNode && (tag == "!!omap" || tag == "!!pairs"):
		return b.pairs(node)
	case node.Kind == yaml.MappingNode && (tag == "" || tag == "!!map" || tag == "!!python/dict"):
		return b.mapping(node)
	case node.Kind == yaml.MappingNode && tag == "!!set":
		return b.set(node)
	}
	return nil, b.badTag(node, tag)
}

func explicitTag(node *yaml.Node) string {
	if node.Style&yaml.TaggedStyle == 0 {
		return ""
	}
	return node.Tag
}

func (b *builder) badTag(node *yaml.Node, tag string) error {
	if tag == "!vault" && node.Kind != yaml.ScalarNode {
		return b.errorf(b.pos(node), "the '!vault' tag requires a string value")
	}
	return b.errorf(b.pos(node), "the tag %s is unknown, or does not fit this value", b.quote(tag)).
		WithHint("Quote a value that starts with '!' if it is text.")
}

func (b *builder) scalar(node *yaml.Node, tag string) (any, error) {
	pos := b.pos(node)
	if tag == "" && node.Style&^yaml.TaggedStyle == 0 {
		tag = implicitTag(node.Value)
	}
	switch tag {
	case "", tagString, "!!python/unicode":
		return b.str(node.Value, pos, b.unsafe), nil
	case "!vault", "!vault-encrypted":
		if b.loader != nil {
			return b.vault(node.Value, pos), nil
		}
	}
	read := scalarReader(tag)
	if read == nil {
		return nil, b.badTag(node, tag)
	}
	v, ok := read(node.Value)
	if !ok {
		return nil, b.errorf(pos, "%s is not a valid %s", b.quote(node.Value), tag[2:]).WithHint("Quote it if it is text.")
	}
	return v, nil
}

func (b *builder) sequence(node *yaml.Node) (*value.List, error) {
	list := &value.List{Items: make([]any, len(node.Content)), Positions: make([]diag.Pos, len(node.Content))}
	for i, child := range node.Content {
		item, err := b.node(child)
		if err != nil {
			return nil, err
		}
		list.Items[i], list.Positions[i] = item, b.pos(child)
	}
	return list, nil
}

func (b *builder) pairs(node *yaml.Node) (any, error) {
	list, err := b.sequence(node)
	if err != nil {
		return nil, err
	}
	for i, item := range list.Items {
		pair, _ := item.(*value.Map)
		if pair.Len() != 1 {
			return nil, b.errorf(list.PosOf(i), "each item of %s must be a mapping with one key", node.Tag)
		}
		key, v := pair.Entry(0)
		list.Items[i] = value.Tuple{key, v}
	}
	return list, nil
}

func (b *builder) set(node *yaml.Node) (any, error) {
	members, err := b.mapping(node)
	return value.NewList(members.RawKeys()...), err
}

func (b *builder) mapping(node *yaml.Node) (*value.Map, error) {
	own := &value.Map{Pos: b.pos(node)}
	var inherited []*value.Map
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Kind == yaml.ScalarNode && pair[0].Tag == "!!merge" {
			parents, err := b.parents(pair[1])
			if err != nil {
				return nil, err
			}
			inherited = append(inherited, parents...)
		} else if err := b.entry(own, pair[0], pair[1]); err != nil {
			return nil, err
		}
	}
	if inherited == nil {
		return own, nil
	}
	merged := &value.Map{Pos: own.Pos}
	for _, layer := range append(inherited, own) {
		merged.Update(layer)
	}
	return merged, nil
}

// parents returns the mappings that a '<<' key merges, weakest first.
func (b *builder) parents(node *yaml.Node) ([]*value.Map, error) {
	v, err := b.node(node)
	if err != nil {
		return nil, err
	}
	items, isList := value.Items(v)
	if !isList {
		items = []any{v}
	}
	var parents []*value.Map
	for _, item := range slices.Backward(items) {
		parent, ok := item.(*value.Map)
		if !ok {
			return nil, b.errorf(b.pos(node), "'<<' merges a mapping or a list of mappings, not a %s", value.TypeName(item))
		}
		parents = append(parents, parent)
	}
	return parents, nil
}

func (b *builder) entry(m *value.Map, keyNode, valueNode *yaml.Node) error {
	key, err := b.key(keyNode)
	if err != nil {
		return err
	}
	pos := b.pos(keyNode)
	if _, duplicate := m.GetKey(key); duplicate && b.loader != nil {
		switch b.loader.DuplicateKeys {
		case "error":
			return b.errorf(pos, "Found duplicate mapping key %s.", b.quote(key))
		case "", "warn":
			b.warn(pos, "Found duplicate mapping key "+b.quote(key)+". Using last defined value only.")
		}
	}
	v, err := b.node(valueNode)
	m.SetKey(key, v)
	m.SetPos(value.Str(key), pos)
	return err
}

// key builds a key as plain data: it is neither a template nor a secret.
func (b *builder) key(node *yaml.Node) (any, error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.ScalarNode {
		err := b.errorf(b.pos(node), "a key cannot be a list or a mapping")
		if node.Kind == yaml.MappingNode {
			err.Hint = hintBraces
		}
		return nil, err
	}
	tag := explicitTag(node)
	if tag == "!unsafe" || tag == "" && (node.Style != 0 || implicitTag(node.Value) == tagString) {
		return node.Value, nil
	}
	key, err := b.scalar(node, tag)
	if _, isVault := key.(*value.Vault); isVault {
		return nil, b.errorf(b.pos(node), "a key cannot be encrypted")
	}
	if text, ok := value.Text(key); ok {
		return text, err
	}
	return key, err
}
