package preview

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/wire"
)

// machines is what the controller knows of the shadows. A machine has the name that conn gives it, which is empty for the controller.
type machines struct {
	// reached maps the name of each host that has answered to its machine's.
	reached map[string]string
	// changed has the first step that changed each machine's shadow.
	changed map[string]*Step
	// newUsers exist only in a shadow.
	newUsers      map[machineUser]bool
	reallyChanged bool

	// written maps the controller's changed paths to their steps, and above does so for the folders that lead to them.
	written, above map[string]int
}

type machineUser struct{ machine, user string }

func newMachines() machines {
	return machines{
		reached: map[string]string{}, changed: map[string]*Step{}, newUsers: map[machineUser]bool{},
		written: map[string]int{}, above: map[string]int{},
	}
}

// Answered takes the verdict on one of a step's requests to a host.
func (p *Preview) Answered(step *Step, host string, verdict *wire.Verdict) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.machines.reached[host] = verdict.Machine
	if holdsChange(verdict) {
		p.machines.noteChanges(step, verdict)
	}
	if verdict.Machine == "" {
		p.noteControllerFiles(step, verdict)
	}
	if step.Alone || step.Window == nil {
		return
	}
	if p.window.use(step.Host, verdict) && p.window.clash == nil {
		reason := "works on " + cmp.Or(verdict.Machine, "the controller") + " at the same time as another host's task, and their order matters"
		p.window.clash = &event.Cause{Step: step.ID, Host: step.Host, Task: step.Task, Reason: reason}
		p.unfollowed(step, p.window.clash)
	}
}

// holdsChange is false for a step that only leaves a note that it was not followed, as a cache update does.
func holdsChange(verdict *wire.Verdict) bool {
	if verdict.Certainty == event.Certain {
		return len(verdict.Wrote)+len(verdict.Changes) > 0
	}
	return len(verdict.Changes) > 0 || verdict.LookedWidely && len(verdict.Wrote) > 0 || slices.ContainsFunc(verdict.Wrote, filepath.IsAbs)
}

func (m *machines) noteChanges(step *Step, verdict *wire.Verdict) {
	if m.changed[verdict.Machine] == nil {
		m.changed[verdict.Machine] = step
	}
	for _, change := range verdict.Changes {
		if change.Kind == event.UserKind && change.Action != event.Modify {
			m.newUsers[machineUser{verdict.Machine, change.Name}] = change.Action == event.Add
		}
	}
}

// Changed reports whether a host's shadow holds a change, and whether any does.
func (p *Preview) Changed(host string, isController bool) (here, anywhere bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if machine, reached := p.machines.reached[host]; reached || isController {
		here = p.machines.changed[machine] != nil
	}
	return here, len(p.machines.changed) > 0
}

// IsNewUser reports whether a user exists only in a host's shadow.
func (p *Preview) IsNewUser(host, user string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	machine, reached := p.machines.reached[host]
	return reached && p.machines.newUsers[machineUser{machine, user}]
}

const changesControllerFile = "changes a file on the controller, where templates and sources are read from the real ones"

func isListing(name string) bool { return strings.HasSuffix(name, "/") }

func (p *Preview) noteControllerFiles(step *Step, verdict *wire.Verdict) {
	// Nothing tells which tasks read the inventory's variables, or a file that a long list left out.
	unseen := verdict.LookedWidely && len(verdict.Wrote) > 0
	for _, name := range verdict.Wrote {
		p.machines.written[name] = step.ID
		for folder := filepath.Dir(name); p.machines.above[folder] == 0; folder = filepath.Dir(folder) {
			p.machines.above[folder] = step.ID
		}
		unseen = unseen || strings.Contains(name, "/group_vars/") || strings.Contains(name, "/host_vars/")
	}
	if unseen {
		p.controllerInDoubt = true
		p.unfollowed(step, p.blame(step, &value.Doubt{Reason: changesControllerFile}))
	}
}

// ChangedFile implements template.Preview.
func (p *Preview) ChangedFile(path string) *value.Doubt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.machines.written) == 0 {
		return nil
	}
	absolute := pypath.Abs(path)
	step := cmp.Or(p.machines.changedAt(absolute, isListing(path)), p.machines.changedAt(pypath.Real(absolute), isListing(path)))
	if step == 0 {
		return nil
	}
	return &value.Doubt{Level: value.Missing, Step: step, Reason: changesControllerFile}
}

// AnyChangedFile is ChangedFile for a file whose name is not known.
func (p *Preview) AnyChangedFile() *value.Doubt {
	p.mu.Lock()
	defer p.mu.Unlock()
	if step := p.machines.above["/"]; step != 0 {
		return &value.Doubt{Level: value.Missing, Step: step, Reason: changesControllerFile}
	}
	return nil
}

// changedAt returns a step that has changed a path, something in it, or a name that leads to it.
func (m *machines) changedAt(path string, onlyListing bool) int {
	step := m.above[path]
	if onlyListing {
		step = m.written[path+"/"]
	}
	for ; step == 0 && path != "/"; path = filepath.Dir(path) {
		step = m.written[path]
	}
	return step
}

// MayOpen returns an earlier step that may be what lets a step log in to a host, or become a user there. It is nil if there is none.
func (p *Preview) MayOpen(step *Step, host string) *event.Cause {
	doubt := p.Doubt(step)
	p.mu.Lock()
	defer p.mu.Unlock()
	machine, reached := p.machines.reached[host]
	switch {
	case !reached && p.latest[host] == nil:
		return nil
	case doubt != nil || !reached:
		return doubt
	case p.machines.changed[machine] == nil:
		return nil
	}
	first := p.machines.changed[machine]
	return &event.Cause{Step: first.ID, Host: first.Host, Task: first.Task, Reason: "makes a change that may be what lets a later task log in, or become its user"}
}
