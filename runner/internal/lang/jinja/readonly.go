package jinja

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// Elements of shared data are wrapped so that they are rendered when read, copied when changed, and told apart from their equals.
// An expression that does neither of the last two needs no wrapper around an element that has nothing to render.
// That keeps `list + [item]` cheap.

// changingMethods are those that end in forChange.
var changingMethods = []string{
	"append", "extend", "clear", "insert", "remove", "reverse", "sort", "pop", "update", "setdefault", "popitem", "__setitem__", "__delitem__",
}

// seesIdentity tells the functions that can tell one container from an equal one.
func seesIdentity(name string) bool {
	return strings.HasSuffix(name, "sameas") || strings.HasSuffix(name, "to_yaml") || strings.HasSuffix(name, "to_nice_yaml")
}

// needsWrappers reports whether an expression may change an element, or see its identity. It goes by the tokens, and errs towards true.
func needsWrappers(tokens []token) bool {
	for i := 1; i < len(tokens); i++ {
		before, t := &tokens[i-1], &tokens[i]
		name, _ := t.literal.(string)
		if before.is(".") {
			name = t.text
		}
		if slices.Contains(changingMethods, name) || seesIdentity(name) || seesIdentity(t.text) || t.is("(") && hidesItsWork(before, tokens[i+1:]) {
			return true
		}
	}
	return false
}

// hidesItsWork tells the calls of a function that the text does not name, and those whose result would hand bare elements to another template.
func hidesItsWork(callee *token, arguments []token) bool {
	if callee.is("map") && len(arguments) > 1 {
		return arguments[0].literal == nil && !arguments[1].is("=")
	}
	return callee.is(")") || callee.is("]") || callee.is("namespace") || callee.is("cycler")
}

// onCopy keeps a changing method from a container without a wrapper, which may be the run's own data. The tokens do not show
// a method whose name is computed.
func (m *method) onCopy() *method {
	if !slices.Contains(changingMethods, m.function.Name) {
		return m
	}
	switch receiver := m.receiver.(type) {
	case *value.List:
		return &method{value.NewList(slices.Clone(receiver.Items)...), m.function}
	case *value.Map:
		return &method{receiver.Clone(), m.function}
	case *shared:
		if receiver.readOnly {
			return &method{postponeRead(receiver.raw, receiver.renderer, nil), m.function}
		}
	}
	return m
}

// plainLook is how many values of an element are looked at. A larger one is wrapped, which costs the same at any size.
const plainLook = 24

// isSmallAndPlain reports whether v is data with nothing to render or to doubt.
func isSmallAndPlain(v any) bool { return lookLeft(v, plainLook) >= 0 }

// lookLeft returns how much of the budget v leaves. That is negative if v is too large, or is not plain.
func lookLeft(v any, budget int) int {
	switch v := v.(type) {
	case *value.List:
		budget -= len(v.Items)
		for i := 0; i < len(v.Items) && budget >= 0; i++ {
			if item := v.Items[i]; !isScalar(item) {
				budget = lookLeft(item, budget)
			}
		}
		return budget
	case *value.Map:
		if v.WorstDoubt() != nil {
			return -1
		}
		budget -= v.Len()
		for i := 0; i < v.Len() && budget >= 0; i++ {
			if _, item := v.Entry(i); !isScalar(item) {
				budget = lookLeft(item, budget)
			}
		}
		return budget
	}
	return -1
}

// opensAsItIs reports whether a container can stand for its own private copy.
func (s *shared) opensAsItIs() bool {
	if !s.readOnly || s.exposed != nil {
		return false
	}
	needsWrapper := func(item any) bool { return !isScalar(item) && !isSmallAndPlain(item) }
	switch raw := s.raw.(type) {
	case *value.List:
		return !slices.ContainsFunc(raw.Items, needsWrapper)
	case *value.Map:
		for i := range raw.Len() {
			if _, item := raw.Entry(i); needsWrapper(item) {
				return false
			}
		}
		return raw.WorstDoubt() == nil
	}
	return false
}
