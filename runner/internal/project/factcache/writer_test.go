package factcache

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
)

func TestAWriterLeavesEachHostsLastFacts(t *testing.T) {
	cache := open(t)
	w := NewWriter(cache, func(err error) { assert.NoError(t, err) })
	const hosts, rounds = 3 * maxWriting, 5
	for i := range hosts * rounds {
		require.NoError(t, w.Save(fmt.Sprint(i%hosts), value.NewMap("round", i/hosts)))
	}
	w.Await()
	for i := range hosts {
		facts, err := cache.Load(fmt.Sprint(i))
		require.NoError(t, err)
		assert.Equal(t, rounds-1, facts.At("round"))
	}
}

func TestAWriterLoadsAndClearsAfterItsSaves(t *testing.T) {
	cache := open(t)
	w := NewWriter(cache, func(err error) { assert.NoError(t, err) })
	require.NoError(t, w.Save("web", value.NewMap("a", 1)))
	facts, err := w.Load("web")
	require.NoError(t, err)
	assert.Equal(t, 1, facts.At("a"))

	require.NoError(t, w.Save("web", value.NewMap("a", 2)))
	require.NoError(t, w.Clear("web"))
	w.Await()
	assert.NoFileExists(t, cache.path("web"))
}

func TestAWriterTellsOfAFault(t *testing.T) {
	cache := open(t)
	require.NoError(t, os.Remove(cache.dir))
	var fault error
	w := NewWriter(cache, func(err error) { fault = err })
	require.NoError(t, w.Save("web", value.NewMap()))
	w.Await()
	assert.ErrorContains(t, fault, "cannot be written")
}
