package agent

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/loginwatch"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// sudo kills its command 2 s after SIGTERM. In that time the tasks get a while to end, and then their results to leave.
const (
	endGrace   = time.Second
	replyGrace = 500 * time.Millisecond
	// statusHungUp is how a shell reports a command that sudo has ended.
	statusHungUp = 128 + int(syscall.SIGHUP)
)

// session runs requests for as long as a new session would run them no differently.
type session struct {
	watch   *loginwatch.Watch
	machine *module.Machine
	// timedOut is closed when sudo ends the agent. It is nil where sudo sets no limit.
	timedOut chan struct{}
}

// heedTimeout has the agent end its commands and fail their tasks, where it would otherwise vanish and leave them running.
func (s *session) heedTimeout() {
	s.timedOut = make(chan struct{})
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	go func() {
		<-signals
		close(s.timedOut)
		time.Sleep(endGrace + replyGrace)
		os.Exit(statusHungUp)
	}()
}

func (s *session) hasTimedOut() bool {
	select {
	case <-s.timedOut:
		return true
	default:
		return false
	}
}

func (s *session) handle(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
	if request.IfCurrent && (s.hasTimedOut() || s.watch.Changed()) {
		return nil
	}
	if s.hasTimedOut() {
		return timeoutResult()
	}
	if request.Async > 0 && request.Preview == nil {
		return startJob(ctx, request)
	}
	defer trimSoon()
	if s.timedOut != nil {
		return s.runUntilTimeout(ctx, request, peer)
	}
	result := s.machine.Run(ctx, request, peer)
	// To say so now spares the next task the round trip of being declined.
	if request.Preview == nil && result.At("changed") == true && s.watch.Changed() {
		result.Set(wire.OutdatedKey, true)
	}
	return result
}

func (s *session) runUntilTimeout(ctx context.Context, request wire.Request, peer wire.Peer) *value.Map {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan *value.Map, 1)
	go func() { done <- s.machine.Run(ctx, request, peer) }()
	select {
	case result := <-done:
		return result
	case <-s.timedOut:
	}
	cancel()
	select {
	case <-done:
	case <-time.After(endGrace):
	}
	return timeoutResult()
}

func timeoutResult() *value.Map {
	return value.NewMap("changed", false, "failed", true, "rc", statusHungUp,
		"msg", "the task was ended by SIGTERM, which sudo sends to a command that outlasts its command_timeout")
}
