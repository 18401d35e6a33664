package factcache

import (
	"maps"
	"slices"
	"sync"

	"hoist/runner/internal/base/value"
)

// maxWriting is how many files wait for the disk at once.
const maxWriting = 8

// Writer is a cache whose Save does not wait for the disk. It is safe for concurrent use.
type Writer struct {
	cache *Cache
	fault func(error)
	turns chan struct{}

	mu sync.Mutex
	// unsaved has each host whose file is being written. The value is the facts to write next, or nil.
	unsaved map[string]*value.Map
	saved   sync.Cond
}

// NewWriter returns a writer that tells fault of each file that cannot be written. Await it before the process ends.
func NewWriter(cache *Cache, fault func(error)) *Writer {
	w := &Writer{cache: cache, fault: fault, turns: make(chan struct{}, maxWriting), unsaved: map[string]*value.Map{}}
	w.saved.L = &w.mu
	return w
}

// Save replaces a host's facts, which must not change from now on.
func (w *Writer) Save(host string, facts *value.Map) error {
	if facts == nil {
		facts = value.NewMap()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, writing := w.unsaved[host]; !writing {
		go w.write(host)
	}
	w.unsaved[host] = facts
	return nil
}

func (w *Writer) write(host string) {
	w.turns <- struct{}{}
	defer func() { <-w.turns }()
	for facts := w.takeNext(host); facts != nil; facts = w.takeNext(host) {
		if err := w.cache.Save(host, facts); err != nil {
			w.fault(err)
		}
	}
}

func (w *Writer) takeNext(host string) *value.Map {
	w.mu.Lock()
	defer w.mu.Unlock()
	facts := w.unsaved[host]
	w.unsaved[host] = nil
	if facts == nil {
		delete(w.unsaved, host)
		w.saved.Broadcast()
	}
	return facts
}

// Load is Cache.Load, once the host's file is written.
func (w *Writer) Load(host string) (*value.Map, error) {
	w.awaitHost(host)
	return w.cache.Load(host)
}

// Clear is Cache.Clear, once the host's file is written.
func (w *Writer) Clear(host string) error {
	w.awaitHost(host)
	return w.cache.Clear(host)
}

func (w *Writer) awaitHost(host string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, writing := w.unsaved[host]; writing; _, writing = w.unsaved[host] {
		w.saved.Wait()
	}
}

// Await returns once the files hold all that has been saved before it. Call it before anything else may read them.
func (w *Writer) Await() {
	w.mu.Lock()
	hosts := slices.Collect(maps.Keys(w.unsaved))
	w.mu.Unlock()
	for _, host := range hosts {
		w.awaitHost(host)
	}
}
