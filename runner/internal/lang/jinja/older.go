package jinja

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// This file holds what only a run with Settings.Text allows. Any other run fails there, and tells its Host that it diverged.

// modeFor settles whether a function that once took undefined arguments does so in this call.
func (f *Func) modeFor(c *Call) Mode {
	if f.Mode&tookUndefined == 0 {
		return f.Mode
	} else if c.text {
		return f.Mode | AcceptsUndefined
	}
	missing := slices.ContainsFunc(c.Args, IsMissing) || slices.ContainsFunc(c.Rest, IsMissing)
	for _, v := range c.Keywords.All() {
		missing = missing || IsMissing(v)
	}
	if missing {
		c.Host.Diverge()
	}
	return f.Mode
}

// omitText is what Omit once was: text that stays Omit through any filter that leaves it as it is.
const omitText = "__omit_place_holder__0f7c6d1b9e2a48c3b5d7a1e4f6c8b0d2e3a59718"

// applyToOmit calls a filter or a test whose input is Omit.
func (r *run) applyToOmit(f *Func, args []any, keywords *value.Map) (any, error) {
	if !r.Text || slices.Contains(args[1:], Omit) {
		result, err := r.invoke(f, args, keywords)
		if err != nil {
			r.Host.Diverge()
		}
		return result, err
	}
	result, err := r.invoke(f, append([]any{omitText}, args[1:]...), keywords)
	if text, _ := result.(string); text == omitText {
		return Omit, err
	}
	return result, err
}

// specialAttribute finds one of Python's __names__. Otherwise it returns missing.
func (r *run) specialAttribute(owner any, name string, missing any) any {
	if !strings.HasPrefix(name, "__") || is[*Undefined](owner) {
		return missing
	}
	found, ok := specialMethods.bind(owner, name)
	if name == "__class__" {
		found, ok = class(value.TypeName(peek(owner))), true
	}
	if ok && r.Text {
		return found
	} else if ok {
		r.Host.Diverge()
	}
	return missing
}

// class is a type, of which only the name can be read.
type class string

func (c class) attribute(name string) (any, bool) { return string(c), name == "__name__" }
func (c class) Str() string                       { return "<class '" + string(c) + "'>" }
func (c class) Repr() string                      { return c.Str() }
func (class) TypeName() string                    { return "type" }

var specialMethods = table{}

func init() {
	specialMethods.add("__len__", "self", inPlace, func(c *Call) (any, error) { return Len(c.Input()) })
	specialMethods.add("__contains__", "self, key", inPlace, func(c *Call) (any, error) { return Contains(c.Input(), c.Arg("key")) })
	specialMethods.add("__getitem__", "self, key", inPlace, func(c *Call) (any, error) { return GetItem(c.Input(), c.Arg("key")), nil })
	specialMethods.add("__add__", "self, other", inPlace, func(c *Call) (any, error) { return Arithmetic("+", c.Input(), c.Arg("other")) })
	specialMethods.add("__setitem__", "self, key, value", inPlace, setItem)
	specialMethods.add("__delitem__", "self, key", inPlace, func(c *Call) (any, error) {
		pop := listMethods["pop"]
		if !is[*value.List](peek(c.Input())) {
			c.Map("self")
			pop = dictMethods["pop"]
		}
		_, err := c.Apply(pop, c.Args, nil)
		return nil, err
	})
}

func setItem(c *Call) (any, error) {
	switch container := forChange(c.Input()).(type) {
	case *value.Map:
		container.SetKey(must(asKey(c.Arg("key"))), c.Arg("value"))
	case *value.List:
		at, size := c.Int("key"), len(container.Items)
		c.expect(-size <= at && at < size, "key", "an index within the list")
		container.Items = slices.Clone(container.Items) // a loop may be reading them
		container.Items[(at+size)%size] = c.Arg("value")
	default:
		c.expect(false, "self", "a list or a dict")
	}
	return nil, nil
}

// firstFailure returns the first postponed failure, which a function that takes undefined arguments must not hide.
func firstFailure(args []any) *Undefined {
	for _, v := range args {
		if u, ok := v.(*Undefined); ok && u.Cause != nil {
			return u
		}
	}
	return nil
}
