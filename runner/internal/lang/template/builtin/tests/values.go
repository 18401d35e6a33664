package tests

import (
	"math"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	template.RegisterTest("truthy", "value, convert_bool=False", func(c *template.Call) (bool, error) { return truthy(c), nil }, jinja.Lazy)
	template.RegisterTest("falsy", "value, convert_bool=False", func(c *template.Call) (bool, error) { return !truthy(c), nil }, jinja.Lazy)
	template.RegisterTest("any", "value", func(c *template.Call) (bool, error) { return someAre(true, c.Items("value")) }, jinja.Lazy)
	template.RegisterTest("all", "value", func(c *template.Call) (bool, error) {
		found, err := someAre(false, c.Items("value"))
		return !found, err
	}, jinja.Lazy)
	template.RegisterTest("subset issubset", "a, b", func(c *template.Call) (bool, error) { return within(c.Items("a"), c.Items("b")), nil })
	template.RegisterTest("superset issuperset", "a, b", func(c *template.Call) (bool, error) { return within(c.Items("b"), c.Items("a")), nil })
	template.RegisterTest("contains", "seq, value", func(c *template.Call) (bool, error) {
		return jinja.Contains(c.Input(), c.Arg("value"))
	}, jinja.Lazy)
	template.RegisterTest("nan isnan", "x", func(c *template.Call) (bool, error) {
		number, ok := c.Input().(float64)
		return ok && math.IsNaN(number), nil
	})
}

func truthy(c *template.Call) bool {
	if b, ok := value.ParseBool(c.Input()); ok && c.Bool("convert_bool") {
		return b
	}
	return c.Bool("value")
}

func someAre(want bool, items []any) (bool, error) {
	for _, item := range items {
		if truth, err := jinja.Truth(item); err != nil || truth == want {
			return true, err
		}
	}
	return false, nil
}

func within(part, whole []any) bool {
	texts := map[string]bool{}
	for _, item := range whole {
		if text, ok := item.(string); ok {
			texts[text] = true
		}
	}
	return !slices.ContainsFunc(part, func(item any) bool {
		if text, ok := item.(string); ok {
			return !texts[text]
		}
		return !slices.ContainsFunc(whole, func(other any) bool { return value.Equal(item, other) })
	})
}
