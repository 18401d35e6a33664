package engine

import (
	"hoist/runner/internal/analysis/prephase"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/schedule"
)

// PlayPlan is what Plan says of one play.
type PlayPlan struct {
	play.Outline
	// Plan is that of the first batch.
	*prephase.Plan
}

// CheckStrategy refuses a strategy that hoist lacks, unless a template names it.
func (e *Engine) CheckStrategy(p *playbook.Play) error { return play.CheckStrategy(e.options.Vars, p) }

// Outline renders a play's heading, with the defaults for its prompts.
func (e *Engine) Outline(p *playbook.Play) (*play.Outline, error) {
	setup, err := play.Prepare(e.options.Vars, p, play.DefaultAnswers(p))
	if err != nil {
		return nil, err
	}
	return &setup.Outline, nil
}

// Plan decides a play's pre-phase, and runs nothing.
func (e *Engine) Plan(p *playbook.Play) (*PlayPlan, error) {
	setup, err := play.Prepare(e.options.Vars, p, play.DefaultAnswers(p))
	if err != nil {
		return nil, err
	}
	planned := &PlayPlan{Outline: setup.Outline, Plan: &prephase.Plan{}}
	e.skipToStart(setup)
	if len(setup.Batches) > 0 && e.started {
		planned.Plan, err = e.makePlan(setup, setup.Batches[0], e.hostsInRun(setup.Batches[0]))
	}
	return planned, err
}

func (e *Engine) makePlan(setup *play.Setup, names []string, hosts []*vars.Host) (*prephase.Plan, error) {
	o := &e.options
	in := prephase.Input{
		Vars: o.Vars, Play: setup.Vars(names, e.tally.Out()), Body: setup.Body, Hosts: hosts, Loader: o.Loader,
		Free: setup.Pace() != schedule.Together, Pinned: setup.Pace() == schedule.Pinned, Connection: o.Connection,
	}
	if o.NoHoist {
		in.NoHoist = "--no-hoist was given"
	} else if e.driver.Step {
		in.NoHoist = "--step was given"
	}
	return prephase.Make(in)
}
