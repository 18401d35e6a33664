package tally

import (
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

// SetStats records custom statistics. It replaces maps rather than change them, since earlier recaps share them.
func (t *Tally) SetStats(host string, effect action.SetStats) {
	if !effect.PerHost {
		host = "_run"
	}
	old, _ := t.custom.At(host).(*value.Map)
	data := old.Clone()
	for name, v := range effect.Data.Fields() {
		if before, ok := data.Get(name); ok && effect.Aggregate {
			v = sum(before, v)
		}
		data.Set(name, v)
	}
	if data.Len() > 0 {
		t.custom = t.custom.Clone()
		t.custom.Set(host, data)
	}
}

// sum adds two statistics of one type. Of two types, the first stays.
func sum(a, b any) any {
	if value.TypeName(a) != value.TypeName(b) {
		return a
	}
	switch a := a.(type) {
	case *value.Map:
		more, _ := b.(*value.Map)
		return value.Merge(a, more)
	case *value.List:
		return value.NewList(slices.Concat(a.Items, value.Listify(b))...)
	case string:
		return a + value.Str(b)
	case int:
		more, _ := b.(int)
		return a + more
	case float64:
		more, _ := b.(float64)
		return a + more
	}
	return b
}
