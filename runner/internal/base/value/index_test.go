package value

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

func numbered(size int) *Map {
	m := NewMap()
	for i := range size {
		m.Set(Str(i), i)
	}
	return m
}

func TestAMapHasNoIndexUntilItIsSearchedOften(t *testing.T) {
	assert.Nil(t, numbered(40).index.places.Load(), "a record")
	large := numbered(1000)
	assert.NotNil(t, large.index.places.Load())
	copied := large.Clone()
	copied.Set("more", 1)
	assert.Nil(t, copied.index.places.Load())
	assert.False(t, large.Has("more"))
}

func TestReadersBuildAnIndexTogether(t *testing.T) {
	m := numbered(200).Clone()
	var readers sync.WaitGroup
	for range 8 {
		readers.Go(func() {
			for i := range 200 {
				assert.Equal(t, i, m.At(Str(i)))
			}
		})
	}
	readers.Wait()
	assert.NotNil(t, m.index.places.Load())
}
