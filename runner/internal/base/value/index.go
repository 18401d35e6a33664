package value

import "sync/atomic"

// An index costs more memory than the entries do, and most maps are records or copies that are hardly searched.
// So a map is searched in order until it has been searched often.
const (
	searchesBeforeIndex = 16
	// Up to these sizes a map gets no index from being read, and none from being written.
	readsInOrder, writesInOrder = 12, 64
)

// keyIndex finds a map's entries by their hashable keys. Any reader may build it, and only the map's writer changes it.
type keyIndex struct {
	places   atomic.Pointer[map[any]int]
	searches atomic.Int32
}

// forSearch counts a search of more than inOrder entries, and returns the index, or nil if they are to be searched in order.
func (x *keyIndex) forSearch(entries []entry, inOrder int) map[any]int {
	if places := x.places.Load(); places != nil {
		return *places
	}
	if len(entries) <= inOrder || x.searches.Add(1) <= searchesBeforeIndex {
		return nil
	}
	places := make(map[any]int, len(entries))
	for i, e := range entries {
		places[hashable(e.key)] = i
	}
	x.places.Store(&places)
	return places
}

func (x *keyIndex) add(key any, place int) {
	if places := x.places.Load(); places != nil {
		(*places)[hashable(key)] = place
	}
}

func (x *keyIndex) drop() {
	x.places.Store(nil)
	x.searches.Store(0)
}
