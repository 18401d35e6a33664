package conn

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"syscall"

	"hoist/runner/internal/base/event"
)

const (
	// mostKept bounds the memory of a run over very many hosts.
	mostKept = 4096
	// The open files that a connection needs, with one for its task, and those that the rest of the run does.
	filesOfSocket, filesOfProcess, filesOfRun = 2, 10, 64
)

// fileLimit keeps a fleet of any size within the limit on open files.
type fileLimit struct {
	// files is the limit, which Go has already raised as far as it may.
	files int
	// kept is how many connections stay open before idle ones make way, however high the limit is.
	kept int
	// spawns is set once a host is reached through a program on the controller.
	spawns atomic.Bool
	// freed wakes one waiting task.
	freed  chan struct{}
	warned sync.Once
}

func (l *fileLimit) measure() {
	l.files, l.kept, l.freed = math.MaxInt32, mostKept, make(chan struct{}, 1)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) == nil {
		l.files = int(min(limit.Cur, math.MaxInt32))
	}
}

func (l *fileLimit) announce() {
	select {
	case l.freed <- struct{}{}:
	default:
	}
}

// capacity is how many connections can be open.
func (p *Pool) capacity() int {
	each := filesOfSocket
	if p.dialer.Spawns() || p.limit.spawns.Load() {
		each = filesOfProcess
	}
	return max(1, (p.limit.files-filesOfRun)/each)
}

// makeRoom closes idle connections until one more fits, and reports whether it does. It needs p.mu.
func (p *Pool) makeRoom() bool {
	capacity := p.capacity()
	for _, c := range p.connections {
		if len(p.connections) < min(p.limit.kept, capacity) {
			break
		}
		if c.users == 0 {
			p.retire(c)
		}
	}
	if len(p.connections) >= capacity {
		return false
	}
	p.limit.announce() // there may be room for the next one too
	return true
}

func (p *Pool) awaitRoom(ctx context.Context) error {
	p.limit.warned.Do(func() {
		p.emit(&event.Warning{Text: fmt.Sprintf("The limit of %d open files lets only %d hosts work at once. "+
			"Raise it with ulimit -Hn, or LimitNOFILE in systemd.", p.limit.files, p.capacity())})
	})
	select {
	case <-p.limit.freed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.alive.Done():
		return errPoolClosed
	}
}
