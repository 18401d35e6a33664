package jinja

import (
	"slices"

	"hoist/runner/internal/base/value"
)

// Renderer renders the unrendered parts of deferred data.
type Renderer interface {
	// Render returns the value of a *value.Template or a *value.Vault. A failure is an *Undefined.
	Render(v any) any
	// Taint notes that a value.Unsafe was read. Doubt notes the doubt, which may be nil, about something that was.
	Taint()
	Doubt(*value.Doubt)
	// Enter returns the Renderer for a namespace's variables.
	Enter(namespace value.Namespace) Renderer
}

// pending is a *value.Template, *value.Vault or value.Unsafe that nothing has read yet.
// It exists only inside containers: every read of an element forces it.
type pending struct {
	raw      any
	renderer Renderer
	parent   *shared
	result   any
	done     bool
}

// shared is a *value.List, *value.Map or value.View that a template must not change.
// Reading an element costs O(1). Changing it first makes a shallow private copy, and so do its ancestors;
// hence, while private is nil, nothing below has changed.
type shared struct {
	raw      any
	renderer Renderer
	parent   *shared
	private  any
	// Elements that were handed out are kept, so that a change to one is seen through the others.
	exposed *exposedItems
	// readOnly says that the template changes nothing, so that private may be raw itself.
	readOnly bool
}

type exposedItems struct {
	firstKey, first any
	others          map[any]any
}

// Defer returns shared or unrendered data as a value for a template, which cannot change the original through it.
func Defer(v any, renderer Renderer) any { return force(postponeRead(v, renderer, nil)) }

// postponeRead wraps v without rendering it. With no renderer, v is a function's result,
// and the deferred values inside it keep their identity.
func postponeRead(v any, renderer Renderer, parent *shared) any {
	switch d := v.(type) {
	case nil, string, int, bool, float64:
	case *value.List, *value.Map:
		return &shared{raw: v, renderer: renderer, parent: parent, readOnly: parent != nil && parent.readOnly}
	case *value.Template, *value.Vault, value.Unsafe:
		return &pending{raw: v, renderer: renderer, parent: parent}
	case value.Tuple:
		items := make(value.Tuple, len(d))
		for i, item := range d {
			items[i] = postponeRead(item, renderer, parent)
		}
		return items
	case *shared:
		if renderer != nil {
			return &shared{raw: d.content(), renderer: either(d.renderer, renderer), parent: parent}
		}
	case *pending:
		if renderer != nil && d.done {
			return postponeRead(d.result, renderer, parent)
		} else if renderer != nil {
			return &pending{raw: d.raw, renderer: either(d.renderer, renderer), parent: parent}
		}
	case *record:
		if renderer != nil {
			return &record{d.names, postponeRead(d.items, renderer, parent).(value.Tuple)}
		}
	case *method:
		return d.onCopy()
	case Finished:
		return postponeRead(d.Value, renderer, parent)
	case value.View:
		return &shared{raw: v, renderer: rendererFor(d, renderer), parent: parent}
	}
	return v
}

func either(own, fallback Renderer) Renderer {
	if own != nil {
		return own
	}
	return fallback
}

func rendererFor(view value.View, outer Renderer) Renderer {
	if namespace, ok := view.(value.Namespace); ok && outer != nil {
		return outer.Enter(namespace)
	}
	return outer
}

// render returns what an unrendered value stands for, which may be unrendered in turn.
func render(v any, renderer Renderer) any {
	if unsafe, ok := v.(value.Unsafe); ok {
		if renderer != nil {
			renderer.Taint()
			renderer.Doubt(unsafe.Doubt)
		}
		return unsafe.Value
	}
	if renderer == nil {
		return value.Str(v)
	}
	return renderer.Render(v)
}

// force renders an element that was just read from a container.
func force(v any) any {
	p, ok := v.(*pending)
	if !ok {
		return v
	}
	if !p.done {
		p.result = force(postponeRead(render(p.raw, p.renderer), p.renderer, p.parent))
		p.done = true
	}
	return p.result
}

// TypeName names the container's Python type.
func (s *shared) TypeName() string { return value.TypeName(s.raw) }

// content is the container to read from. Its elements are raw unless it is private.
func (s *shared) content() any {
	if s.private != nil {
		return s.private
	}
	return s.raw
}

// noteDoubt tells the renderer of the doubt about a key that is being read.
func (s *shared) noteDoubt(key string) {
	m, _ := s.raw.(*value.Map)
	if doubt := m.DoubtOf(key); doubt != nil && s.renderer != nil {
		s.renderer.Doubt(doubt)
	}
}

