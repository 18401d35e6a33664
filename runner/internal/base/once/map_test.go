package once

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKeyIsComputedOnce(t *testing.T) {
	var doubles Map[int, int]
	var calls atomic.Int32
	var group sync.WaitGroup
	for i := range 100 {
		group.Go(func() {
			got, err := doubles.Get(i%5, func() (int, error) {
				calls.Add(1)
				return 2 * (i % 5), nil
			})
			assert.NoError(t, err)
			assert.Equal(t, 2*(i%5), got)
		})
	}
	group.Wait()
	assert.EqualValues(t, 5, calls.Load())
}
