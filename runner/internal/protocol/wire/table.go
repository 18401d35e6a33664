package wire

import "sync"

// table holds the open requests or streams of a connection by id.
type table[T any] struct {
	mu      sync.Mutex
	entries map[uint32]*T
	last    uint32
}

// add stores an entry under a new id.
func (t *table[T]) add(entry *T) uint32 {
	t.mu.Lock()
	t.last++
	id := t.last
	t.mu.Unlock()
	t.put(id, entry)
	return id
}

// put stores an entry under an id that the other side chose.
func (t *table[T]) put(id uint32, entry *T) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries == nil {
		t.entries = map[uint32]*T{}
	}
	t.entries[id] = entry
}

func (t *table[T]) get(id uint32) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries[id]
}

func (t *table[T]) remove(id uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, id)
}
