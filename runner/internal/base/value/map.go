package value

import (
	"iter"
	"maps"
	"math"
	"math/big"
	"slices"

	"hoist/runner/internal/base/diag"
)

// Map is a mapping that keeps insertion order, with Python's rules for equal keys.
// A nil *Map reads as empty. Any number of goroutines may read at once.
//
// Only the code that made a Map, by NewMap or Clone, may write it, and only until it hands it on. One that came from a loader, a scope,
// a template or an event is shared, at every depth: clone the level that is to change. Positions count as content, so SetPos and Update
// are writes and PosOf is a read. The one exception is the variables that tasks have set in a vars.Host, which its lock guards.
type Map struct {
	entries   []entry
	index     keyIndex
	positions map[string]diag.Pos
	doubts    *keyDoubt
	// Pos is where the mapping was written, if a parser made it.
	Pos diag.Pos
}

type entry struct{ key, value any }

// NewMap returns a map of alternating keys and values.
func NewMap(pairs ...any) *Map {
	m := &Map{}
	m.Grow(len(pairs) / 2) // which keeps the room that the allocator rounds up to
	for i := 0; i+1 < len(pairs); i += 2 {
		m.SetKey(pairs[i], pairs[i+1])
	}
	return m
}

type printedKey string

// hashable maps keys that Python holds equal (1, 1.0, true) to one comparable Go value.
func hashable(key any) any {
	switch k := key.(type) {
	case string, int, nil:
		return key
	case bool:
		if k {
			return 1
		}
		return 0
	case float64:
		if k == math.Trunc(k) && math.Abs(k) < 1<<62 {
			return int(k)
		}
		return key
	case *big.Int:
		return printedKey(k.String())
	}
	return printedKey(Repr(key))
}

func (m *Map) findString(key string, inOrder int) int {
	if m == nil {
		return -1
	}
	if places := m.index.forSearch(m.entries, inOrder); places != nil {
		if i, ok := places[key]; ok {
			return i
		}
		return -1
	}
	for i := range m.entries {
		if k, ok := m.entries[i].key.(string); ok && k == key {
			return i
		}
	}
	return -1
}

func (m *Map) find(key any, inOrder int) int {
	if name, ok := key.(string); ok || m == nil {
		return m.findString(name, inOrder)
	}
	key = hashable(key)
	if places := m.index.forSearch(m.entries, inOrder); places != nil {
		if i, ok := places[key]; ok {
			return i
		}
		return -1
	}
	return slices.IndexFunc(m.entries, func(e entry) bool { return hashable(e.key) == key })
}

// Len returns the number of entries.
func (m *Map) Len() int {
	if m == nil {
		return 0
	}
	return len(m.entries)
}

// Get returns the value under a string key.
func (m *Map) Get(key string) (any, bool) {
	if i := m.findString(key, readsInOrder); i >= 0 {
		return m.entries[i].value, true
	}
	return nil, false
}

// At returns the value under a string key, or nil.
func (m *Map) At(key string) any {
	v, _ := m.Get(key)
	return v
}

// StrOr returns the Str of the value under a key, or fallback if that is missing or null.
func (m *Map) StrOr(key, fallback string) string {
	if v := m.At(key); v != nil {
		return Str(v)
	}
	return fallback
}

// BoolOr returns the value under a key as ParseBool reads it, or fallback if it is no boolean.
func (m *Map) BoolOr(key string, fallback bool) bool {
	if flag, ok := ParseBool(m.At(key)); ok {
		return flag
	}
	return fallback
}

// Has reports whether a string key is present.
func (m *Map) Has(key string) bool { return m.findString(key, readsInOrder) >= 0 }

// GetKey returns the value under a key of any type.
func (m *Map) GetKey(key any) (any, bool) {
	if i := m.find(key, readsInOrder); i >= 0 {
		return m.entries[i].value, true
	}
	return nil, false
}

// Set stores a value under a string key. An existing key keeps its place.
func (m *Map) Set(key string, v any) { m.SetKey(key, v) }

// SetKey stores a value under a key of any type.
func (m *Map) SetKey(key, v any) {
	if i := m.find(key, writesInOrder); i >= 0 {
		m.entries[i].value = v
		return
	}
	m.entries = append(m.entries, entry{key, v})
	m.index.add(key, len(m.entries)-1)
}

// SetEntry replaces the i-th value.
func (m *Map) SetEntry(i int, v any) { m.entries[i].value = v }

// Grow makes room for n more entries.
func (m *Map) Grow(n int) { m.entries = slices.Grow(m.entries, n) }

// Delete removes a key, and returns the value that it had.
func (m *Map) Delete(key any) (any, bool) {
	i := m.find(key, writesInOrder)
	if i < 0 {
		return nil, false
	}
	old := m.entries[i].value
	m.entries = slices.Delete(m.entries, i, i+1)
	m.index.drop()
	return old, true
}

// Entry returns the i-th key and value.
func (m *Map) Entry(i int) (key, v any) { return m.entries[i].key, m.entries[i].value }

// All yields the keys and values in order.
func (m *Map) All() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i := 0; i < m.Len() && yield(m.entries[i].key, m.entries[i].value); i++ {
		}
	}
}

// Fields is All with each key as text.
func (m *Map) Fields() iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for i := 0; i < m.Len() && yield(Str(m.entries[i].key), m.entries[i].value); i++ {
		}
	}
}

// Keys returns the keys as text, in order.
func (m *Map) Keys() []string {
	keys := make([]string, 0, m.Len())
	for key := range m.Fields() {
		keys = append(keys, key)
	}
	return keys
}

// RawKeys returns the keys as they are, in order.
func (m *Map) RawKeys() []any {
	keys := make([]any, m.Len())
	for i := range keys {
		keys[i] = m.entries[i].key
	}
	return keys
}

// Values returns the values, in order.
func (m *Map) Values() []any {
	values := make([]any, m.Len())
	for i := range values {
		values[i] = m.entries[i].value
	}
	return values
}

// Clone returns a shallow copy, which is never nil.
func (m *Map) Clone() *Map {
	if m == nil {
		return &Map{}
	}
	return &Map{entries: slices.Clone(m.entries), positions: maps.Clone(m.positions), doubts: m.doubts, Pos: m.Pos}
}

// CloneEntries is Clone without positions and doubts.
func (m *Map) CloneEntries() *Map {
	if m == nil {
		return &Map{}
	}
	return &Map{entries: slices.Clone(m.entries)}
}

// Update stores every entry of other, with its position.
func (m *Map) Update(other *Map) {
	if other == nil {
		return
	}
	for _, e := range other.entries {
		m.SetKey(e.key, e.value)
	}
	for key, pos := range other.positions {
		m.SetPos(key, pos)
	}
}

// SetPos records where a key was written.
func (m *Map) SetPos(key string, pos diag.Pos) {
	if m.positions == nil {
		m.positions = map[string]diag.Pos{}
	}
	m.positions[key] = pos
}

// PosOf returns where a key was written, or else where the map was.
func (m *Map) PosOf(key string) diag.Pos {
	if m == nil {
		return diag.Pos{}
	}
	if pos, ok := m.positions[key]; ok {
		return pos
	}
	return m.Pos
}

// Merge returns low overlaid with high, merging the maps that both hold under one key.
func Merge(low, high *Map) *Map {
	merged := low.Clone()
	merged.Update(high)
	for key, v := range high.All() {
		old, _ := low.GetKey(key)
		oldMap, wasMap := old.(*Map)
		if newMap, isMap := v.(*Map); wasMap && isMap {
			merged.SetKey(key, Merge(oldMap, newMap))
		}
	}
	return merged
}
