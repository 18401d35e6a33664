package jinja

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Call holds the arguments of one call of a Func.
//
// The typed accessors take a parameter's name. If the argument has the wrong type, they end the call
// with an error that names it, and do not return.
type Call struct {
	// Args has one value for each named parameter of the signature, in order.
	Args []any
	// Rest holds *args, and Keywords holds **kwargs. Keywords is nil, which reads as empty, if there are none.
	Rest     []any
	Keywords *value.Map
	Host     Host

	function *Func
	callState
	inline [4]any
}

// callState are the parts of a run's state that a function may depend on.
type callState struct {
	site             site
	autoescape, text bool
	observer         Observer
}

type badArgument struct{ err error }

// must ends the running Func with err, if there is one.
func must[T any](v T, err error) T {
	if err != nil {
		panic(badArgument{err})
	}
	return v
}

// Pos is where the call was written.
func (c *Call) Pos() diag.Pos { return c.site.pos() }

// Input returns the first argument: what a filter or a test is applied to.
func (c *Call) Input() any { return c.Args[0] }

// Arg returns an argument as it was passed.
func (c *Call) Arg(name string) any { return c.Args[slices.Index(c.function.params.names, name)] }

// Plain returns an argument as plain data, even in a Lazy function.
func (c *Call) Plain(name string) any { return must(Plain(c.Arg(name))) }

// Str returns Python's str() of an argument of any type.
func (c *Call) Str(name string) string { return must(Str(c.Arg(name))) }

// Bool returns the truth of an argument of any type.
func (c *Call) Bool(name string) bool { return must(Truth(c.Arg(name))) }

// Items returns what iterating over an argument yields, to be read only.
func (c *Call) Items(name string) []any { return must(Iterate(c.Arg(name))) }

// Text returns an argument that must be a string.
func (c *Call) Text(name string) string {
	text, ok := Open(c.Arg(name)).(string)
	c.expect(ok, name, "a string")
	return text
}

// Int returns an argument that must be an integer.
func (c *Call) Int(name string) int {
	n, ok := smallInt(c.Arg(name))
	c.expect(ok, name, "an integer")
	return n
}

// Float returns an argument that must be a number.
func (c *Call) Float(name string) float64 {
	f, ok := Float(c.Arg(name))
	c.expect(ok, name, "a number")
	return f
}

// Map returns an argument that must be a dict, to be read only.
func (c *Call) Map(name string) *value.Map {
	m, ok := Open(c.Arg(name)).(*value.Map)
	c.expect(ok, name, "a dict")
	return m
}

func (c *Call) expect(ok bool, name, kind string) {
	if !ok {
		v := must(need(c.Arg(name)))
		panic(badArgument{fmt.Errorf("%s() needs %s for '%s', not %s", c.function.Name, kind, name, value.TypeName(v))})
	}
}

// Apply calls another function, such as one from Host.Filter. The result may be deferred or an *Undefined.
func (c *Call) Apply(f *Func, args []any, keywords *value.Map) (any, error) {
	return f.invoke(&Call{Host: c.Host, callState: c.callState}, args, keywords)
}
