package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

type connectionParams struct {
	ConnectTimeout int `arg:"connect_timeout" default:"5" doc:"Seconds for the first attempt. Each attempt that runs out doubles it."`
	Delay          int `arg:"delay" default:"0" doc:"Seconds to wait before the first attempt."`
	Sleep          int `arg:"sleep" default:"1" doc:"Seconds between attempts."`
	Timeout        int `arg:"timeout" default:"600" doc:"Seconds after which to give up."`
}

type waited struct {
	module.Result
	Elapsed int `out:"elapsed"`
}

func init() {
	action.Define(modspec.Spec{
		Name: "wait_for_connection", Summary: "Waits until a host can run modules.", Traits: modspec.ReadsOnly | modspec.Waits | modspec.NoAsync,
	}, waitForConnection)
}

func waitForConnection(c *action.Context, p *connectionParams) (*action.Outcome, error) {
	if c.Check {
		return action.Done(module.Result{Skipped: true}, nil)
	}
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	if c.Previewing() {
		return action.Done(waited{}, tryOnce(c, session))
	}
	start := time.Now()
	if err := host.Sleep(c.Ctx, seconds(p.Delay)); err != nil {
		return nil, err
	}
	// As in Ansible, it is a new login that must work.
	session.Reset()
	attempts := retry{session, seconds(p.Timeout), seconds(p.ConnectTimeout), seconds(p.Sleep)}
	err = attempts.until(c.Ctx, func(ctx context.Context) error { return ping(ctx, session) })
	if err != nil {
		err = fmt.Errorf("timed out waiting for ping module test: %w", err)
	}
	return action.Done(waited{Elapsed: elapsed(start)}, err)
}

// tryOnce is all that a preview does. It cannot tell what waiting would bring.
func tryOnce(c *action.Context, session conn.Session) error {
	c.Forecast.Varies("elapsed")
	if ping(c.Ctx, session) != nil {
		return cmp.Or(c.Ctx.Err(), c.Forecast.GiveUp("waits for the host to answer"))
	}
	return nil
}

func ping(ctx context.Context, session conn.Session) error {
	result, err := session.Run(ctx, wire.Request{Module: "ping", Args: value.NewMap()}, wire.Peer{})
	if err == nil && result.Data.At("ping") != "pong" {
		err = errors.New(value.Str(result.Data.At("msg")))
	}
	return err
}

// retry repeats an attempt on a host that may be down.
type retry struct {
	session                  conn.Session
	timeout, patience, pause time.Duration
}

// until returns nil once an attempt succeeds. Its error is never an UnreachableError: the task fails, and the host stays.
func (r retry) until(ctx context.Context, attempt func(context.Context) error) error {
	const shortestPause = 50 * time.Millisecond
	deadline := time.Now().Add(r.timeout)
	for {
		limited, cancel := context.WithTimeout(ctx, max(min(r.patience, time.Until(deadline)), time.Second))
		err := attempt(limited)
		ranOut := limited.Err() != nil
		cancel()
		if err == nil {
			return nil
		}
		if ranOut {
			// The link may be slow, or the connection may lead to a host that is gone.
			r.patience = 2 * max(r.patience, time.Second)
			r.session.Reset()
		}
		if time.Until(deadline) <= 0 || host.Sleep(ctx, min(max(r.pause, shortestPause), time.Until(deadline))) != nil {
			return errors.New(err.Error())
		}
	}
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func elapsed(start time.Time) int { return int(time.Since(start).Seconds()) }
