package jinja

import (
	"errors"
	"fmt"
	"slices"

	"hoist/runner/internal/base/value"
)

// inPlace is the mode of functions that hand elements on without reading them, and keep their identity.
const inPlace = Lazy | fresh

func init() {
	for _, methods := range []table{listMethods, tupleMethods} {
		methods.add("index", "self, value, start=None, stop=None", inPlace, sequenceIndex)
		methods.add("count", "self, value", inPlace, func(c *Call) (any, error) {
			count := 0
			for _, element := range c.Items("self") {
				if must(Equal(element, c.Arg("value"))) {
					count++
				}
			}
			return count, nil
		})
	}
	addListMethods()
	addDictReaders()
	addDictWriters()
}

func sequenceIndex(c *Call) (any, error) {
	items := c.Items("self")
	within := must(sliceIndexes(len(items), value.Tuple{c.Arg("start"), c.Arg("stop"), nil}))
	at := must(indexOf(items[within.Start:max(within.Start, within.Stop)], c.Arg("value")))
	if at < 0 {
		return nil, fmt.Errorf("%s is not in list", value.Repr(c.Plain("value")))
	}
	return within.Start + at, nil
}

// changeList registers a method that replaces a list's items, and returns None.
func changeList(name, signature string, change func(c *Call, items []any) []any) {
	listMethods.add(name, signature, inPlace|tookUndefined, func(c *Call) (any, error) {
		list := forChange(c.Input()).(*value.List)
		list.Items = change(c, list.Items)
		return nil, checkItems(len(list.Items))
	})
}

func addListMethods() {
	changeList("append", "self, object", func(c *Call, items []any) []any { return append(items, c.Arg("object")) })
	changeList("extend", "self, iterable", func(c *Call, items []any) []any { return append(items, c.Items("iterable")...) })
	changeList("clear", "self", func(*Call, []any) []any { return nil })
	changeList("insert", "self, index, object", func(c *Call, items []any) []any {
		at := must(sliceIndexes(len(items), value.Tuple{c.Int("index"), nil, nil})).Start
		return slices.Insert(slices.Clip(items), at, c.Arg("object"))
	})
	changeList("remove", "self, value, start=None, stop=None", func(c *Call, items []any) []any {
		return without(items, must(sequenceIndex(c)).(int))
	})
	changeList("reverse", "self", func(_ *Call, items []any) []any { return reversed(items) })
	changeList("sort", "self, *, reverse=False", func(c *Call, items []any) []any { return must(Sort(items, nil, c.Bool("reverse"))) })
	listMethods.add("copy", "self", inPlace, func(c *Call) (any, error) {
		return value.NewList(slices.Clone(Open(c.Input()).(*value.List).Items)...), nil
	})
	listMethods.add("pop", "self, index=-1", inPlace, func(c *Call) (any, error) {
		list, at := forChange(c.Input()).(*value.List), c.Int("index")
		if at < 0 {
			at += len(list.Items)
		}
		if at < 0 || at >= len(list.Items) {
			return nil, errors.New("pop index out of range")
		}
		element := list.Items[at]
		list.Items = without(list.Items, at)
		return element, nil
	})
}

// without leaves items as they are, because a loop may be reading them.
func without(items []any, at int) []any {
	if at == 0 {
		return items[1:]
	}
	return append(items[:at:at], items[at+1:]...)
}

func reversed(items []any) []any {
	items = slices.Clone(items)
	slices.Reverse(items)
	return items
}

func pairsOf(m *value.Map) []any {
	pairs := make([]any, 0, m.Len())
	for key, v := range m.All() {
		pairs = append(pairs, value.Tuple{key, v})
	}
	return pairs
}

func addDictReaders() {
	dictMethods.add("keys", "self", inPlace, func(c *Call) (any, error) { return value.NewList(c.Items("self")...), nil })
	dictMethods.add("items", "self", inPlace, func(c *Call) (any, error) { return value.NewList(pairsOf(c.Map("self"))...), nil })
	dictMethods.add("copy", "self", inPlace, func(c *Call) (any, error) { return c.Map("self").Clone(), nil })
	dictMethods.add("values", "self", inPlace, func(c *Call) (any, error) { return value.NewList(c.Map("self").Values()...), nil })
	dictMethods.add("get", "self, key, default=None", inPlace|tookUndefined, func(c *Call) (any, error) {
		if v, ok := item(c.Input(), must(asKey(c.Arg("key")))); ok {
			return v, nil
		}
		return c.Arg("default"), nil
	})
	dictMethods.add("fromkeys", "self, iterable, value=None", inPlace, fromKeys)
}

func fromKeys(c *Call) (any, error) {
	m := value.NewMap()
	for _, key := range c.Items("iterable") {
		m.SetKey(must(asKey(key)), c.Arg("value"))
	}
	return m, nil
}

// attribute gives the global `dict` its class method.
func (f *Func) attribute(name string) (any, bool) {
	if f == globals["dict"] && name == "fromkeys" {
		return dictMethods.bind(nil, name)
	}
	return nil, false
}

func changeDict(name, signature string, change func(c *Call, m *value.Map) (any, error)) {
	dictMethods.add(name, signature, inPlace|tookUndefined, func(c *Call) (any, error) { return change(c, forChange(c.Input()).(*value.Map)) })
}

func addDictWriters() {
	changeDict("update", "self, *args, **kwargs", func(c *Call, m *value.Map) (any, error) { return nil, update(m, c) })
	changeDict("clear", "self", func(_ *Call, m *value.Map) (any, error) {
		*m = value.Map{}
		return nil, nil
	})
	changeDict("setdefault", "self, key, default=None", func(c *Call, m *value.Map) (any, error) {
		key := must(asKey(c.Arg("key")))
		if v, ok := m.GetKey(key); ok {
			return v, nil
		}
		m.SetKey(key, c.Arg("default"))
		return c.Arg("default"), nil
	})
	changeDict("pop", "self, key, *default", func(c *Call, m *value.Map) (any, error) {
		if v, ok := m.Delete(must(asKey(c.Arg("key")))); ok {
			return v, nil
		} else if len(c.Rest) > 0 {
			return c.Rest[0], nil
		}
		return nil, fmt.Errorf("the dict has no key %s", value.Repr(c.Plain("key")))
	})
	changeDict("popitem", "self", func(_ *Call, m *value.Map) (any, error) {
		if m.Len() == 0 {
			return nil, errors.New("popitem(): dictionary is empty")
		}
		key, v := m.Entry(m.Len() - 1)
		m.Delete(key)
		return value.Tuple{key, v}, nil
	})
}
