package conn

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/modspec"
)

// settings are all that may say how a task connects. Their methods read a host's variables, and keep the first fault.
// Of several names for one setting, the last that is defined wins, as in Ansible.
type settings struct {
	host     string
	keywords Keywords
	options  *Options
	config   *config.Config
	vars     Variables

	secrets []string
	err     error
}

// fail keeps an error, unless there is an earlier one.
func (s *settings) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *settings) find(names []string) (name string, v any) {
	for _, name := range slices.Backward(names) {
		if s.err != nil || s.vars == nil {
			break
		}
		v, defined, err := s.vars(name)
		s.fail(err)
		if err == nil && defined && v != nil {
			return name, v
		}
	}
	return "", nil
}

func (s *settings) text(fallback string, names ...string) string {
	name, v := s.find(names)
	switch v.(type) {
	case nil:
		return fallback
	case *value.Map, *value.List:
		s.fail(fmt.Errorf("the variable %s must be text, not a %s", name, value.TypeName(v)))
	}
	return value.Str(v)
}

// secret is text that the run's output must mask.
func (s *settings) secret(fallback string, names ...string) string {
	text := s.text(fallback, names...)
	if text != "" {
		s.secrets = append(s.secrets, text)
	}
	return text
}

func (s *settings) number(fallback int, names ...string) int {
	name, v := s.find(names)
	if v == nil || v == "" {
		return fallback
	}
	n, ok := modspec.ToInt(v)
	if !ok || n < 0 {
		s.fail(fmt.Errorf("the variable %s must be a whole number, not %s", name, value.Repr(v)))
	}
	return n
}

func (s *settings) flag(fallback bool, names ...string) bool {
	name, v := s.find(names)
	if v == nil {
		return fallback
	}
	set, ok := value.ParseBool(v)
	if !ok {
		s.fail(fmt.Errorf("the variable %s must be true or false, not %s", name, value.Repr(v)))
	}
	return set
}
