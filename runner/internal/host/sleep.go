package host

import (
	"context"
	"time"

	"hoist/runner/internal/base/await"
)

// Sleep waits for a while, or until the context ends, which is then the error.
func Sleep(ctx context.Context, span time.Duration) error {
	_ = await.Sleep(ctx, span) // its error is the cause, and modules report the plain one
	return ctx.Err()
}
