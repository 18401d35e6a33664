package inventory

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/BurntSushi/toml"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/yaml"
)

func (d *draft) readTOML() error {
	data, encrypted, err := d.options.Loader.ReadPlain(d.path)
	if err != nil {
		return err
	}
	if encrypted {
		defer d.hideVars()
	}
	text, err := yaml.DecodeText(data, d.path)
	if err != nil {
		return err
	}
	var tables map[string]any
	meta, err := toml.Decode(text, &tables)
	if fault, ok := errors.AsType[toml.ParseError](err); ok {
		return diag.Errorf(diag.Pos{File: d.path, Line: fault.Position.Line, Col: fault.Position.Col}, "the TOML is invalid: %s", fault.Message)
	} else if err != nil {
		return err
	}
	groups, _ := trust(newTOMLOrder(meta).convert(tables, nil), diag.Pos{File: d.path}).(*value.Map)
	for _, definition := range groups.All() {
		// TOML has no null, so it lists children where YAML maps them.
		sections, _ := definition.(*value.Map)
		if names, isList := value.Items(sections.At("children")); isList {
			children := value.NewMap()
			for _, name := range names {
				children.SetKey(name, nil)
			}
			sections.Set("children", children)
		}
	}
	return d.readGroups(groups)
}

// tomlOrder gives the place of each key in the file, which Go's maps lose.
type tomlOrder map[string]int

func newTOMLOrder(meta toml.MetaData) tomlOrder {
	order := tomlOrder{}
	for i, key := range meta.Keys() {
		for length := range key {
			if path := key[:length+1].String(); order[path] == 0 {
				order[path] = i + 1
			}
		}
	}
	return order
}

func (order tomlOrder) convert(v any, path toml.Key) any {
	below := func(key string) toml.Key { return append(slices.Clip(path), key) }
	list := value.NewList()
	switch v := v.(type) {
	case map[string]any:
		keys := slices.SortedFunc(maps.Keys(v), func(a, b string) int {
			return cmp.Or(order[below(a).String()]-order[below(b).String()], cmp.Compare(a, b))
		})
		table := value.NewMap()
		for _, key := range keys {
			table.Set(key, order.convert(v[key], below(key)))
		}
		return table
	case []map[string]any:
		for _, item := range v {
			list.Items = append(list.Items, order.convert(item, path))
		}
	case []any:
		for _, item := range v {
			list.Items = append(list.Items, order.convert(item, path))
		}
	case time.Time:
		return tomlTime(v)
	default:
		return value.From(v)
	}
	return list
}

// tomlTime tells TOML's four kinds of time apart by the zone that the library gives each.
func tomlTime(t time.Time) any {
	clock := time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), time.UTC)
	switch t.Location().String() {
	case "date-local":
		return value.Date{Time: clock}
	case "datetime-local":
		return value.DateTime{Time: clock}
	case "time-local":
		return t.Format("15:04:05.999999")
	}
	return value.DateTime{Time: t, Aware: true}
}
