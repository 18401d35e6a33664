// Package jinja compiles and runs Jinja 3.1 templates with Python's semantics.
//
// While a template runs, a value may be more than the plain data of package value:
//
//   - deferred: shared data that is rendered when it is read, and copied when it is changed (see Defer);
//   - an *Undefined, which stands for a missing value or a postponed failure;
//   - an object of the language, such as a Range, a macro or a namespace.
//
// Plain turns any of them into plain data. Open, Iterate, Len, GetItem and GetAttr look inside without rendering the rest.
package jinja

import "hoist/runner/internal/base/diag"

// Host is what a running template needs from the program around it.
type Host interface {
	// Variable returns a variable. Shared data must have passed through Defer.
	Variable(name string) (any, bool)
	// Global returns what every template sees unless a variable hides it, even one loaded without context.
	Global(name string) (any, bool)
	// VariableNames lists the candidates for a suggestion.
	VariableNames() []string
	// Filter and Test find a function, or say why there is none.
	Filter(name string) (*Func, error)
	Test(name string) (*Func, error)
	// Expand renders a string literal that itself holds a template. A failure is an *Undefined.
	Expand(literal string, pos diag.Pos) any
	// Diverge notes that the result so far depends on whether output is native or text.
	Diverge()
}

// Limits that stop a template before it exhausts the machine.
const (
	// MaxItems bounds the length of a sequence that a template builds.
	MaxItems = 10_000_000
	// MaxText bounds the bytes of a string that a template builds.
	MaxText = 256 << 20

	maxVisits   = 30_000_000
	maxNesting  = 200
	maxCalls    = 300
	maxIntegers = 1 << 22 // bits
)
