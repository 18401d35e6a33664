package nss

import (
	"context"
	"sync"
	"time"

	"hoist/runner/internal/base/filestamp"
)

// Go looks at the name service's files again when it has not done so for 5 s.
const goRereadsAfter = 5100 * time.Millisecond

// configuration stands for the content of the files that Go's resolver keeps.
type configuration [3]filestamp.Stamp

func (s *service) stamps() configuration {
	return configuration{filestamp.Of(s.path("hosts")), filestamp.Of(s.path("resolv.conf")), filestamp.Of(s.path("nsswitch.conf"))}
}

// goResolver tracks what Go's own resolver has read.
type goResolver struct {
	mu   sync.Mutex
	read configuration
	// used is when it was last asked, or zero.
	used time.Time
	// changed is set for good once the files have changed under it.
	changed bool
}

// isCurrent reports whether the files are as Go first read them.
func (g *goResolver) isCurrent(now configuration) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.used.IsZero() || !g.changed && g.read == now
}

// catchUp comes before each use. It waits only where the files have just changed and there is no getent to ask.
func (g *goResolver) catchUp(ctx context.Context, now configuration) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.used.IsZero() && g.read != now {
		g.changed = true
		select {
		case <-time.After(goRereadsAfter - time.Since(g.used)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	g.read, g.used = now, time.Now()
	return nil
}
