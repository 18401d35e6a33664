// Package modspec describes each native module: its names, traits and parameters.
//
// Parameters are the tagged fields of a struct, and of the structs that it embeds:
//
//	arg:"name,flags"   flags: required, path (expand ~ and $VAR on the host), secret (masked in output),
//	                   expression (handed to the action unrendered)
//	alias:"a,b"  default:"x"  choices:"a,b"  doc:"One sentence."
//	use:"a,b"          what the module does with the value, such as written, sent or command (see use.go)
//	refuse:"why"       Ansible honours the parameter and hoist cannot: any value but the default is an error
//	null:"rule"        what a null means, where the rule below is not Ansible's: unset, checked, refused, off or idle (see null.go)
//
// A field is a string, bool, int, float64, any, *value.Map, a struct of sub-options, a slice of those,
// or a pointer to one where "not given" differs from the zero value.
//
// A null counts as not given, except for a parameter that is required, has choices, has a default, or is a plain bool.
// There it is empty text, or the wrong type.
package modspec

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

// Builtin is the collection of a module that names none.
const Builtin = "ansible.builtin"

// RawParams is the parameter that holds a free-form argument.
const RawParams = "_raw_params"

// Spec describes one module.
type Spec struct {
	Name string
	// Collection defaults to Builtin.
	Collection string
	// Aliases are other short names.
	Aliases []string
	Summary string
	// Notes go into the manual, such as what was not tried on a real system.
	Notes  string
	Traits Traits
	Rules  Rules
	// HandsTo names the modules that may do this one's work, whose module_defaults then apply too.
	HandsTo []string
	// LikelyHandsTo, if set, narrows HandsTo for `hoist check` by the arguments. They are not yet rendered.
	LikelyHandsTo func(args *value.Map) []string
	// SparesController, if set, says for which arguments ChangesController does not hold. They are not yet rendered.
	SparesController func(args *value.Map) bool
	params           reflect.Type
}

// FullName is the name with its collection.
func (s *Spec) FullName() string { return s.Collection + "." + s.Name }

// Has reports whether the module has any of the traits. A nil Spec has none.
func (s *Spec) Has(traits Traits) bool { return s != nil && s.Traits&traits != 0 }

// Params lists the module's parameters.
func (s *Spec) Params() []Param { return paramsOf(s.params) }

var registry = map[string]*Spec{}

// Register adds a module whose parameters are the fields of P. Call it from init.
func Register[P any](spec Spec) *Spec {
	if spec.Collection == "" {
		spec.Collection = Builtin
	}
	spec.params = reflect.TypeFor[P]()
	for _, name := range append([]string{spec.Name}, spec.Aliases...) {
		registry[name] = &spec
	}
	return &spec
}

// Lookup finds a module by its short or full name, or returns nil.
func Lookup(name string) *Spec {
	dot := strings.LastIndexByte(name, '.')
	spec := registry[name[dot+1:]]
	if spec == nil || dot < 0 {
		return spec
	}
	// ansible.builtin redirects the names of modules that have moved to collections.
	if collection := name[:dot]; collection == spec.Collection || collection == Builtin || collection == "ansible.legacy" {
		return spec
	}
	return nil
}

// Names lists every short name, sorted.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// All lists every module once, sorted by name.
func All() []*Spec {
	var specs []*Spec
	for _, name := range Names() {
		if spec := registry[name]; spec.Name == name {
			specs = append(specs, spec)
		}
	}
	return specs
}
