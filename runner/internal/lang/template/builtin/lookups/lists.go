package lookups

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/pyrandom"
)

func init() {
	const mode = template.Rearranges | jinja.Lazy
	template.RegisterLookup("list", func(c *call) ([]any, error) { return c.Terms, nil }, mode)
	template.RegisterLookup("items", func(c *call) ([]any, error) { return spread(c.Terms...), nil }, mode)
	template.RegisterLookup("flattened community.general.flattened", func(c *call) ([]any, error) { return flatten(c.Terms), nil }, template.Rearranges)
	template.RegisterLookup("indexed_items", indexedItems, mode)
	template.RegisterLookup("dict", dictItems, mode)
	template.RegisterLookup("nested", nested, mode)
	template.RegisterLookup("together", together, mode)
	template.RegisterLookup("random_choice", randomChoice, mode)
}

// spread flattens one level.
func spread(terms ...any) (items []any) {
	for _, term := range terms {
		if jinja.IsMapping(term) { // to open it would copy it
			items = append(items, term)
		} else if inner, ok := value.Items(jinja.Open(term)); ok {
			items = append(items, inner...)
		} else {
			items = append(items, term)
		}
	}
	return items
}

// flatten flattens every level. The words None and null end their list, as in community.general.
func flatten(terms []any) (items []any) {
	for _, term := range terms {
		list, isList := term.(*value.List)
		for isList && len(list.Items) == 1 {
			term = list.Items[0]
			list, isList = term.(*value.List)
		}
		if isList {
			items = append(items, flatten(list.Items)...)
		} else if text, _ := term.(string); text == "None" || text == "null" {
			break
		} else {
			items = append(items, term)
		}
	}
	return items
}

func indexedItems(c *call) ([]any, error) {
	items := spread(c.Terms...)
	for i, item := range items {
		items[i] = value.Tuple{i, item}
	}
	return items, nil
}

func dictItems(c *call) (items []any, err error) {
	for _, term := range c.Terms {
		dict, ok := jinja.Open(term).(*value.Map)
		if !ok {
			return nil, fmt.Errorf("the 'dict' lookup plugin expects a dictionary, not %s", value.TypeName(term))
		}
		for key, v := range dict.All() {
			items = append(items, value.NewMap("key", key, "value", v))
		}
	}
	return items, nil
}

func columns(terms []any) ([][]any, error) {
	if len(terms) == 0 {
		return nil, errors.New("it requires at least one list")
	}
	lists := make([][]any, len(terms))
	for i, term := range terms {
		var err error
		lists[i], err = jinja.Iterate(term)
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// nested gives every combination. Each step flattens a level, so a list within a list is merged into its row.
func nested(c *call) ([]any, error) {
	lists, err := columns(c.Terms)
	if err != nil {
		return nil, err
	}
	rows := lists[0]
	for _, list := range lists[1:] {
		if len(rows)*len(list) > jinja.MaxItems {
			return nil, errTooMany
		}
		var longer []any
		for _, row := range rows {
			for _, item := range list {
				longer = append(longer, value.NewList(spread(row, item)...))
			}
		}
		rows = longer
	}
	items := make([]any, len(rows))
	for i, row := range rows {
		cells, err := jinja.Iterate(row)
		if err != nil {
			return nil, err
		}
		items[i] = value.NewList(spread(cells...)...)
	}
	return items, nil
}

var errTooMany = &jinja.LimitError{Msg: "the result would have more than ten million items"}

func together(c *call) (rows []any, err error) {
	lists, err := columns(c.Terms)
	for i := 0; ; i++ {
		cells, more := make([]any, len(lists)), false
		for at, list := range lists {
			if i < len(list) {
				cells[at], more = list[i], true
			}
		}
		if !more {
			return rows, err
		}
		rows = append(rows, value.NewList(spread(cells...)...))
	}
}

func randomChoice(c *call) ([]any, error) {
	if len(c.Terms) == 0 {
		return nil, nil
	}
	return []any{c.Terms[pyrandom.Replayable(c.Templar.Chance(c.Pos)).Below(len(c.Terms))]}, nil
}
