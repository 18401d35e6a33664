package ahead

import (
	"context"
	"sync"
	"time"
)

// flight makes a plan and sends its probes, while the request that it goes with is under way.
type flight struct {
	cancel context.CancelFunc
	// deadline is when no answer of it could still stand.
	deadline time.Time
	ended    chan flightOutcome
}

type flightOutcome struct {
	groups           []*group
	sent, passedOver int
	guessTime        time.Duration
}

func startFlight(ctx context.Context, plan *Plan, guess Guess) *flight {
	ctx, cancel := context.WithCancel(ctx)
	f := &flight{cancel: cancel, deadline: time.Now().Add(standsFor), ended: make(chan flightOutcome, 1)}
	go func() {
		plan.fill(ctx, guess)
		outcome := flightOutcome{groups: plan.groups, sent: plan.probes, passedOver: plan.passedOver, guessTime: plan.age()}
		var sending sync.WaitGroup
		for _, g := range plan.groups {
			sending.Go(func() {
				g.asked, g.until = g.target.Now(), plan.host.reader.Now().Add(standsFor)
				g.replies = g.target.Probe(ctx, g.probes)
			})
		}
		sending.Wait()
		f.ended <- outcome
	}()
	return f
}

// await gives up on a flight that is stuck, which then counts as one that took long and brought nothing.
func (f *flight) await(ctx context.Context) flightOutcome {
	defer f.cancel()
	ctx, cancel := context.WithDeadline(ctx, f.deadline)
	defer cancel()
	select {
	case outcome := <-f.ended:
		return outcome
	case <-ctx.Done():
		return flightOutcome{guessTime: standsFor}
	}
}
