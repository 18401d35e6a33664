package engine

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/play"
	"hoist/runner/internal/run/preview"
)

// doubtPlay reports a play whose hosts or keywords a preview does not know, as a step of the controller's that it cannot follow.
func (e *Engine) doubtPlay(p *playbook.Play, doubt *value.Doubt) {
	const host = "localhost"
	state := e.options.Preview
	announced := &event.Task{Name: "The hosts and keywords of the play", Action: "play", Pos: p.Pos}
	announced.Written = announced.Name
	step := state.Begin(host, announced, preview.Order{})
	cause := state.Blame(step, doubt)
	state.Unfollowed(step, cause, false)
	state.Sway()
	e.options.Events.Emit(&event.TaskStart{Task: announced})
	e.options.Events.Emit(&event.Result{
		Host: host, Task: announced, Data: value.NewMap("changed", false),
		Foresight: &event.Foresight{Step: step.ID, Certainty: event.Unknown, Cause: cause},
	})
}

// announceDoubt comes before a play's batches. It returns false for a play that a preview has to leave out.
func (e *Engine) announceDoubt(setup *play.Setup, index int) bool {
	if e.options.Preview == nil {
		return true
	}
	doubt := setup.Doubt
	if len(setup.Hosts) == 0 {
		doubt = value.Worse(doubt, e.options.Preview.InventoryDoubt())
	}
	if !doubt.AtLeast(value.Varying) {
		return true
	}
	e.announce(setup, index, nil)
	e.doubtPlay(setup.Play, doubt)
	return !doubt.AtLeast(value.Missing)
}
