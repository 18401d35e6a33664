package secret

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// sealed holds the vaults that nothing has needed yet. Opening one costs a key derivation, so it waits until there is text to mask.
type sealed struct {
	// waiting counts the vaults in queue and those that are being opened.
	waiting atomic.Int64
	mu      sync.Mutex
	queue   []func()
	// turn makes each caller of OpenSealed wait for the one that does the work.
	turn sync.Mutex
}

// AddSealed has OpenSealed call open, which adds a vault's values. It may call AddSealed, but must report no event.
func (s *Set) AddSealed(open func()) {
	if s == nil {
		return
	}
	s.sealed.mu.Lock()
	defer s.sealed.mu.Unlock()
	s.sealed.queue = append(s.sealed.queue, open)
	s.sealed.waiting.Add(1)
}

// HasSealed reports whether OpenSealed has anything to do.
func (s *Set) HasSealed() bool { return s != nil && s.sealed.waiting.Load() > 0 }

// OpenSealed returns once the values of every vault given to AddSealed are known.
func (s *Set) OpenSealed() {
	if !s.HasSealed() {
		return
	}
	s.sealed.turn.Lock()
	defer s.sealed.turn.Unlock()
	opened := 0
	for queue := s.sealed.take(); queue != nil; queue = s.sealed.take() {
		runAll(queue)
		opened += len(queue)
	}
	s.sealed.waiting.Add(-int64(opened))
}

func (s *sealed) take() []func() {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.queue
	s.queue = nil
	return queue
}

func runAll(jobs []func()) {
	var workers sync.WaitGroup
	count := min(runtime.GOMAXPROCS(0), len(jobs))
	for first := range count {
		workers.Go(func() {
			for i := first; i < len(jobs); i += count {
				jobs[i]()
			}
		})
	}
	workers.Wait()
}
