package host

import (
	"context"
	"time"
)

// Sleep waits for a while, or until the context ends, which is then the error.
func Sleep(ctx context.Context, span time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(span):
	}
	return ctx.Err()
}
