package jinja

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

func init() {
	filters.add("default d", "value, default_value='', boolean=False", inPlace|AcceptsUndefined, defaultFilter)
	filters.add("length count", "value", inPlace, func(c *Call) (any, error) { return Len(c.Input()) })
	filters.add("list", "value", inPlace, func(c *Call) (any, error) {
		if list, ok := Open(c.Input()).(*value.List); ok {
			return value.NewList(slices.Clone(list.Items)...), nil
		}
		return value.NewList(slices.Clone(c.Items("value"))...), nil
	})
	filters.add("first last", "value", inPlace, firstOrLast)
	filters.add("reverse", "value", inPlace, func(c *Call) (any, error) {
		if text, ok := peek(c.Input()).(string); ok {
			return Slice(text, value.Tuple{nil, nil, -1})
		}
		return value.NewList(reversed(c.Items("value"))...), nil
	})
	filters.add("join", "value, d='', attribute=None", inPlace, joinFilter)
	filters.add("sum", "iterable, attribute=None, start=0", inPlace, sumFilter)
	filters.add("batch", "value, linecount, fill_with=None", inPlace, batchFilter)
	filters.add("slice", "value, slices, fill_with=None", inPlace, sliceFilter)
	filters.add("items", "value", inPlace|tookUndefined, func(c *Call) (any, error) {
		if IsMissing(c.Input()) {
			return value.NewList(), nil
		}
		return value.NewList(pairsOf(c.Map("value"))...), nil
	})
	filters.add("attr", "obj, name", inPlace, func(c *Call) (any, error) {
		if v, ok := attribute(c.Input(), c.Str("name")); ok {
			return v, nil
		}
		return absent(c.Input(), c.Str("name")), nil
	})
	filters.add("map", "value, *args, **kwargs", inPlace, mapFilter)
	filters.add("select reject selectattr rejectattr", "value, *args, **kwargs", inPlace, selectFilter)
}

func defaultFilter(c *Call) (any, error) {
	replaceFalse, ok := c.Arg("boolean").(bool)
	if !ok {
		replaceFalse = c.Bool("boolean")
	}
	if IsMissing(c.Input()) || replaceFalse && !c.Bool("value") {
		return c.Arg("default_value"), nil
	}
	return c.Input(), nil
}

func firstOrLast(c *Call) (any, error) {
	v, index := c.Input(), 0
	if c.function.Name == "last" {
		index = -1
	}
	if !IsList(v) {
		v = value.Tuple(c.Items("value"))
	}
	if element, ok := item(v, index); ok {
		return element, nil
	}
	return Missing("No " + c.function.Name + " item, sequence was empty."), nil
}

// picked returns the input's elements, or the given attribute of each.
func picked(c *Call) []any {
	items := must(Iterate(c.Input()))
	if path := c.Arg("attribute"); path != nil {
		items = slices.Clone(items)
		for i, element := range items {
			items[i] = GetPath(element, path)
		}
	}
	return items
}

func joinFilter(c *Call) (any, error) {
	items := picked(c)
	safe := c.autoescape && (is[markup](c.Arg("d")) || slices.ContainsFunc(items, is[markup]))
	text := func(v any) string {
		if safe {
			return string(must(escape(v)))
		}
		return must(Str(v))
	}
	parts := make([]string, len(items))
	for i, element := range items {
		parts[i] = text(element)
	}
	joined, err := join(parts, text(c.Arg("d")))
	if safe {
		return markup(joined), err
	}
	return joined, err
}

// sumFilter keeps what rounding loses from each addition of floats, as Python does.
func sumFilter(c *Call) (any, error) {
	total, lost := c.Arg("start"), 0.0
	if is[string](total) {
		return nil, errors.New("sum() can't sum strings: use join")
	}
	for _, element := range picked(c) {
		next := must(Arithmetic("+", total, element))
		if x, ok := total.(float64); ok {
			y, _ := Float(element)
			if sum, _ := next.(float64); math.Abs(x) >= math.Abs(y) {
				lost += x - sum + y
			} else {
				lost += y - sum + x
			}
		}
		total = next
	}
	if sum, ok := total.(float64); ok && lost != 0 && !math.IsNaN(lost) && !math.IsInf(lost, 0) {
		return sum + lost, nil
	}
	return total, nil
}

