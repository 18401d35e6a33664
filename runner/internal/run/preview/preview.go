// Package preview keeps what a preview knows across its tasks: which steps it could not follow, and so how sure each later result is.
//
// A step is one task on one host. Once one could not be followed, no later result is more than assumed, on any host.
package preview

import (
	"cmp"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// Preview is the state of one preview. It is safe for concurrent use.
type Preview struct {
	// Memory bounds each machine's shadow, in bytes.
	Memory int64

	mu    sync.Mutex
	steps []*Step
	// first is the earliest cause of doubt, and latest has each host's own last one.
	first  *event.Cause
	latest map[string]*event.Cause
	// makers has each host's last step that may make anything at all, as a command or a package may.
	makers map[string]*event.Cause
	// settled is first, once its window has closed.
	settled *event.Cause
	window  *window
	revised []*event.Revised

	// held has the hosts on which nothing more is really run, and allHeld says that of every host.
	held    map[string]bool
	allHeld bool

	// inventory is a step that may add a host, or put one in a group, where the preview has not.
	inventory *event.Cause

	machines machines
	// swayed says that a variable may be set in the real run which the preview has not seen.
	swayed bool
	// controllerInDoubt says that a step which could not be followed may have changed the controller's files.
	controllerInDoubt bool
}

// New returns a preview in which nothing has happened.
func New(memory int64) *Preview {
	return &Preview{
		Memory: memory, latest: map[string]*event.Cause{}, makers: map[string]*event.Cause{},
		window: newWindow(nil), held: map[string]bool{}, machines: newMachines(),
	}
}

// Step is one task on one host.
type Step struct {
	ID   int
	Host string
	Task *event.Task
	Order

	// These are guarded by the preview's lock. reason is why later steps may blame this one.
	reason string
	// certain says that the result was reported so, and unfollowed that the step casts doubt on later ones.
	certain, unfollowed bool
}

// Order says which steps of other hosts may come before a step in the real run, though they come after it here.
type Order struct {
	// Window is equal for the steps whose order is left to chance. It is nil for a step that is not reported.
	Window any
	// Alone says that all hosts wait for the step.
	Alone bool
}

// Begin numbers a step.
func (p *Preview) Begin(host string, task *event.Task, order Order) *Step {
	p.mu.Lock()
	defer p.mu.Unlock()
	if order.Window != nil && order.Window != p.window.key {
		p.closeWindow(order.Window)
	}
	return p.number(host, task, order)
}

func (p *Preview) number(host string, task *event.Task, order Order) *Step {
	step := &Step{ID: len(p.steps) + 1, Host: host, Task: task, Order: order}
	p.steps = append(p.steps, step)
	return step
}

// Step returns the step of a number.
func (p *Preview) Step(id int) *Step {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.steps[id-1]
}

// End notes how sure a step's result was reported to be.
func (p *Preview) End(step *Step, certainty event.Certainty) {
	p.mu.Lock()
	defer p.mu.Unlock()
	step.certain = certainty == event.Certain
	if step.certain && step.Window != nil {
		p.window.certain = append(p.window.certain, step)
	}
}

// Blame returns the cause of a doubt that a step has met.
func (p *Preview) Blame(step *Step, doubt *value.Doubt) *event.Cause {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.blame(step, doubt)
}

func (p *Preview) blame(step *Step, doubt *value.Doubt) *event.Cause {
	// The number may come from a host.
	if doubt.Step > 0 && doubt.Step <= len(p.steps) {
		step = p.steps[doubt.Step-1]
	}
	reason := doubt.Reason
	switch {
	case step.reason == "":
		step.reason = reason
	case step.ID == doubt.Step && reason == "":
		reason = step.reason
	}
	return &event.Cause{Step: step.ID, Host: step.Host, Task: step.Task, Reason: reason}
}

// Doubt returns what may alter a step's result, or nil if nothing can so far.
func (p *Preview) Doubt(step *Step) *event.Cause {
	p.mu.Lock()
	defer p.mu.Unlock()
	if own := p.latest[step.Host]; own != nil {
		return own
	}
	// What other hosts do at the same task is left for the window's end, so that no result depends on which host was quicker.
	if p.first != nil && p.first.Task != step.Task {
		return p.first
	}
	return p.settled
}

// Unfollowed says that a step does what the preview cannot follow, on the controller or on a host.
func (p *Preview) Unfollowed(step *Step, cause *event.Cause, onController bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unfollowed(step, cause)
	p.controllerInDoubt = p.controllerInDoubt || onController
}

func (p *Preview) unfollowed(step *Step, cause *event.Cause) {
	// To read the clock alters no host. To write what was read does.
	if cause.Step != step.ID && !p.steps[cause.Step-1].unfollowed {
		cause = &event.Cause{Step: step.ID, Host: step.Host, Task: step.Task, Reason: "depends on something that is not known"}
	}
	step.unfollowed = true
	if p.first == nil {
		p.first = cause
	}
	// A step that only suffers from an earlier one adds no cause of its own.
	if cause.Step == step.ID || p.latest[step.Host] == nil {
		p.latest[step.Host] = cause
	}
	p.window.noteUnfollowed(step.Host, cause)
}

// MayMakeAnything says that a step which could not be followed may leave files, accounts or units that no shadow has.
func (p *Preview) MayMakeAnything(step *Step, cause *event.Cause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.makers[step.Host] = cause
}

// Supplier is Doubt for a step that lacks something. It prefers a step that could have made that.
func (p *Preview) Supplier(step *Step) *event.Cause {
	doubt := p.Doubt(step)
	p.mu.Lock()
	defer p.mu.Unlock()
	return cmp.Or(p.makers[step.Host], doubt)
}

// Cast implements template.Preview.
func (p *Preview) Cast(doubt *value.Doubt, pos diag.Pos) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swayed = true
	if p.first == nil {
		play := &event.Task{Name: "The play", Written: "The play", Pos: pos}
		p.first = p.blame(p.number("localhost", play, Order{}), doubt)
	}
}

// Hold says that a preview goes past a step which may end the run. No later task of its hosts is really run.
func (p *Preview) Hold(step *Step) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.held[step.Host] = true
	p.allHeld = p.allHeld || step.Alone
}

// IsHeld reports whether Hold has been called for a host.
func (p *Preview) IsHeld(host string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.allHeld || p.held[host]
}

// Sway says that the real run may set variables which the preview does not.
func (p *Preview) Sway() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.swayed = true
}

// MayChangeInventory says that the real run may have hosts in groups where the preview has none.
func (p *Preview) MayChangeInventory(cause *event.Cause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inventory = cause
}

// InventoryDoubt returns the doubt that MayChangeInventory has left, or nil.
func (p *Preview) InventoryDoubt() *value.Doubt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.inventory == nil {
		return nil
	}
	return &value.Doubt{Level: value.Missing, Step: p.inventory.Step, Reason: p.inventory.Reason}
}

// MayMend reports whether the real run may have a variable, or a file of the controller's, that the preview lacks.
func (p *Preview) MayMend() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.swayed || p.controllerInDoubt
}

// ReallyChanged says that a step has changed a machine for real. The real run will find it so from its start.
func (p *Preview) ReallyChanged(cause *event.Cause) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.machines.reallyChanged {
		p.machines.reallyChanged = true
		p.window.everything = cause
	}
}

// Revisions returns what has to be said of the results that were reported so far. No step may be running.
func (p *Preview) Revisions() []*event.Revised {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closeWindow(nil)
	revised := p.revised
	p.revised = nil
	return revised
}
