package jinja

import (
	"errors"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
)

func init() {
	filters.add("sort", "value, reverse=False, case_sensitive=False, attribute=None", inPlace, sortFilter)
	filters.add("dictsort", "value, case_sensitive=False, by='key', reverse=False", inPlace, func(c *Call) (any, error) {
		part := slices.Index([]string{"key", "value"}, c.Str("by"))
		if part < 0 {
			return nil, errors.New(`you can only sort by either "key" or "value"`)
		}
		return sorted(pairsOf(c.Map("value")), sortKey(c, part, nil), c.Bool("reverse"))
	})
	filters.add("min max", "value, case_sensitive=False, attribute=None", inPlace, extremeFilter)
	filters.add("unique", "value, case_sensitive=False, attribute=None", inPlace, uniqueFilter)
	filters.add("groupby", "value, attribute, default=None, case_sensitive=False", inPlace, groupByFilter)
}

func sorted(items []any, key func(any) any, reverse bool) (any, error) {
	items, err := Sort(items, key, reverse)
	return value.NewList(items...), err
}

// sortKey returns what elements are compared by: an attribute if path is set, in lower case unless case_sensitive.
func sortKey(c *Call, path, otherwise any) func(any) any {
	fold := !c.Bool("case_sensitive")
	return func(v any) any {
		if path != nil {
			v = pathOr(v, path, otherwise)
		}
		if text, ok := peek(v).(string); ok && fold {
			return lower(text)
		}
		return v
	}
}

func sortFilter(c *Call) (any, error) {
	keys := []func(any) any{sortKey(c, c.Arg("attribute"), nil)}
	if paths, ok := c.Arg("attribute").(string); ok {
		keys = nil
		for path := range strings.SplitSeq(paths, ",") {
			keys = append(keys, sortKey(c, path, nil))
		}
	}
	// As parts of a tuple, keys that are equal need no order: a list of equal dicts sorts.
	return sorted(c.Items("value"), func(v any) any {
		parts := make(value.Tuple, len(keys))
		for i, key := range keys {
			parts[i] = key(v)
		}
		return parts
	}, c.Bool("reverse"))
}

func extremeFilter(c *Call) (any, error) {
	items, key, operator := c.Items("value"), sortKey(c, c.Arg("attribute"), nil), "<"
	if len(items) == 0 {
		return Missing("No aggregated item, sequence was empty."), nil
	} else if c.function.Name == "max" {
		operator = ">"
	}
	best := items[0]
	for _, element := range items[1:] {
		if must(relate(operator, key(element), key(best))) {
			best = element
		}
	}
	return best, nil
}

// uniqueFilter also takes lists and dicts. If there are any, text is compared with its case.
func uniqueFilter(c *Call) (any, error) {
	items, key := c.Items("value"), sortKey(c, c.Arg("attribute"), nil)
	if c.Arg("attribute") == nil && slices.ContainsFunc(items, func(v any) bool { return CheckHashable(peek(v)) != nil }) {
		key = force
	}
	seen, kept := value.NewMap(), value.NewList()
	texts := make(map[string]struct{}, len(items))
	for _, element := range items {
		identity := must(Plain(key(element)))
		if text, isText := identity.(string); isText {
			before := len(texts)
			texts[text] = struct{}{}
			if len(texts) > before {
				kept.Items = append(kept.Items, element)
			}
			continue
		}
		if CheckHashable(identity) != nil {
			identity = value.Tuple{nil, value.JSON(identity, value.JSONOptions{SortKeys: true})}
		}
		// Values that are written alike in JSON may still differ, so each bucket is searched.
		bucket, _ := seen.GetKey(identity)
		if alike, _ := bucket.([]any); must(indexOf(alike, key(element))) < 0 {
			seen.SetKey(identity, append(alike, key(element)))
			kept.Items = append(kept.Items, element)
		}
	}
	return kept, nil
}

func groupByFilter(c *Call) (any, error) {
	key := sortKey(c, c.Arg("attribute"), c.Arg("default"))
	groups := value.NewList()
	var members *value.List
	for _, element := range must(Sort(c.Items("value"), key, false)) {
		if members == nil || !must(Equal(key(members.Items[0]), key(element))) {
			members = value.NewList()
			grouper := pathOr(element, c.Arg("attribute"), c.Arg("default"))
			groups.Items = append(groups.Items, &record{[]string{"grouper", "list"}, value.Tuple{grouper, members}})
		}
		members.Items = append(members.Items, element)
	}
	return groups, nil
}