func filled(items []any, size int, fill any) *value.List {
	items = slices.Clone(items)
	for fill != nil && len(items) < size {
		items = append(items, fill)
	}
	return value.NewList(items...)
}

func batchFilter(c *Call) (any, error) {
	items, size, batches := c.Items("value"), c.Int("linecount"), value.NewList()
	c.expect(size > 0, "linecount", "a positive integer")
	if c.Arg("fill_with") != nil && size > MaxItems {
		return nil, checkItems(size)
	}
	for batch := range slices.Chunk(items, size) {
		batches.Items = append(batches.Items, filled(batch, size, c.Arg("fill_with")))
	}
	return batches, nil
}

func sliceFilter(c *Call) (any, error) {
	items, count, columns := c.Items("value"), c.Int("slices"), value.NewList()
	if count == 0 {
		return nil, errDivisionByZero
	} else if err := checkItems(count); err != nil {
		return nil, err
	}
	size, longer := len(items)/count, len(items)%count
	for i := range count {
		start, end := i*size+min(i, longer), (i+1)*size+min(i+1, longer)
		columns.Items = append(columns.Items, filled(items[start:end], size+1, c.Arg("fill_with")))
	}
	return columns, nil
}

// elements is the input of map and select, for which anything false is empty.
func elements(c *Call) []any {
	if !c.Bool("value") {
		return nil
	}
	return c.Items("value")
}

// applier returns a function that applies the filter or test named by args[0], with the other arguments.
// Its failures are postponed.
func applier(c *Call, args []any, isTest bool) func(any) any {
	find, name := c.Host.Filter, must(Str(args[0]))
	if isTest {
		find = c.Host.Test
	}
	function := must(find(name))
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = Defer(arg, nil) // once, so that a literal is the same object in every result
	}
	return func(v any) any {
		args[0] = v
		result, err := c.Apply(function, args, c.Keywords)
		if err != nil && !IsLimit(err) {
			return Postpone(withPluginName(name, isTest, err))
		}
		return must(result, err)
	}
}

func mapFilter(c *Call) (any, error) {
	items := slices.Clone(elements(c))
	var convert func(any) any
	switch path, byAttribute := c.Keywords.Get("attribute"); {
	case len(items) == 0:
	case len(c.Rest) > 0:
		convert = applier(c, c.Rest, false)
	case byAttribute:
		for _, name := range c.Keywords.Keys() {
			if name != "attribute" && name != "default" {
				return nil, fmt.Errorf("unexpected keyword argument '%s'", name)
			}
		}
		convert = func(v any) any { return pathOr(v, path, c.Keywords.At("default")) }
	default:
		return nil, errors.New("map requires a filter argument")
	}
	for i, element := range items {
		items[i] = convert(element)
	}
	return value.NewList(items...), nil
}

func pathOr(v, path, otherwise any) any {
	v = GetPath(v, path)
	if otherwise != nil && IsMissing(v) {
		return otherwise
	}
	return v
}

func selectFilter(c *Call) (any, error) {
	items, args, kept := elements(c), c.Rest, value.NewList()
	if len(items) == 0 {
		return kept, nil
	}
	var path any
	if strings.HasSuffix(c.function.Name, "attr") {
		if len(args) == 0 {
			return nil, errors.New("missing parameter for attribute name")
		}
		path, args = args[0], args[1:]
	}
	test := func(v any) any { return v }
	if len(args) > 0 {
		test = applier(c, args, true)
	}
	wanted := strings.HasPrefix(c.function.Name, "select")
	for _, element := range items {
		subject := element
		if path != nil {
			subject = GetPath(element, path)
		}
		if must(Truth(test(subject))) == wanted {
			kept.Items = append(kept.Items, element)
		}
	}
	return kept, nil
}
