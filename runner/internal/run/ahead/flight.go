package ahead

import (
	"context"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/wire"
)

// flight makes a plan and sends its probes, while the request that it goes with is under way.
type flight struct {
	plan   *Plan
	cancel context.CancelFunc
	began  time.Time
	// guessed is closed once the plan is complete, and ended once the fields below are too.
	guessed, ended chan struct{}

	guessTime time.Duration
	asked     conn.Asked
	until     time.Time
	replies   []wire.Reply
}

func startFlight(ctx context.Context, plan *Plan, ticket uint64, guess Guess) *flight {
	ctx, cancel := context.WithCancel(ctx)
	f := &flight{plan: plan, cancel: cancel, began: time.Now(), guessed: make(chan struct{}), ended: make(chan struct{})}
	go func() {
		defer close(f.ended)
		plan.fill(ctx, guess)
		f.guessTime = plan.age()
		close(f.guessed)
		if len(plan.probes) > 0 {
			f.asked, f.until = plan.target.Now(), plan.host.reader.Now().Add(standsFor)
			f.replies = plan.target.Probe(ctx, ticket, plan.probes)
		}
	}()
	return f
}

// await reports whether the flight has ended. It gives up on a guess that is stuck in one task, and on answers that would be too old.
func (f *flight) await(ctx context.Context) bool {
	defer f.cancel()
	return closedBy(ctx, f.guessed, f.began.Add(stuckGuess)) && closedBy(ctx, f.ended, f.began.Add(standsFor))
}

func closedBy(ctx context.Context, done <-chan struct{}, deadline time.Time) bool {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	select {
	case <-done:
	case <-ctx.Done():
	}
	return await.Closed(done)
}
