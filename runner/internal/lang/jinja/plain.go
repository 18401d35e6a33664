package jinja

import (
	"fmt"
	"math/big"
	"slices"

	"hoist/runner/internal/base/value"
)

// Plain renders all of v, and returns plain data that may share parts with v. Tuples, Omit and objects such as
// TimeDelta stay as they are. If any part is undefined, that *Undefined is the error.
func Plain(v any) (any, error) {
	if isScalar(v) {
		return v, nil
	}
	var w walker
	v, _, err := w.walk(v, nil, 0)
	return v, err
}

// Finisher turns a template's result into data for storage: as Plain does, but tuples become lists,
// Omit is dropped from containers, and objects become text or are refused.
type Finisher struct {
	// Renderer renders whatever is unrendered and not yet deferred.
	Renderer Renderer
	// Converted, if set, is told the type of each object that became a list or text.
	Converted func(typeName string)
}

// Finished is data that a Finisher's Renderer has already finished, and that need not be walked again.
type Finished struct{ Value any }

// Finish returns v as data. Omit as the whole value is returned as it is.
func (f Finisher) Finish(v any) (any, error) {
	if isScalar(v) {
		return v, nil
	}
	w := walker{Finisher: f, tidy: true, store: true}
	v, _, err := w.walk(v, f.Renderer, 0)
	return v, err
}

// walker copies only the containers in which something changes.
type walker struct {
	tidy   bool // tuples become lists, and Omit is dropped
	store  bool // only data may remain
	ranges bool // ranges stay, to be printed as Python does
	Finisher
	visits int
}

func (w *walker) walk(v any, renderer Renderer, depth int) (result any, changed bool, err error) {
	if depth > value.MaxDepth {
		return nil, false, limitf("recursive loop detected: a value holds itself, or is nested more than %d levels deep", value.MaxDepth)
	}
	switch d := v.(type) {
	case nil, string, int, bool, float64, *big.Int, value.Bytes, value.Date, value.DateTime, omitted:
		return v, false, nil
	case *value.List:
		items, changed, err := w.sequence(d.Items, renderer, depth)
		if !changed {
			return v, false, err
		}
		return value.NewList(items...), true, nil
	case value.Tuple:
		items, changed, err := w.sequence(d, renderer, depth)
		if w.tidy {
			return value.NewList(items...), true, err
		}
		return value.Tuple(items), changed, err
	case *value.Map:
		return w.mapping(d, renderer, depth)
	case *Undefined:
		v, err = need(d)
		return v, true, err
	case Finished:
		return d.Value, true, nil
	case *value.Template, *value.Vault, value.Unsafe:
		v = render(v, renderer)
	case *pending:
		v, renderer = force(d), either(d.renderer, renderer)
	case *shared:
		if _, isView := d.raw.(value.View); isView {
			d.open()
		}
		v, renderer = d.content(), either(d.renderer, renderer)
	case value.View:
		v = postponeRead(v, renderer, nil)
	case Range:
		if w.ranges {
			return v, false, nil
		}
		w.converted(v)
		v = d.data()
	case *record:
		v = d.items
		if w.tidy && !w.store { // Ansible prints a named tuple, and all within it, as it is
			w.tidy = false
			defer func() { w.tidy = true }()
		}
	case dataObject:
		v = d.data()
	default:
		return w.object(v)
	}
	v, _, err = w.walk(v, renderer, depth)
	return v, true, err
}

func (w *walker) object(v any) (any, bool, error) {
	if !w.store {
		return v, false, nil
	}
	if printer, ok := v.(value.Printer); ok {
		w.converted(v)
		return printer.Str(), true, nil
	}
	return nil, false, fmt.Errorf("type '%s' is unsupported for variable storage", value.TypeName(v))
}

func (w *walker) converted(v any) {
	if w.Converted != nil {
		w.Converted(value.TypeName(v))
	}
}

func (w *walker) visit(count int) error {
	w.visits += count
	if w.visits > maxVisits {
		return limitf("the value is too large: it has more than %d parts", maxVisits)
	}
	return nil
}

func (w *walker) sequence(items []any, renderer Renderer, depth int) (result []any, changed bool, err error) {
	if err := w.visit(len(items)); err != nil {
		return nil, false, err
	}
	result = items
	for i, item := range items {
		if isScalar(item) && !changed {
			continue
		}
		item, itemChanged, err := w.walk(item, renderer, depth+1)
		if err != nil {
			return nil, false, err
		}
		drop := w.tidy && item == Omit
		if !changed && (itemChanged || drop) {
			result, changed = slices.Grow(slices.Clone(items[:i]), len(items)-i), true
		}
		if changed && !drop {
			result = append(result, item)
		}
	}
	return result, changed, nil
}

func (w *walker) mapping(m *value.Map, renderer Renderer, depth int) (any, bool, error) {
	if err := w.visit(m.Len()); err != nil {
		return nil, false, err
	}
	// A map that is stored keeps the doubts about its keys. Any other use may read them all.
	if doubt := m.WorstDoubt(); doubt != nil && !w.store && renderer != nil {
		renderer.Doubt(doubt)
	}
	result, dropped := m, 0
	for i := range m.Len() {
		key, item := m.Entry(i)
		if isScalar(item) {
			continue
		}
		item, changed, err := w.walk(item, renderer, depth+1)
		if err != nil {
			return nil, false, err
		}
		drop := w.tidy && item == Omit
		if (changed || drop) && result == m {
			result = m.Clone()
		}
		if drop {
			result.Delete(key)
			dropped++
		} else if changed {
			result.SetEntry(i-dropped, item)
		}
	}
	return result, result != m, nil
}

// Str is Python's str() of any value of a template.
func Str(v any) (string, error) {
	if text, ok := v.(string); ok {
		return text, nil
	}
	w := walker{ranges: true}
	v, _, err := w.walk(v, nil, 0)
	return value.Str(v), err
}

// Truth is Python's bool() of any value of a template.
func Truth(v any) (bool, error) {
	if b, ok := v.(bool); ok {
		return b, nil
	}
	v, err := need(force(v))
	switch d := peek(v).(type) {
	case value.View:
		return len(d.Names()) > 0, err
	default:
		return value.Truthy(d), err
	}
}
