package jinja

import (
	"math/big"

	"hoist/runner/internal/base/value"
)

func typeTest(name string, test func(v any) bool) {
	tests.add(name, "value", inPlace|AcceptsUndefined|tookUndefined, func(c *Call) (any, error) {
		if u, ok := c.Input().(*Undefined); ok && !u.blank && (!c.text || u.Cause != nil || name == "iterable") {
			return nil, u
		}
		return test(c.Input()), nil
	})
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func init() {
	tests.add("defined undefined", "value", inPlace|AcceptsUndefined, func(c *Call) (any, error) {
		u, undefined := c.Input().(*Undefined)
		if undefined && u.Cause != nil {
			return nil, u
		}
		return undefined == (c.function.Name == "undefined"), nil
	})
	addTypeTests()
	for operator, names := range map[string]string{
		"==": "eq equalto", "!=": "ne", "<": "lt lessthan", "<=": "le", ">": "gt greaterthan", ">=": "ge", "in": "",
	} {
		signature := "value, other"
		if operator == "in" {
			signature = "value, seq"
		}
		tests.add(operator+" "+names, signature, inPlace, func(c *Call) (any, error) { return relate(operator, c.Args[0], c.Args[1]) })
	}
	remainderIs := func(v, divisor any, want int) (any, error) { return Equal(must(Arithmetic("%", v, divisor)), want) }
	tests.add("odd", "value", fresh, func(c *Call) (any, error) { return remainderIs(c.Input(), 2, 1) })
	tests.add("even", "value", fresh, func(c *Call) (any, error) { return remainderIs(c.Input(), 2, 0) })
	tests.add("divisibleby", "value, num", fresh, func(c *Call) (any, error) { return remainderIs(c.Input(), c.Arg("num"), 0) })
	tests.add("lower", "value", fresh, func(c *Call) (any, error) { return onlyCase(c.Str("value"), isLowerRune), nil })
	tests.add("upper", "value", fresh, func(c *Call) (any, error) { return onlyCase(c.Str("value"), isUpperRune), nil })
	tests.add("sameas", "value, other", inPlace|tookUndefined, func(c *Call) (any, error) {
		if u := firstFailure(c.Args); u != nil {
			return nil, u
		} else if a, b := c.Args[0], c.Args[1]; !is[value.Tuple](a) {
			return a == b, nil
		}
		return Equal(c.Args[0], c.Args[1])
	})
	tests.add("filter test", "value", fresh, func(c *Call) (any, error) {
		find := c.Host.Filter
		if c.function.Name == "test" {
			find = c.Host.Test
		}
		_, err := find(c.Str("value"))
		return err == nil, nil
	})
}

func addTypeTests() {
	hasLength := func(v any) bool {
		_, sized := lengthOf(peek(v))
		u, undefined := v.(*Undefined)
		return sized || undefined && u.blank
	}
	typeTest("none", func(v any) bool { return v == nil })
	typeTest("boolean", is[bool])
	typeTest("true", func(v any) bool { return v == true })
	typeTest("false", func(v any) bool { return v == false })
	typeTest("integer", func(v any) bool { return is[int](v) || is[*big.Int](v) })
	typeTest("float", is[float64])
	typeTest("number", isNumber)
	typeTest("string", func(v any) bool { return is[string](peek(v)) })
	typeTest("mapping", IsMapping)
	typeTest("sequence", hasLength)
	typeTest("iterable", hasLength)
	typeTest("callable", is[callable])
	typeTest("escaped", is[markup])
}
