package jinja

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"hoist/runner/internal/base/value"
)

type (
	// reference is the part of a statement that names another template, or a list of candidates.
	reference struct {
		site                  site
		name                  expression
		optional, withContext bool
	}
	extendsStatement struct{ reference }
	includeStatement struct{ reference }
	// importStatement binds the module to alias, or each pair's first name to its second.
	importStatement struct {
		reference
		alias string
		names [][2]string
	}
	blockStatement struct {
		site                       site
		name                       string
		scoped, required, topLevel bool
		body                       body
	}
)

// render runs t, and then the templates that it extends.
func (in *instance) render(t *Template, out *output) error {
	if err := in.run.checkFunctions(t); err != nil {
		return err
	}
	if in.blocks == nil {
		in.addBlocks(t)
	}
	muted := out.muted
	err := t.body.exec(in.top, out)
	parent := in.parent
	in.parent, out.muted = nil, muted
	if err != nil || parent == nil {
		return err
	}
	return in.run.nested("template", parent.source.origin.File, func() error { return in.render(parent, out) })
}

func (in *instance) addBlocks(t *Template) {
	for name, block := range t.blocks {
		if in.blocks == nil {
			in.blocks = map[string][]*blockStatement{}
		}
		in.blocks[name] = append(in.blocks[name], block)
	}
}

// load returns the first candidate that exists, or nil if the statement allows none.
func (ref *reference) load(f *frame) (*Template, error) {
	f.run.site = ref.site
	v, err := ref.name.eval(f)
	if err != nil {
		return nil, err
	}
	candidates := []any{v}
	if IsList(v) {
		candidates, err = Iterate(v)
		if err != nil {
			return nil, err
		}
	}
	err = fmt.Errorf("the list of templates is empty: %w", fs.ErrNotExist)
	for _, candidate := range candidates {
		if IsMissing(candidate) && IsList(v) {
			continue
		}
		var t *Template
		t, err = f.run.loadOne(candidate)
		if !errors.Is(err, fs.ErrNotExist) {
			return t, err
		}
	}
	if ref.optional {
		return nil, nil
	}
	return nil, err
}

func (r *run) loadOne(candidate any) (*Template, error) {
	candidate, err := need(Open(candidate))
	name, ok := candidate.(string)
	switch {
	case err != nil:
		return nil, err
	case !ok:
		return nil, fmt.Errorf("a template's name must be a string, not %s", value.TypeName(candidate))
	case r.Load == nil:
		return nil, errors.New("no other template can be loaded here")
	}
	return r.Load(name)
}

// instantiate runs another template, and returns its top-level variables.
func (ref *reference) instantiate(f *frame, t *Template, out *output) (*frame, error) {
	in := &instance{run: f.run, globalsOnly: f.globalsOnly || !ref.withContext}
	in.top = &frame{instance: in}
	if ref.withContext {
		in.top.outer = f
	}
	return in.top, f.run.nested("template", t.source.origin.File, func() error { return in.render(t, out) })
}

func (s *extendsStatement) exec(f *frame, out *output) error {
	parent, err := s.load(f)
	if err != nil {
		return err
	} else if f.parent != nil {
		return errors.New("extended multiple times")
	}
	f.addBlocks(parent)
	f.parent, out.muted = parent, true
	return nil
}

func (s *includeStatement) exec(f *frame, out *output) error {
	t, err := s.load(f)
	if t == nil {
		return err
	}
	// Unlike text, an include still prints after `extends`.
	defer func(muted bool) { out.muted = muted }(out.muted)
	out.muted = false
	_, err = s.instantiate(f, t, out)
	return err
}

func (s *importStatement) exec(f *frame, _ *output) error {
	t, err := s.load(f)
	if err != nil {
		return err
	}
	var out output
	top, err := s.instantiate(f, t, &out)
	if err != nil {
		return err
	}
	imported := &module{top, out.value(f.run)}
	if s.alias != "" {
		f.set(s.alias, imported)
	}
	for _, pair := range s.names {
		v, ok := imported.attribute(pair[0])
		if !ok {
			v = &Undefined{
				Name: pair[0], siblings: top.names,
				message: fmt.Sprintf("the template '%s' does not export the requested name '%s'", t.source.origin.File, pair[0]),
			}
		}
		f.set(pair[1], v)
	}
	return nil
}

// module is an imported template.
type module struct {
	top    *frame
	output any
}

func (m *module) attribute(name string) (any, bool) {
	if i := find(m.top.bindings, name); i >= 0 && !strings.HasPrefix(name, "_") {
		return m.top.bindings[i].value, true
	}
	return nil, false
}

func (*module) TypeName() string { return "TemplateModule" }
func (*module) Repr() string     { return "<TemplateModule>" }
func (m *module) Str() string {
	if m.output == nil {
		return ""
	}
	text, _ := Str(m.output) // an undefined part would have failed the import
	return text
}

func (s *blockStatement) exec(f *frame, out *output) error {
	if f.parent != nil && s.topLevel {
		return nil
	}
	f.run.site = s.site
	block := blockReference{definitions: f.blocks[s.name], outer: f.top}
	if s.scoped {
		block.outer = f
	}
	if block.definitions[0].required {
		return fmt.Errorf("required block '%s' not found", s.name)
	}
	return block.render(out)
}

// blockReference is a block's first definition, followed by those that it overrides.
type blockReference struct {
	definitions []*blockStatement
	outer       *frame
}

func (b *blockReference) render(out *output) error {
	f := b.outer.inner()
	super, _ := b.attribute("super")
	f.set("super", super)
	return f.run.nested("block", b.definitions[0].name, func() error { return b.definitions[0].body.exec(f, out) })
}

func (b *blockReference) attribute(name string) (any, bool) {
	if len(b.definitions) == 1 {
		return Missing("there is no parent block called '" + b.definitions[0].name + "'"), name == "super"
	}
	return &blockReference{b.definitions[1:], b.outer}, name == "super"
}

func (b *blockReference) call(r *run, args []any, keywords *value.Map) (any, error) {
	if len(args)+keywords.Len() > 0 {
		return nil, errors.New("a block takes no arguments")
	}
	return r.captured(b.render)
}

func (*blockReference) TypeName() string { return "BlockReference" }

// blockTable is the variable `self`.
type blockTable struct{ instance *instance }

func (t blockTable) attribute(name string) (any, bool) {
	definitions, ok := t.instance.blocks[name]
	return &blockReference{definitions, t.instance.top}, ok
}

func (blockTable) TypeName() string { return "TemplateReference" }
