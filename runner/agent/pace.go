package agent

import (
	"context"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
)

const (
	// Each processor that Go uses costs memory, and a host's own work comes first.
	maxProcessors = 8
	// A request that lasts this long may have work for several processors.
	longRequest = 20 * time.Millisecond
)

// processors keeps the agent on one processor unless a request is long. For a short one, waking other threads costs more than they do.
type processors struct {
	most int

	mu   sync.Mutex
	long int
}

func useOneProcessor() *processors {
	return &processors{most: min(runtime.GOMAXPROCS(1), maxProcessors)}
}

// widening returns a handler whose long requests get all the processors.
func (p *processors) widening(handle wire.Handler) wire.Handler {
	return func(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
		timer := time.AfterFunc(longRequest, func() { p.countLong(1) })
		defer func() {
			if !timer.Stop() {
				p.countLong(-1)
			}
		}()
		return handle(ctx, request, peer)
	}
}

func (p *processors) countLong(change int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.long += change
	if p.long > 0 {
		runtime.GOMAXPROCS(p.most)
	} else {
		runtime.GOMAXPROCS(1)
	}
}

// delayFirstCollection lets the heap grow to 16 MB, not 4, before Go first collects it. Many runs end before that.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
