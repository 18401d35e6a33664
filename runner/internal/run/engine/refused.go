package engine

import (
	"context"
	"errors"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/driver"
	"hoist/runner/internal/run/task"
)

const refusalTitle = "Compare with the reviewed preview"

// OnlyRefused reports whether each host that is out of the run is one that was not as it was reviewed.
func (e *Engine) OnlyRefused() bool {
	gate := e.options.Gate
	failedOtherwise := func(host string) bool { return gate.Refusal(host) == nil }
	return gate != nil && len(e.tally.Unfinished) == 0 && !e.stopped && !slices.ContainsFunc(e.tally.Out(), failedOtherwise)
}

// withoutRefused fails the hosts that are not as they were reviewed, before any other of the batch begins, and returns the rest.
// A batch that they fill does not end the run, as one that has failed at its work does.
func (e *Engine) withoutRefused(ctx context.Context, batch driver.Batch) (driver.Batch, error) {
	if e.options.Gate == nil {
		return batch, nil
	}
	// A preview goes on whatever the limits, or it could not compare the other hosts.
	limited := e.options.Preview == nil
	fatal := limited && e.isFatal(batch)
	candidates := batch.Hosts
	if fatal {
		candidates = e.hostsInRun(batch.Setup.Hosts) // no batch begins a play that is bound to stop
	}
	refused := slices.DeleteFunc(slices.Clone(candidates), func(host *vars.Host) bool { return e.options.Gate.Refusal(host.Name) == nil })
	if len(refused) == 0 {
		return batch, nil
	}
	if err := e.failRefused(ctx, batch, refused); err != nil {
		return batch, err
	}
	batch.Hosts = e.hostsInRun(batch.Names)
	if limited {
		batch.Refused = len(refused)
	}
	switch most := batch.Setup.MaxFail; {
	case fatal:
		return batch, e.stop(batch.Hosts, "'"+refusalTitle+"' failed on "+refused[0].Name)
	case most >= 0 && float64(batch.Refused)*100 > most*float64(len(batch.Names)):
		return batch, e.stop(batch.Hosts, "more hosts failed than max_fail_percentage allows")
	}
	return batch, nil
}

// isFatal reads the play's any_errors_fatal.
func (e *Engine) isFatal(batch driver.Batch) bool {
	playVars := batch.Setup.Vars(batch.Names, e.tally.Out())
	keywords := task.KeywordsFor(playVars, batch.Hosts[0], &playbook.Task{Context: batch.Setup.Play.Context})
	return keywords.Flag(playbook.AnyErrorsFatal, e.options.Vars.Config.AnyErrorsFatal)
}

// failRefused runs the hosts as a batch of their own, which gathers facts and has one task. The gate fails that.
func (e *Engine) failRefused(ctx context.Context, batch driver.Batch, refused []*vars.Host) error {
	written := *batch.Setup.Play
	written.Setup = &playbook.Block{}
	batch.Setup.Play.Setup.Walk(func(t *playbook.Task) {
		if t.Gathers {
			written.Setup.Tasks = append(written.Setup.Tasks, t)
		}
	})
	setup := *batch.Setup
	setup.Play, setup.MaxFail, setup.Strategy = &written, -1, "linear"
	setup.Body = &playbook.Block{Tasks: []playbook.Node{
		&playbook.Task{Context: &playbook.Context{}, Pos: written.Pos, Name: refusalTitle, Action: "--expect", Args: value.NewMap()},
	}}
	plan, err := e.makePlan(&setup, batch.Names, refused)
	if err != nil {
		return err
	}
	batch.Setup, batch.Hosts, batch.Plan = &setup, refused, plan
	step := e.driver.Step
	e.driver.Step = false
	_, err = e.driver.Run(ctx, batch)
	e.driver.Step = step
	if errors.Is(err, driver.ErrStopped) {
		return nil
	}
	return err
}

func (e *Engine) stop(hosts []*vars.Host, reason string) error {
	e.options.Events.Emit(&event.NoHostsRemaining{})
	for _, host := range hosts {
		e.tally.Unfinished[host.Name] = true
		e.options.Events.Emit(&event.HostStopped{Host: host.Name, Reason: reason})
	}
	return driver.ErrStopped
}
