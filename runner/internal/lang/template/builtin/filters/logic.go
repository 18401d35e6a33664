package filters

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	const anyValue = jinja.Lazy | jinja.AcceptsUndefined
	Register("bool", "value", toBool)
	Register("ternary", "value, true_val, false_val, none_val=None", ternary, anyValue)
	Register("mandatory", "a, msg=None", mandatory, anyValue)
	Register("type_debug", "obj", typeDebug, anyValue)
}

func toBool(c *call) (any, error) {
	result := false
	switch v := c.Input().(type) {
	case bool:
		return v, nil
	case string, int:
		switch strings.ToLower(value.Str(v)) {
		case "yes", "on", "true", "1":
			return true, nil
		case "no", "off", "false", "0":
			return false, nil
		}
	case float64:
		result = v == 1
	case nil:
		if classic(c) {
			return nil, nil
		}
	}
	// The value itself is left out: it may be a secret, and each different one would warn again.
	template.TemplarOf(c).Deprecate(fmt.Sprintf("The `bool` filter coerced invalid value of type %s to %s.",
		value.TypeName(c.Input()), value.Repr(result)), c.Pos())
	return result, nil
}

func ternary(c *call) (any, error) {
	switch {
	case c.Input() == nil && c.Arg("none_val") != nil:
		return c.Arg("none_val"), nil
	case c.Bool("value"):
		return c.Arg("true_val"), nil
	}
	return c.Arg("false_val"), nil
}

func mandatory(c *call) (any, error) {
	if !jinja.IsMissing(c.Input()) {
		return c.Input(), nil
	}
	if c.Arg("msg") != nil {
		return nil, errors.New(c.Str("msg"))
	}
	subject := "Mandatory variable"
	if name := c.Input().(*jinja.Undefined).Name; name != "" {
		subject += " " + value.Repr(name)
		if classic(c) {
			subject += " "
		}
	}
	return nil, phrase("%s not defined.", subject)
}

func typeDebug(c *call) (any, error) {
	if jinja.IsMissing(c.Input()) && classic(c) {
		return "AnsibleUndefined", nil
	}
	return value.TypeName(c.Input()), nil
}
