package filters

import (
	"fmt"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func init() {
	Register("flatten", "mylist, levels=None, skip_nulls=True", flatten, jinja.Lazy)
	Register("dict2items", "mydict, key_name='key', value_name='value'", dictToItems, jinja.Lazy)
	Register("items2dict", "mylist, key_name='key', value_name='value'", itemsToDict, jinja.Lazy)
	Register("subelements", "obj, subelements, skip_missing=False", subelements, jinja.Lazy)
	Register("rekey_on_member", "data, key, duplicates='error'", rekey, jinja.Lazy)
	Register("extract", "item, container, morekeys=None", extract, jinja.Lazy)
}

var errTooDeep = &jinja.LimitError{Msg: "recursive loop detected: a value holds itself, or is nested too deeply"}

func flatten(c *call) (any, error) {
	levels := value.MaxDepth + 1
	if c.Arg("levels") != nil {
		levels = int(min(c.Float("levels"), value.MaxDepth))
	}
	items, err := flattened(c.Items("mylist"), levels, c.Bool("skip_nulls"))
	return value.NewList(items...), err
}

// flattened opens the lists among items, down to a number of levels.
func flattened(items []any, levels int, skipNulls bool) ([]any, error) {
	var flat []any
	var walk func(items []any, depth int) error
	walk = func(items []any, depth int) error {
		if depth > value.MaxDepth || len(flat) > jinja.MaxItems {
			return errTooDeep
		}
		for _, item := range items {
			item, err := defined(item)
			switch {
			case err != nil:
				return err
			case skipNulls && (item == nil || item == "None" || item == "null"):
			case depth < levels && jinja.IsList(item):
				inner, err := jinja.Iterate(item)
				if err == nil {
					err = walk(inner, depth+1)
				}
				if err != nil {
					return err
				}
			default:
				flat = append(flat, item)
			}
		}
		return nil
	}
	err := walk(items, 0)
	return flat, err
}

func dictToItems(c *call) (any, error) {
	if !jinja.IsMapping(c.Input()) {
		return nil, wrongType(c.Input(), "dict2items requires a dictionary, got <class '%s'> instead.")
	}
	items, keyName, valueName := value.NewList(), c.Plain("key_name"), c.Plain("value_name")
	for key, v := range c.Map("mydict").All() {
		item := value.NewMap()
		item.SetKey(keyName, key)
		item.SetKey(valueName, v)
		items.Items = append(items.Items, item)
	}
	return items, nil
}

// member is Python's container[key], with no fallback to attributes.
func member(container, key any) (v any, found bool, err error) {
	_, isIndex := key.(int)
	switch opened := jinja.Open(container).(type) {
	case *value.Map:
		v, found = opened.GetKey(key)
		return v, found, nil
	case *value.List, value.Tuple:
		if isIndex {
			v, err = defined(jinja.GetItem(opened, key))
			return v, true, err
		}
	}
	return nil, false, wrongType(jinja.Open(container), "a dictionary is needed, not a %s")
}

// keyOf returns v as the key of a dict.
func keyOf(v any) (any, error) {
	key, err := jinja.Plain(v)
	if err == nil && jinja.CheckHashable(key) != nil {
		err = wrongType(key, "unhashable type: '%s'")
	}
	return key, err
}

func itemsToDict(c *call) (any, error) {
	if !jinja.IsList(c.Input()) {
		return nil, wrongType(c.Input(), "items2dict requires a list, got <class '%s'> instead.")
	}
	result, keyName, valueName := value.NewMap(), c.Plain("key_name"), c.Plain("value_name")
	for _, item := range c.Items("mylist") {
		key, hasKey, err := member(item, keyName)
		if err != nil {
			return nil, wrongType(jinja.Open(item), "items2dict requires a list of dictionaries, got a %s in it")
		}
		v, hasValue, err := member(item, valueName)
		if !hasKey || !hasValue || err != nil {
			return nil, fmt.Errorf("items2dict requires each dictionary in the list to contain the keys '%s' and '%s'", value.Str(keyName), value.Str(valueName))
		}
		key, err = keyOf(key)
		if err != nil {
			return nil, err
		}
		result.SetKey(key, v)
	}
	return result, nil
}

// records returns the elements of a list, or the values of a dict.
func records(v any) (items []any, ok bool) {
	if dict, isDict := jinja.Open(v).(*value.Map); isDict {
		return dict.Values(), true
	}
	return value.Items(jinja.Open(v))
}

func subelements(c *call) (any, error) {
	parents, ok := records(c.Input())
	if !ok {
		return nil, phrase("obj must be a list of dicts or a nested dict")
	}
	path, isList := value.Items(c.Plain("subelements"))
	if dotted, isText := c.Plain("subelements").(string); isText {
		path = value.Strings(strings.Split(dotted, ".")).Items
	} else if !isList {
		return nil, wrongType(c.Arg("subelements"), "subelements must be a list or a string, not a %s")
	}
	pairs := value.NewList()
	for _, parent := range parents {
		children, err := listAt(parent, path, c.Bool("skip_missing"))
		if err != nil {
			return nil, err
		}
		for _, child := range children {
			pairs.Items = append(pairs.Items, value.Tuple{parent, child})
		}
	}
	return pairs, nil
}

func listAt(v any, path []any, skipMissing bool) ([]any, error) {
	var name string
	for _, key := range path {
		name = strings.ReplaceAll(value.Str(key), "%", "%%")
		next, found, err := member(v, key)
		switch {
		case err != nil:
			return nil, wrongType(jinja.Open(v), "the key "+name+" should point to a dictionary, got a %s")
		case !found && skipMissing:
			return nil, nil
		case !found:
			return nil, fmt.Errorf("could not find %s key in iterated item", value.Repr(key))
		}
		v = next
	}
	items, ok := value.Items(jinja.Open(v))
	if !ok {
		return nil, wrongType(jinja.Open(v), "the key '"+name+"' should point to a list, got a %s")
	}
	return items, nil
}

func rekey(c *call) (any, error) {
	duplicates, name := c.Str("duplicates"), c.Plain("key")
	if duplicates != "error" && duplicates != "overwrite" {
		return nil, fmt.Errorf("duplicates parameter to rekey_on_member has unknown value '%s'", duplicates)
	}
	items, ok := records(c.Input())
	if !ok {
		return nil, wrongType(c.Input(), "Type is not a valid list, set, or dict: %s")
	}
	result := value.NewMap()
	for _, item := range items {
		if !jinja.IsMapping(jinja.Open(item)) {
			return nil, wrongType(jinja.Open(item), "List item is not a valid dict: %s")
		}
		key, found, _ := member(item, name) // a dict gives no error
		if !found {
			return nil, phrase("Key %s was not found", value.Repr(name))
		}
		key, err := keyOf(key)
		if err != nil {
			return nil, err
		}
		if _, taken := result.GetKey(key); taken && duplicates == "error" {
			return nil, phrase("Key %s is not unique, cannot convert to dict", value.Repr(key))
		}
		result.SetKey(key, item)
	}
	return result, nil
}

func extract(c *call) (any, error) {
	v := jinja.GetItem(c.Arg("container"), c.Plain("item"))
	for _, key := range value.Listify(c.Plain("morekeys")) {
		v = jinja.GetItem(v, key)
	}
	return v, nil
}
