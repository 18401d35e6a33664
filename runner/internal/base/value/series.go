package value

import (
	"math"
	"slices"
	"strings"
)

// A map up to this size is a record, whose values may each grow.
const recordSize = 64

// Series stores the versions of a value that grows at its end. They share what they have in common, so that
// n versions take the room of the last, and not of n²/2 items. The zero value is ready, and belongs to one goroutine.
type Series struct {
	// These hold the last version. Earlier ones are slices of them, which appending leaves alone.
	text    strings.Builder
	items   []any
	entries []entry

	last   any
	fields map[string]*Series
}

// Add returns a value that is equal to v, to be kept in its place.
func (s *Series) Add(v any) any {
	last := s.last
	s.last = v
	switch v := v.(type) {
	case string:
		return s.addText(v, last)
	case *List:
		return s.addList(v)
	case *Map:
		if v.Len() > recordSize {
			return s.addMap(v)
		}
		return s.addRecord(v)
	}
	return v
}

func (s *Series) addText(text string, last any) string {
	if before, _ := last.(string); before == "" || !strings.HasPrefix(text, before) {
		s.text.Reset()
		return text
	}
	s.text.WriteString(text[s.text.Len():])
	return s.text.String()
}

func (s *Series) addList(list *List) *List {
	known := len(s.items)
	if known == 0 || known > len(list.Items) || !slices.EqualFunc(s.items, list.Items[:known], identical) {
		s.items = slices.Clip(list.Items)
		return list
	}
	s.items = append(s.items, list.Items[known:]...)
	return &List{Items: slices.Clip(s.items), Positions: list.Positions}
}

func (s *Series) addMap(m *Map) *Map {
	known := len(s.entries)
	same := func(a, b entry) bool { return identical(a.key, b.key) && identical(a.value, b.value) }
	if known == 0 || known > len(m.entries) || !slices.EqualFunc(s.entries, m.entries[:known], same) {
		s.entries = slices.Clip(m.entries)
		return m
	}
	s.entries = append(s.entries, m.entries[known:]...)
	return m.withEntries(slices.Clip(s.entries))
}

func (s *Series) addRecord(m *Map) *Map {
	if m.Len() == 0 {
		return m
	}
	fields := make(map[string]*Series, len(m.entries))
	entries := slices.Clone(m.entries)
	for i, e := range entries {
		name, named := e.key.(string)
		if !named {
			continue
		}
		field := s.fields[name]
		if field == nil {
			field = &Series{last: e.value}
		} else if !identical(field.last, e.value) {
			entries[i].value = field.Add(e.value)
		}
		fields[name] = field
	}
	s.fields = fields
	return m.withEntries(entries)
}

func (m *Map) withEntries(entries []entry) *Map {
	return &Map{entries: entries, positions: m.positions, doubts: m.doubts, Pos: m.Pos}
}

// identical reports whether nothing can tell two values apart. It does not look into containers, and may miss a pair.
func identical(a, b any) bool {
	switch a := a.(type) {
	case nil, bool, int, string, *List, *Map:
		return a == b
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	}
	return false
}
