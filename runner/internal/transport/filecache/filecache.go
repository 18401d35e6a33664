// Package filecache parses a file once for all hosts, and again if a task changes it.
package filecache

import (
	"io/fs"
	"os"
	"sync"
)

// Cache holds parsed files by path. The zero value is ready, and is safe for concurrent use.
type Cache[T any] struct {
	mu      sync.Mutex
	entries map[string]entry[T]
}

type entry[T any] struct {
	info   fs.FileInfo
	parsed T
}

// Get returns what parse made of the file as it is now.
func (c *Cache[T]) Get(path string, parse func(data []byte, info fs.FileInfo) T) (parsed T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	info, err := os.Stat(path)
	if err != nil {
		return parsed, err
	}
	if old, ok := c.entries[path]; ok && unchanged(old.info, info) {
		return old.parsed, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return parsed, err
	}
	if c.entries == nil {
		c.entries = map[string]entry[T]{}
	}
	parsed = parse(data, info)
	c.entries[path] = entry[T]{info, parsed}
	return parsed, nil
}

func unchanged(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
