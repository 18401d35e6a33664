// Package filters registers the filters that Ansible adds to Jinja's own.
package filters

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	_ "hoist/runner/internal/lang/template/builtin/ipaddr" // registers the filters of ansible.utils
)

type call = template.Call

// Register adds a filter. Before 2.19, a filter's error was the whole msg of the failed task.
func Register(names, signature string, run func(*call) (any, error), modes ...jinja.Mode) {
	template.RegisterFilter(names, signature, func(c *call) (any, error) {
		result, err := run(c)
		if _, undefined := errors.AsType[*jinja.Undefined](err); err != nil && classic(c) && !undefined && !jinja.IsLimit(err) {
			return nil, jinja.Postpone(diag.At(c.Pos(), err))
		}
		return result, err
	}, modes...)
}

func classic(c *call) bool { return template.TemplarOf(c).Classic() }

// phrase is an error in the words that playbooks compare a failed task's msg with.
func phrase(format string, args ...any) *diag.Error {
	return &diag.Error{Msg: fmt.Sprintf(format, args...)}
}

// textOr returns a string argument, or otherwise if it is None.
func textOr(c *call, name, otherwise string) string {
	if c.Arg(name) == nil {
		return otherwise
	}
	return c.Text(name)
}

// intOr returns an integer argument, or otherwise if it is None or 0.
func intOr(c *call, name string, otherwise int) int {
	if !c.Bool(name) {
		return otherwise
	}
	return c.Int(name)
}

// wrongType is the error for a value that is not what a filter needs. An undefined value is its own error.
func wrongType(v any, format string) error {
	if undefined, ok := v.(*jinja.Undefined); ok {
		return undefined
	}
	return fmt.Errorf(format, value.TypeName(v))
}

// defined opens one level of an element, for a filter that cannot pass over an undefined one.
func defined(v any) (any, error) { return jinja.Lazy.Prepare(v) }