// passOnDoubts moves the doubts about a map's keys to the elements of its private copy, so that they go wherever those do.
func (s *shared) passOnDoubts(raw, private *value.Map) {
	if raw.WorstDoubt() == nil {
		return
	}
	for name, item := range raw.Fields() {
		if doubt := raw.DoubtOf(name); doubt != nil {
			private.Set(name, postponeRead(value.Doubted(item, doubt), s.renderer, s))
		}
	}
}

// element returns the raw element under key as a value of the template, not yet forced.
func (s *shared) element(key, raw any) any {
	if s.private != nil || isScalar(raw) {
		return raw
	}
	if known, ok := s.exposedItem(key); ok {
		return known
	}
	wrapped := postponeRead(raw, s.renderer, s)
	switch {
	case !isScalar(key):
	case s.exposed == nil:
		s.exposed = &exposedItems{firstKey: key, first: wrapped}
	case s.exposed.others == nil:
		s.exposed.others = map[any]any{key: wrapped}
	default:
		s.exposed.others[key] = wrapped
	}
	return wrapped
}

func (s *shared) exposedItem(key any) (any, bool) {
	if s.exposed == nil || !isScalar(key) {
		return nil, false
	}
	if s.exposed.firstKey == key {
		return s.exposed.first, true
	}
	known, ok := s.exposed.others[key]
	return known, ok
}

func isScalar(v any) bool {
	switch v.(type) {
	case string, int, bool, nil, float64:
		return true
	}
	return false
}

// open makes the private copy.
func (s *shared) open() any {
	if s.private != nil {
		return s.private
	}
	if s.opensAsItIs() {
		s.private = s.raw
		return s.private
	}
	switch raw := s.raw.(type) {
	case *value.List:
		items, adopter := slices.Clone(raw.Items), adopter{parent: s, left: len(raw.Items)}
		for i, item := range items {
			if !isScalar(item) {
				items[i] = adopter.adoptAt(i, item)
			}
		}
		s.private = value.NewList(items...)
	case *value.Map:
		m, adopter := raw.CloneEntries(), adopter{parent: s, left: raw.Len()}
		for i := range m.Len() {
			if key, item := m.Entry(i); !isScalar(item) {
				m.SetEntry(i, adopter.adopt(key, item))
			}
		}
		s.passOnDoubts(raw, m)
		s.private = m
	case value.View:
		m, adopter := value.NewMap(), adopter{parent: s}
		for _, name := range raw.Names() {
			if item, ok := raw.Lookup(name); ok {
				m.Set(name, adopter.adopt(name, item))
			}
		}
		s.private = m
	}
	return s.private
}

// adopter wraps the elements of a container that is being opened. A long list is opened for every item that is added to it,
// so the wrappers are allocated together.
type adopter struct {
	parent *shared
	spare  []shared
	// made counts the wrappers so far, and left is the most that are still needed.
	made, left int
}

func (a *adopter) adoptAt(index int, raw any) any {
	if a.parent.exposed == nil {
		return a.wrap(raw)
	}
	return a.adopt(index, raw)
}

func (a *adopter) adopt(key, raw any) any {
	if known, ok := a.parent.exposedItem(key); ok {
		return known
	}
	return a.wrap(raw)
}

func (a *adopter) wrap(raw any) any {
	switch raw.(type) {
	case *value.List, *value.Map:
		if a.parent.readOnly && isSmallAndPlain(raw) {
			return raw
		}
	default:
		return postponeRead(raw, a.parent.renderer, a.parent)
	}
	if len(a.spare) == 0 {
		a.spare = make([]shared, max(1, min(a.made, a.left)))
	}
	wrapper := &a.spare[0]
	a.spare = a.spare[1:]
	a.made++
	a.left--
	wrapper.raw, wrapper.renderer, wrapper.parent, wrapper.readOnly = raw, a.parent.renderer, a.parent, a.parent.readOnly
	return wrapper
}

// forChange returns the list or map that a method may change in place.
func forChange(v any) any {
	s, ok := v.(*shared)
	if !ok {
		return v
	}
	for ancestor := s.parent; ancestor != nil; ancestor = ancestor.parent {
		ancestor.open()
	}
	return s.open()
}

// dataObject is an object of the language that is ordinary data to whoever does not know it.
type dataObject interface{ data() any }

// Open resolves one level of v. A container becomes a *value.List, value.Tuple or *value.Map, to be read only.
// Its elements are opaque: pass them to this package's functions, or put them in a result as they are.
// A failure is an *Undefined.
func Open(v any) any {
	switch v := force(v).(type) {
	case *shared:
		return v.open()
	case dataObject:
		return v.data()
	default:
		return v
	}
}

// peek returns what v holds without copying, for a look at its type, keys or length. Its elements may be raw.
func peek(v any) any {
	switch v := v.(type) {
	case *shared:
		return v.content()
	case Range:
		return v
	case dataObject:
		return v.data()
	}
	return v
}
