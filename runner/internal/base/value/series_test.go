package value

import (
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
)

func TestTheVersionsInASeriesStayAsTheyWereAdded(t *testing.T) {
	long := NewMap()
	for i := range 2 * recordSize {
		long.SetKey(i, i)
	}
	longer, changed, other := long.Clone(), long.Clone(), long.Clone()
	longer.Set("more", 1)
	changed.SetKey(3, true)
	other.Set("other", 2)
	versions := []any{
		NewList(1), NewList(1, 2), NewList(1, 2, 3), NewList(1, 2, 4), NewList(1, 2), NewList(true, 2, 5), NewList(),
		NewList(0.0), NewList(math.Copysign(0, -1), 1), NewList(Tuple{1}), NewList(Tuple{1}, 2),
		"a", "ab", "abc", "abd", "abde", 1, "abdef", "", "x", long, longer, other, changed, NewMap(), nil,
	}
	var series Series
	var kept []any
	for _, v := range versions {
		kept = append(kept, series.Add(NewMap("x", v)))
	}
	for i, v := range versions {
		assert.Equal(t, Repr(NewMap("x", v)), Repr(kept[i]))
	}
}

func TestTheVersionsInASeriesShareTheirStorage(t *testing.T) {
	var series Series
	list, mapping, text := NewList(), NewMap(), ""
	lists, mappings, texts := map[*any]bool{}, map[*entry]bool{}, map[*byte]bool{}
	for i := range 1000 {
		list, mapping, text = NewList(append(slices.Clone(list.Items), NewMap("n", i))...), mapping.Clone(), text+"word "
		mapping.SetKey(i, i)
		kept := series.Add(NewMap("list", list, "nested", NewMap("mapping", mapping), "text", text)).(*Map)
		lists[&kept.At("list").(*List).Items[0]] = true
		mappings[&kept.At("nested").(*Map).At("mapping").(*Map).entries[0]] = true
		texts[unsafe.StringData(kept.At("text").(string))] = true
	}
	assert.Less(t, len(lists), 30)
	assert.Less(t, len(mappings), recordSize+30)
	assert.Less(t, len(texts), 30)
}
