package lookups

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() { template.RegisterLookup("subelements", subelements, template.Rearranges) }

func subelements(c *call) (pairs []any, err error) {
	if len(c.Terms) < 2 || len(c.Terms) > 3 {
		return nil, errors.New("subelements lookup expects a list of two or three items")
	}
	owners, ok := ownersOf(c.Terms[0])
	path, isText := c.Terms[1].(string)
	if !ok || !isText {
		return nil, errors.New("subelements lookup expects first a dict or a list, second a string pointing to the subkey")
	}
	flags := c.Options
	if len(c.Terms) == 3 {
		flags, ok = c.Terms[2].(*value.Map)
		if !ok {
			return nil, errors.New("the optional third item must be a dict with flags, such as {skip_missing: true}")
		}
	}
	for _, owner := range owners {
		dict, ok := owner.(*value.Map)
		if !ok {
			return nil, fmt.Errorf("subelements lookup expects a dictionary, got '%s'", value.Str(owner))
		} else if wasSkipped(dict) {
			continue
		}
		rest, elements, err := detach(dict, strings.Split(path, "."), flag(flags, "skip_missing", false))
		if err != nil {
			return nil, err
		}
		for _, element := range elements {
			pairs = append(pairs, value.Tuple{rest, element})
		}
	}
	return pairs, nil
}

func wasSkipped(result *value.Map) bool {
	skipped, ok := result.Get("skipped")
	return ok && skipped != false
}

func ownersOf(term any) (owners []any, ok bool) {
	dict, ok := term.(*value.Map)
	if !ok {
		return value.Items(term)
	} else if !wasSkipped(dict) {
		owners = dict.Values()
	}
	return owners, true
}

// detach returns the list at a path, and a copy of owner without it.
func detach(owner *value.Map, path []string, skipMissing bool) (rest *value.Map, elements []any, err error) {
	key := path[0]
	found, ok := owner.Get(key)
	inner, isDict := found.(*value.Map)
	rest = owner.Clone()
	switch {
	case ok && len(path) == 1:
		elements, ok = value.Items(found)
		if !ok {
			return nil, nil, fmt.Errorf("the key %s should point to a list, got '%s'", key, value.Str(found))
		}
		rest.Delete(key)
	case isDict:
		inner, elements, err = detach(inner, path[1:], skipMissing)
		rest.Set(key, inner)
	case skipMissing:
	case ok:
		err = fmt.Errorf("the key %s should point to a dictionary, got '%s'", key, value.Str(found))
	default:
		err = fmt.Errorf("could not find '%s' key in iterated item '%s'", key, value.Str(owner))
	}
	return rest, elements, err
}
