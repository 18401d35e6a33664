package jinja

import (
	"math/big"
	"slices"

	"hoist/runner/internal/base/value"
)

// Observer is told what a run makes of its data. It cannot change a result.
type Observer interface {
	// Watches reports whether Made is wanted for a function or an operator. It is asked at every use, and must be cheap.
	Watches(name string) bool
	// Made is given the texts, numbers and dates that went into an operation, and those that came out.
	Made(name string, inputs, results []any)
	// WatchesJoins reports whether Joined is wanted.
	WatchesJoins() bool
	// Joined is given texts that were put side by side, unchanged.
	Joined(pieces []string)
}

// Recaller is a Renderer that can give a result again.
type Recaller interface {
	// Recall returns what a *value.Template or a *value.Vault stands for, or nil if that would take running a template.
	Recall(v any) any
}

func watches(observer Observer, name string) bool { return observer != nil && observer.Watches(name) }

func (r *run) watchesJoins() bool { return r.Observer != nil && r.Observer.WatchesJoins() }

// observe tells of one operation. A lazy one that makes a container of a container only moves elements, and may not have read them.
func observe(observer Observer, name string, lazy bool, result any, inputs ...any) {
	if lazy && !isLeaf(result) && (len(inputs) == 0 || !isLeaf(inputs[0])) {
		return
	}
	if made := Leaves(result); len(made) > 0 {
		observer.Made(name, LeavesAndKeys(value.Tuple(inputs)), made)
	}
}

func (r *run) observe(name string, result any, inputs ...any) {
	observe(r.Observer, name, true, result, inputs...)
}

// observePrinted tells of a container that became text, which puts its elements side by side.
func (r *run) observePrinted(text string, v any) {
	if r.watchesJoins() && !isLeaf(v) {
		r.observe("string", text, v)
	}
}

// observeArithmetic tells of an operator. Adding texts only joins them, unless one is markup and has the other escaped.
func (r *run) observeArithmetic(operator string, result, left, right any) {
	if operator != "+" || !is[string](result) {
		r.observe(operator, result, left, right)
	} else if r.watchesJoins() {
		r.Observer.Joined([]string{value.Str(left), value.Str(right)})
	}
}

func (c *Call) observe(result any) {
	inputs := append(append([]any{}, c.Args...), c.Rest...)
	if c.Keywords != nil {
		inputs = append(inputs, c.Keywords)
	}
	// A function such as zip has no first parameter: it takes apart whichever argument is a text.
	splitsText := c.function.parameters().positional == 0 && slices.ContainsFunc(c.Rest, isLeaf)
	observe(c.observer, c.function.Name, c.function.Mode&Lazy != 0 && !splitsText, result, inputs...)
}

func isLeaf(v any) bool {
	switch v.(type) {
	case string, markup, value.Bytes, int, float64, *big.Int, value.Date, value.DateTime:
		return true
	}
	return false
}

// Leaves returns the texts, numbers and dates in v that have been rendered so far. It renders nothing.
func Leaves(v any) []any {
	var l leaves
	l.gather(v, nil, 0)
	return l.found
}

// LeavesAndKeys is Leaves with the keys of mappings.
func LeavesAndKeys(v any) []any {
	l := leaves{withKeys: true}
	l.gather(v, nil, 0)
	return l.found
}

type leaves struct {
	withKeys bool
	found    []any
	visits   int
}

func (l *leaves) gather(v any, renderer Renderer, depth int) {
	l.visits++
	if depth > 2*value.MaxDepth || l.visits > maxVisits {
		return
	}
	switch d := v.(type) {
	case markup:
		l.found = append(l.found, string(d))
	case *value.List:
		l.gather(value.Tuple(d.Items), renderer, depth)
	case value.Tuple:
		for _, item := range d {
			l.gather(item, renderer, depth+1)
		}
	case *value.Map:
		for key, item := range d.All() {
			if l.withKeys {
				l.gather(key, nil, depth+1)
			}
			l.gather(item, renderer, depth+1)
		}
	case *shared:
		l.gather(d.content(), either(d.renderer, renderer), depth)
	case *pending:
		if d.done {
			l.gather(d.result, either(d.renderer, renderer), depth+1)
		} else {
			l.gather(d.raw, either(d.renderer, renderer), depth+1)
		}
	case *value.Template, *value.Vault:
		if recaller, ok := renderer.(Recaller); ok {
			l.gather(recaller.Recall(v), renderer, depth+1)
		}
	case value.Unsafe:
		l.gather(d.Value, renderer, depth)
	case Finished:
		l.gather(d.Value, renderer, depth)
	case *record:
		l.gather(d.items, renderer, depth)
	default:
		if isLeaf(v) {
			l.found = append(l.found, v)
		}
	}
}
