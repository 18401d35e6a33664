package ahead

import (
	"context"
	"time"

	"hoist/runner/internal/conn"
	"hoist/runner/internal/protocol/wire"
)

const (
	// A guess looks at so many tasks and items for each probe that it may send, and at some more in any case.
	stepsForProbe, leastSteps = 4, 64
	// It may take a round trip more than the least for each probe that it finds, up to the longest.
	leastGuess, longestGuess = 25 * time.Millisecond, 250 * time.Millisecond
	// It looks at the time between tasks. After this long it is stuck in one.
	stuckGuess = 2 * longestGuess
	// The probes of one plan hold about this many bytes at most.
	maxPlanSize = 256 << 10
)

// Plan is the probes that are to go with one request. It belongs to the goroutine of its Guess.
type Plan struct {
	host *Host
	// target is the agent that has the request. In no other could the probes wait for its end.
	target    conn.Target
	size      int
	roundTrip time.Duration
	began     time.Time

	probes                   []wire.Probe
	bytes, steps, passedOver int
	// peeked counts the standing answers that earlier steps will take.
	peeked map[question]int
}

// fill outlasts a fault in a guess. If the task has it too, it is reported in its turn.
func (p *Plan) fill(ctx context.Context, guess Guess) {
	defer func() { _ = recover() }()
	p.began, p.peeked = p.host.reader.Now(), map[question]int{}
	guess(ctx, p)
}

func (p *Plan) age() time.Duration { return p.host.reader.Now().Sub(p.began) }

// Step counts one more task, block or item, and reports whether there is room for it.
func (p *Plan) Step() bool {
	p.steps++
	worth := leastGuess + time.Duration(len(p.probes))*max(p.roundTrip, leastRoundTrip)
	return len(p.probes) < p.size && p.bytes < maxPlanSize && p.steps <= leastSteps+stepsForProbe*p.size && p.age() < min(worth, longestGuess)
}

// PassOver notes a task or an item that could not be guessed.
func (p *Plan) PassOver() { p.passedOver++ }

// Entered is Host.Entered.
func (p *Plan) Entered(role string) bool { return p.host.Entered(role) }

// Takes reports whether a guessed session leads to the plan's agent.
func (p *Plan) Takes(session conn.Session) bool {
	target, running := p.host.reader.Pool.TargetOf(session)
	return running && target == p.target
}

// Add returns the answer that the request would take in its turn. Without one, it adds a probe.
func (p *Plan) Add(request wire.Request) (_ wire.Reply, answered bool) {
	probe, err := wire.ProbeOf(request)
	if err != nil || len(probe) > maxPlanSize {
		return wire.Reply{}, false
	}
	q := question{p.target, probe}
	if reply, standing := p.host.answers.peek(q, p.peeked[q]); standing {
		p.peeked[q]++
		return reply, true
	}
	p.probes = append(p.probes, probe)
	p.bytes += len(probe)
	return wire.Reply{}, false
}
