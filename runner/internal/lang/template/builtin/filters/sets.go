package filters

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template/builtin/pyset"
)

func init() {
	setFilter("union", (*pyset.Set).Union, func(inA, inB bool) bool { return true })
	setFilter("intersect", (*pyset.Set).Intersection, func(inA, inB bool) bool { return inA && inB })
	setFilter("difference", (*pyset.Set).Difference, func(inA, inB bool) bool { return !inB })
	setFilter("symmetric_difference", (*pyset.Set).SymmetricDifference, func(inA, inB bool) bool { return inA != inB })
}

// setFilter registers a set operation. Numbers come in the order of Python's sets, which is the same on every run.
// For text that order is random, so anything else keeps the order of the input, as all did in 2.14.
func setFilter(name string, onNumbers func(a, b *pyset.Set) *pyset.Set, keep func(inA, inB bool) bool) {
	Register(name, "a, b", func(c *call) (any, error) {
		a, b := c.Items("a"), c.Items("b")
		if x, y := pyset.Of(a), pyset.Of(b); x != nil && y != nil && !classic(c) {
			return value.NewList(onNumbers(x, y).Items()...), nil
		}
		inA, inB, seen, result := valueSetOf(a), valueSetOf(b), valueSet{}, value.NewList()
		for _, item := range slices.Concat(a, b) {
			if keep(inA.has(item), inB.has(item)) && !seen.has(item) {
				seen.add(item)
				result.Items = append(result.Items, item)
			}
		}
		return result, nil
	})
}

// A valueSet finds plain values of any type by equality, in constant time.
type valueSet map[string][]any

func valueSetOf(items []any) valueSet {
	b := valueSet{}
	for _, item := range items {
		if !b.has(item) {
			b.add(item)
		}
	}
	return b
}

func (b valueSet) add(v any) {
	key := fingerprint(v)
	b[key] = append(b[key], v)
}

func (b valueSet) has(v any) bool {
	return slices.ContainsFunc(b[fingerprint(v)], func(other any) bool { return value.Equal(v, other) })
}

// fingerprint is the same for equal values, and seldom for others.
func fingerprint(v any) string {
	if number, ok := jinja.Float(v); ok {
		return value.FormatFloat(number + 0) // -0 + 0 is 0
	}
	var parts []string
	switch v := v.(type) {
	case string:
		return v
	case *value.Map:
		for key, item := range v.All() {
			parts = append(parts, fingerprint(key)+":"+fingerprint(item))
		}
		slices.Sort(parts)
	default:
		items, _ := value.Items(v)
		for _, item := range items {
			parts = append(parts, fingerprint(item))
		}
	}
	return strings.Join(parts, ",")
}
