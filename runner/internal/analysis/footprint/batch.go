package footprint

import (
	"fmt"
	"path/filepath"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// Batch is some hosts in a play, before anything of it has run, and the tasks that they may meet, in order.
type Batch struct {
	Vars *vars.Manager
	Play *vars.Play
	// With no Hosts, only LocationOf may be asked.
	Hosts []*vars.Host
	// Connection is the one that a host has if no variable or keyword names another.
	Connection string

	steps []*Step
	// writers are the steps that may change the controller.
	writers   []*Step
	locations map[locationKey]Location
	// loginFiles are those that logins read, once a step has asked.
	loginFiles []string
}

// Step is a task at its place in a batch. Its answers take in the steps before it, and are worked out on first use.
type Step struct {
	Task *playbook.Task
	// Index counts the steps before it. It is -1 for one that has no place.
	Index    int
	Location Location
	// Installs is set if it is sure to clone, or to install roles or Puppet modules, on the controller, and to do nothing else.
	Installs bool

	// The caller sets these four before it asks anything of the step.

	// Includes lead to the task, outermost first.
	Includes []*playbook.Task
	// Guarded steps are in a block with rescue or always.
	Guarded bool
	// Shared steps run once, and every host gets the result.
	Shared bool
	// Unknown says why the tasks of an include are not known.
	Unknown Doubt

	batch   *Batch
	reads   *Reads
	sets    *Sets
	writes  *Writes
	sources []source
}

// Next describes a task that follows the steps so far. Add makes it one of them.
func (b *Batch) Next(task *playbook.Task) *Step { return b.describe(task, len(b.steps)) }

// Unplaced describes a task whose place among the steps is not known.
func (b *Batch) Unplaced(task *playbook.Task) *Step { return b.describe(task, -1) }

func (b *Batch) describe(task *playbook.Task, index int) *Step {
	s := &Step{Task: task, Index: index, batch: b}
	if task.Kind == playbook.RunsModule {
		s.Location = b.resolveLocation(task)
		s.Installs = s.Location == OnController && s.onlyInstalls()
	}
	return s
}

// Add appends the step that Next has returned.
func (b *Batch) Add(s *Step) {
	b.steps = append(b.steps, s)
	if s.ChangesController() {
		b.writers = append(b.writers, s)
	}
}

func (s *Step) earlier() []*Step { return s.batch.steps[:max(s.Index, 0)] }

// scope returns the task's variables for the first host.
func (s *Step) scope() (*vars.Scope, error) { return s.batch.Play.TaskScope(s.batch.Hosts[0], s.Task) }

// Label names the step in a message.
func (s *Step) Label() string {
	return fmt.Sprintf("'%s' (%s:%d)", s.Task.Title(), filepath.Base(s.Task.Pos.File), s.Task.Pos.Line)
}

// ChangesHosts reports whether the step may change a machine other than the controller.
func (s *Step) ChangesHosts() bool {
	return s.Unknown != "" || s.Location != OnController && ChangesMachine(s.Task)
}

// ChangesController reports whether the step's module may change the controller. So may a lookup: see Reads.Acts.
func (s *Step) ChangesController() bool { return changesController(s.Task, s.Location) }
