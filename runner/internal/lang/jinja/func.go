package jinja

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Mode says how a function wants its arguments. With none, it gets plain data, and is not called if any part
// of an argument is undefined: that undefined value is the result.
type Mode int

const (
	// Lazy functions get their arguments unrendered, and read them with Open, Iterate, GetItem, Len and Plain.
	// It suits those that only pick or rearrange: they stay O(1) on big data, and work on hostvars
	// and on containers of which some other part is undefined.
	Lazy Mode = 1 << iota
	// AcceptsUndefined functions are called even if an argument is an *Undefined.
	AcceptsUndefined
	// ExpandsLiterals functions have templates inside their positional string literals rendered first.
	ExpandsLiterals
	// tookUndefined functions accept undefined arguments only where Settings.Text is set.
	tookUndefined
	// fresh functions never return shared data, so their results need no protection.
	fresh
)

// Func is a filter, a test, a global function or a method.
type Func struct {
	Name string
	// Signature lists the parameters as Python does: "value, width=4, *args, strict=False, **kwargs".
	// A filter's or test's first parameter is its input. Defaults are literals; only text in single quotes may hold a comma.
	Signature string
	Mode      Mode
	// Run must not change its arguments. It may return an *Undefined as its result or as its error.
	Run func(c *Call) (any, error)

	once   sync.Once
	params parameters
}

// TypeName is the name of the Python type.
func (*Func) TypeName() string { return "function" }

type parameters struct {
	names          []string
	defaults       []any
	positional     int
	rest, keywords bool
}

// unset marks a parameter that has no value yet.
type unset struct{}

func parseSignature(signature string) parameters {
	var p parameters
	keywordOnly := false
	for _, part := range splitOutsideQuotes(signature) {
		name, literal, optional := strings.Cut(strings.TrimSpace(part), "=")
		switch {
		case name == "":
		case strings.HasPrefix(name, "**"):
			p.keywords = true
		case strings.HasPrefix(name, "*"):
			p.rest, keywordOnly = name != "*", true
		default:
			var initial any = unset{}
			if optional {
				var ok bool
				initial, ok = value.ParseLiteral(literal)
				if !ok {
					panic("jinja: bad default in signature " + signature)
				}
			}
			p.names, p.defaults = append(p.names, name), append(p.defaults, initial)
			if !keywordOnly {
				p.positional++
			}
		}
	}
	return p
}

func splitOutsideQuotes(signature string) (parts []string) {
	start, quoted := 0, false
	for i, c := range []byte(signature) {
		if c == '\'' {
			quoted = !quoted
		} else if c == ',' && !quoted {
			parts, start = append(parts, signature[start:i]), i+1
		}
	}
	return append(parts, signature[start:])
}

func (f *Func) parameters() *parameters {
	f.once.Do(func() { f.params = parseSignature(f.Signature) })
	return &f.params
}

// bind spreads the arguments over the call's fields.
func (f *Func) bind(c *Call, args []any, keywords *value.Map) error {
	p := f.parameters()
	given := min(len(args), p.positional)
	if len(args) > given && !p.rest {
		return fmt.Errorf("%s() takes at most %d positional arguments, but %d were given", f.Name, p.positional, len(args))
	}
	c.Args = append(append(c.inline[:0], args[:given]...), p.defaults[given:]...)
	c.Rest = slices.Clone(args[given:])
	for i := range keywords.Len() {
		key, v := keywords.Entry(i)
		name := value.Str(key)
		switch at := slices.Index(p.names, name); {
		case at >= given:
			c.Args[at] = v
		case p.keywords:
			if c.Keywords == nil {
				c.Keywords = value.NewMap()
			}
			c.Keywords.Set(name, v)
		case at >= 0:
			return fmt.Errorf("%s() got multiple values for argument '%s'", f.Name, name)
		default:
			return diag.Errorf(diag.Pos{}, "%s() got an unexpected keyword argument '%s'", f.Name, name).WithHint(diag.Suggest(name, p.names))
		}
	}
	for i, v := range c.Args {
		if _, missing := v.(unset); missing {
			return fmt.Errorf("%s() is missing its argument '%s'", f.Name, p.names[i])
		}
	}
	return nil
}

// Prepare gives an argument the form that the mode asks for.
func (m Mode) Prepare(v any) (any, error) {
	if isScalar(v) {
		return v, nil
	}
	v = force(v)
	var err error
	switch _, undefined := v.(*Undefined); {
	case undefined && m&AcceptsUndefined != 0:
	case m&Lazy != 0:
		v, err = need(v)
	default:
		v, err = Plain(v)
		if err != nil && m&AcceptsUndefined != 0 && !IsLimit(err) {
			return Postpone(err), nil
		}
	}
	return v, err
}

func (f *Func) prepareAll(c *Call) (err error) {
	mode := f.modeFor(c)
	for _, args := range [...][]any{c.Args, c.Rest} {
		for i, v := range args {
			args[i], err = mode.Prepare(v)
			if err != nil {
				return err
			}
		}
	}
	for key, v := range c.Keywords.All() {
		v, err = mode.Prepare(v)
		if err != nil {
			return err
		}
		c.Keywords.SetKey(key, v)
	}
	return nil
}

func (f *Func) invoke(c *Call, args []any, keywords *value.Map) (result any, err error) {
	c.function = f
	if err := f.bind(c, args, keywords); err != nil {
		return nil, err
	}
	if err := f.prepareAll(c); err != nil {
		return nil, err
	}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case badArgument:
			result, err = nil, stop.err
		default: // bad input must not end the run, even where a function fails to check it
			result, err = nil, fmt.Errorf("%s() cannot handle these arguments: %v", f.Name, stop)
		}
	}()
	result, err = f.Run(c)
	if err == nil && watches(c.observer, f.Name) {
		c.observe(result)
	}
	if err != nil || f.Mode&fresh != 0 {
		return force(result), err
	}
	return Defer(result, nil), nil
}
