package filters

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

func init() {
	Register("combine", "*terms, recursive=False, list_merge='replace', **others", combine, jinja.Lazy)
}

type merger struct {
	recursive bool
	lists     string
}

func combine(c *call) (any, error) {
	if c.Keywords.Len() > 0 {
		return nil, phrase("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	terms, err := flattened(c.Rest, 1, true)
	if err != nil || len(terms) == 0 {
		return value.NewMap(), err
	}
	m := merger{recursive: c.Bool("recursive"), lists: c.Str("list_merge")}
	ways := []string{"replace", "keep", "append", "prepend", "append_rp", "prepend_rp"}
	if len(terms) > 1 && !slices.Contains(ways, m.lists) {
		return nil, fmt.Errorf("'list_merge' must be one of %s, not '%s'", strings.Join(ways, ", "), m.lists)
	}
	// Merging is not associative where a key changes its type, and it starts from the right.
	result := terms[len(terms)-1]
	for _, low := range slices.Backward(terms[:len(terms)-1]) {
		result, err = m.dicts(low, result, 0)
		if err != nil {
			return nil, err
		}
	}
	// An undefined value makes the whole result undefined, which `default` can then replace.
	if merged, ok := result.(*value.Map); ok && len(terms) > 1 {
		for _, v := range merged.All() {
			if _, err := defined(v); err != nil {
				return nil, err
			}
		}
	}
	return result, nil
}

func (m merger) dicts(lowTerm, highTerm any, depth int) (any, error) {
	for _, term := range []any{lowTerm, highTerm} {
		if !jinja.IsMapping(term) {
			return nil, wrongType(term, "failed to combine variables, expected dicts but got a '%s'")
		}
	}
	if depth > value.MaxDepth {
		return nil, errTooDeep
	}
	low, high := jinja.Open(lowTerm).(*value.Map), jinja.Open(highTerm).(*value.Map)
	// Equal dicts are not merged, so their lists are not appended to themselves.
	if same, err := jinja.Equal(low, high); same && err == nil {
		return high.Clone(), nil
	}
	result := low.Clone()
	for key, v := range high.All() {
		if old, both := low.GetKey(key); both && (m.recursive || m.lists != "replace") {
			var err error
			v, err = m.values(old, v, depth)
			if err != nil {
				return nil, err
			}
		}
		result.SetKey(key, v)
	}
	return result, nil
}

func (m merger) values(low, high any, depth int) (any, error) {
	low, high = jinja.Open(low), jinja.Open(high)
	if m.recursive && jinja.IsMapping(low) && jinja.IsMapping(high) {
		return m.dicts(low, high, depth+1)
	}
	older, lowIsList := low.(*value.List)
	newer, highIsList := high.(*value.List)
	switch {
	case !lowIsList || !highIsList || m.lists == "replace":
		return high, nil
	case m.lists == "keep":
		return low, nil
	}
	var kept []any
	for _, item := range older.Items {
		if strings.HasSuffix(m.lists, "_rp") {
			if repeated, err := jinja.Contains(newer, item); err != nil {
				return nil, err
			} else if repeated {
				continue
			}
		}
		kept = append(kept, item)
	}
	if strings.HasPrefix(m.lists, "append") {
		return value.NewList(slices.Concat(kept, newer.Items)...), nil
	}
	return value.NewList(slices.Concat(newer.Items, kept)...), nil
}
