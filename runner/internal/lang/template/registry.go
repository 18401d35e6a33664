package template

import (
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Call holds the arguments of a filter or a test. TemplarOf gives its Templar.
type Call = jinja.Call

// TemplarOf returns the Templar that made a call.
func TemplarOf(c *Call) *Templar { return c.Host.(host).Templar }

// LookupCall is one use of a lookup.
type LookupCall struct {
	Templar *Templar
	Terms   []any
	// Options are the keyword arguments, without wantlist and errors. It is never nil.
	Options *value.Map
	// Loop is set for with_NAME, and Action is then the task's module, if that is known.
	Loop   bool
	Action string
	// Tolerant is set if errors=ignore or errors=warn will hide a failure.
	Tolerant bool
	Pos      diag.Pos
}

// LookupFunc runs a lookup. It must not change its terms.
type LookupFunc func(c *LookupCall) ([]any, error)

// Rearranges is a mode for a lookup that reads only its terms and variables, so that its result is as trusted as they are.
const Rearranges jinja.Mode = 1 << 16

// Acts is a mode for a lookup that may do something, or give another result each time. It runs as often as the template says:
// again for each template that reads a variable which holds it, and not again when one is tried in the other dialect.
const Acts jinja.Mode = 1 << 17

// SparesPreview is a mode for a lookup that Acts, and that changes nothing in a preview.
const SparesPreview jinja.Mode = 1 << 18

// ReadsFiles is a mode for a lookup that gives what is in a file, and does nothing else to a regular one.
const ReadsFiles jinja.Mode = 1 << 19

type lookup struct {
	run  LookupFunc
	mode jinja.Mode
}

// The registries are written only by init functions.
var (
	filters = jinja.Filters()
	tests   = jinja.Tests()
	lookups = map[string]lookup{}
)

// RegisterFilter adds a native filter, from an init function. Names are separated by spaces. A short name also answers
// with ansible.builtin. or ansible.legacy. before it; another collection's filter is given by its full name.
// See jinja.Func for the signature, and jinja.Mode for the modes.
func RegisterFilter(names, signature string, run func(*Call) (any, error), modes ...jinja.Mode) {
	for name := range strings.FieldsSeq(names) {
		filters[name] = &jinja.Func{Name: name, Signature: signature, Mode: combine(modes), Run: run}
	}
}

// RegisterTest is RegisterFilter for a test.
func RegisterTest(names, signature string, run func(*Call) (bool, error), modes ...jinja.Mode) {
	for name := range strings.FieldsSeq(names) {
		tests[name] = &jinja.Func{Name: name, Signature: signature, Mode: combine(modes), Run: func(c *Call) (any, error) { return run(c) }}
	}
}

// RegisterLookup is RegisterFilter for a lookup. The modes apply to its terms and options.
func RegisterLookup(names string, run LookupFunc, modes ...jinja.Mode) {
	for name := range strings.FieldsSeq(names) {
		lookups[name] = lookup{run, combine(modes)}
	}
}

func combine(modes []jinja.Mode) (all jinja.Mode) {
	for _, mode := range modes {
		all |= mode
	}
	return all
}
