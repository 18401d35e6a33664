// Package once shares work among goroutines.
package once

import "sync"

// Map works out each key's value once, however many goroutines ask for it, and keeps an error too. The zero value is ready.
type Map[K comparable, V any] struct{ results sync.Map }

// Get returns what compute gave for the key, which may have been another caller's compute.
func (m *Map[K, V]) Get(key K, compute func() (V, error)) (V, error) {
	result, _ := m.results.LoadOrStore(key, sync.OnceValues(compute))
	return result.(func() (V, error))()
}
