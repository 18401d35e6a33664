package conn

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
)

// reader takes typed settings from a host's variables, and keeps the first fault.
// Of several names for one setting, the last that is defined wins, as in Ansible.
type reader struct {
	vars Variables
	err  error
}

func (r *reader) find(names []string) (name string, v any) {
	for _, name := range slices.Backward(names) {
		if r.err != nil || r.vars == nil {
			break
		}
		v, defined, err := r.vars(name)
		if r.err = err; err == nil && defined && v != nil {
			return name, v
		}
	}
	return "", nil
}

func (r *reader) text(fallback string, names ...string) string {
	name, v := r.find(names)
	switch v.(type) {
	case nil:
		return fallback
	case *value.Map, *value.List:
		r.err = fmt.Errorf("the variable %s must be text, not a %s", name, value.TypeName(v))
	}
	return value.Str(v)
}

func (r *reader) number(fallback int, names ...string) int {
	name, v := r.find(names)
	if v == nil || v == "" {
		return fallback
	}
	n, ok := modspec.ToInt(v)
	if !ok || n < 0 {
		r.err = fmt.Errorf("the variable %s must be a whole number, not %s", name, value.Repr(v))
	}
	return n
}

func (r *reader) flag(fallback bool, names ...string) bool {
	name, v := r.find(names)
	if v == nil {
		return fallback
	}
	set, ok := value.ParseBool(v)
	if !ok {
		r.err = fmt.Errorf("the variable %s must be true or false, not %s", name, value.Repr(v))
	}
	return set
}
