package yaml

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	defaultWidth = 80
	maxSimpleKey = 128
)

// Dump writes v as Ansible's to_yaml does, which is PyYAML over libyaml.
func Dump(v any, options DumpOptions) (string, error) {
	root, err := (&representer{DumpOptions: options, seen: map[any]*outNode{}}).represent(v, 0)
	if err != nil {
		return "", err
	}
	if options.Indent < 2 || options.Indent > 9 {
		options.Indent = 2
	}
	if options.Width < 0 {
		options.Width = math.MaxInt
	} else if options.Width <= 2*options.Indent {
		options.Width = defaultWidth
	}
	options.LineBreak = cmp.Or(options.LineBreak, "\n")
	e := &emitter{DumpOptions: options, spaced: true, leading: true}
	e.document(root)
	return e.out.String(), nil
}

type emitter struct {
	DumpOptions
	out    strings.Builder
	column int
	// spaced: the next token needs no space before it. leading: the line holds only indentation and dashes.
	spaced, leading bool
	// openEnded: the last scalar keeps trailing blank lines, so the document needs an end marker.
	openEnded bool
}

// A place describes what surrounds a node.
type place struct {
	// indent is that of the parent, and -1 at the root.
	indent                       int
	inFlow, inMapping, simpleKey bool
}

func (e *emitter) write(text string) {
	e.out.WriteString(text)
	e.column += utf8.RuneCountInString(text)
}

func (e *emitter) newline() {
	e.out.WriteString(e.LineBreak)
	e.column = 0
}

// attach writes text directly after what came before.
func (e *emitter) attach(text string) {
	e.write(text)
	e.spaced, e.leading = false, false
}

// token writes text after a space, if one is needed.
func (e *emitter) token(text string) {
	if !e.spaced {
		e.write(" ")
	}
	e.attach(text)
}

// bullet writes a mark after which a nested block may start on the same line.
func (e *emitter) bullet(mark string) {
	leading := e.leading
	e.token(mark)
	e.leading = leading
}

// moveTo goes to a column, on a new line unless this one is still empty up to there.
func (e *emitter) moveTo(indent int) {
	indent = max(indent, 0)
	if !e.leading || e.column > indent || e.column == indent && !e.spaced {
		e.newline()
	}
	e.write(strings.Repeat(" ", indent-e.column))
	e.spaced, e.leading = true, true
}

func (e *emitter) document(root *outNode) {
	if e.Version != "" {
		e.token("%YAML " + e.Version)
		e.moveTo(0)
	}
	if e.ExplicitStart || e.Canonical || e.Version != "" {
		e.token("---")
	}
	if e.Canonical {
		e.moveTo(0)
	}
	e.node(root, place{indent: -1})
	e.moveTo(0)
	if e.ExplicitEnd || e.openEnded {
		e.token("...")
		e.moveTo(0)
	}
}

func (e *emitter) node(n *outNode, at place) {
	e.openEnded = false
	if n.isScalar() {
		e.scalar(n, at)
		return
	}
	if n.written {
		e.token("*" + n.anchor)
		return
	} else if n.anchor != "" {
		e.token("&" + n.anchor)
		n.written = true
	}
	if e.Canonical {
		e.token(n.tag)
	}
	switch {
	case n.flow || at.inFlow || e.Canonical || len(n.children) == 0:
		e.bracketed(n, place{indent: max(at.indent, 0) + e.Indent, inFlow: true})
	case n.tag == tagMap:
		e.blockMapping(n, e.blockIndent(at))
	case at.inMapping && !e.leading:
		e.blockList(n, at.indent) // a list under a key is not indented
	default:
		e.blockList(n, e.blockIndent(at))
	}
}

func (e *emitter) blockIndent(at place) int {
	if at.indent < 0 {
		return 0
	}
	return at.indent + e.Indent
}

func (e *emitter) blockList(n *outNode, indent int) {
	for _, item := range n.children {
		e.moveTo(indent)
		e.bullet("-")
		e.node(item, place{indent: indent})
	}
}

func (e *emitter) blockMapping(n *outNode, indent int) {
	for pair := range slices.Chunk(n.children, 2) {
		e.moveTo(indent)
		at := place{indent: indent, inMapping: true}
		if !e.simpleKey(pair[0], at) {
			e.bullet("?")
			e.node(pair[0], at)
			e.moveTo(indent)
			e.bullet(":")
		}
		e.node(pair[1], at)
	}
}

// simpleKey writes a key and its colon, if the key is short and fits on one line.
func (e *emitter) simpleKey(key *outNode, at place) bool {
	if e.Canonical || len(key.children) > 0 || len(key.text) > maxSimpleKey || strings.ContainsFunc(key.text, isBreak) {
		return false
	}
	at.simpleKey = true
	e.node(key, at)
	e.attach(":")
	return true
}

func (e *emitter) bracketed(n *outNode, inside place) {
	brackets, step := "[]", 1
	if n.tag == tagMap {
		brackets, step = "{}", 2
	}
	wrap := func() {
		if e.Canonical || e.column > e.Width {
			e.moveTo(inside.indent)
		}
	}
	e.token(brackets[:1])
	e.spaced = true
	for i := 0; i < len(n.children); i += step {
		if i > 0 {
			e.attach(",")
		}
		wrap()
		if n.tag == tagMap && !e.simpleKey(n.children[i], inside) {
			e.token("?")
			e.node(n.children[i], inside)
			wrap()
			e.token(":")
		}
		e.node(n.children[i+step-1], inside)
	}
	if e.Canonical && len(n.children) > 0 {
		e.attach(",")
		e.moveTo(inside.indent - e.Indent)
	}
	e.attach(brackets[1:])
}
