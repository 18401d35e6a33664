package agent

import (
	"context"
	"runtime"
	"runtime/metrics"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
)

func TestOnlyALongRequestGetsMoreProcessors(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	synctest.Test(t, func(t *testing.T) {
		handle := useOneProcessor().widening(func(context.Context, wire.Request, wire.Peer) *value.Map {
			assert.Equal(t, 1, runtime.GOMAXPROCS(0))
			time.Sleep(2 * longRequest)
			assert.Equal(t, 3, runtime.GOMAXPROCS(0))
			return nil
		})
		handle(t.Context(), wire.Request{}, wire.Peer{})
		assert.Equal(t, 1, runtime.GOMAXPROCS(0))
	})
}

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	usual := percent()
	runtime.GC()
	delayFirstCollection()
	assert.Greater(t, percent(), usual)
	runtime.GC()
	assert.Eventually(t, func() bool { return percent() == usual }, time.Minute, time.Millisecond)
}
