// Package lint finds the faults of playbooks without running them. It connects to nothing, and runs no lookup that could.
//
// An error is a fault that fails its task whenever that runs. What may yet be put right by the run itself, or by a
// collection that only some hosts need, is a warning.
package lint

import (
	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

const mayBeInstalled = "an earlier task may install it"

// Options describe the run that is checked.
type Options struct {
	Vars   *vars.Manager
	Loader *playbook.Loader
	// HostsOf names a play's hosts, or gives the fault in its heading.
	HostsOf func(*playbook.Play) ([]string, error)
	// Connection is the one that a host has if no variable or keyword names another.
	Connection string
	// PluginChecks holds, for each keyword that names a plugin, the function that refuses an unknown one.
	PluginChecks map[playbook.Keyword]func(name string) error
}

// Checker gathers findings over any number of playbooks, which it takes to run in turn.
type Checker struct {
	options Options
	vars    *vars.Manager
	loader  playbook.Loader

	findings findings
	python   map[PythonUse]bool
	// later holds the judgements that must wait until every role has added its plugins, and every use of a variable is known.
	later []func()
	// read holds the variables that some expression reads.
	read map[string]bool
	// seen holds the layers of variables and the files that have been looked through.
	seen    map[any]bool
	effects footprint.Effects
	// at is where the loader is working.
	at reach
}

// New returns a Checker.
func New(options Options) *Checker {
	c := &Checker{
		options: options, vars: options.Vars, loader: *options.Loader,
		findings: findings{}, python: map[PythonUse]bool{}, read: map[string]bool{}, seen: map[any]bool{},
	}
	c.loader.Tags.Everything = len(c.loader.Tags.Only)+len(c.loader.Tags.Skip) == 0
	c.loader.Recover = func(err error) { c.loadFault(err, c.at) }
	c.loader.Events = event.SinkFunc(func(e event.Event) {
		if warning, ok := e.(*event.Warning); ok {
			c.findings.add(Warning, diag.Errorf(warning.Pos, "%s", warning.Text), "")
		}
	})
	return c
}

// Playbook checks one playbook, with all that it leads to.
func (c *Checker) Playbook(name string) {
	c.at = reach{}
	book, err := c.loader.Load(name)
	if err != nil {
		c.Fault(err)
		return
	}
	for _, play := range book.Plays {
		c.play(play)
	}
}

// Fault adds an error that the caller found.
func (c *Checker) Fault(err error) { c.findings.add(Error, err, "") }

func (c *Checker) play(play *playbook.Play) {
	w := &walker{Checker: c, play: c.vars.Play(play, nil), entered: map[string]bool{}, files: map[string]bool{}}
	hosts, err := c.options.HostsOf(play)
	if template.IsUndefined(err) {
		c.report(reach{doubt: "-e or an earlier play may set it"}, play.Pos, err)
	} else {
		c.report(reach{}, play.Pos, err)
	}
	w.batch = &footprint.Batch{Vars: c.vars, Play: w.play, Connection: c.options.Connection}
	for _, name := range hosts {
		w.batch.Hosts = append(w.batch.Hosts, c.vars.Host(name))
	}
	w.heading()
	w.block(play.Setup, reach{})
	w.block(play.Body, reach{})
	w.addHandlers(play.Handlers, reach{})
	for i := 0; i < len(w.guesses); i++ { // a guess may add more
		w.guesses[i]()
	}
	w.notifications()
}

// reach says how sure it is that the run comes somewhere.
type reach struct {
	// conditional code is reached by some hosts, or on some runs.
	conditional bool
	// gated code is behind an include that has a condition, and rescued code in a block that has a rescue.
	gated, rescued bool
	// doubt, if set, is why a fault here may not fail the run.
	doubt string
}

func (p reach) doubting(why string) reach {
	if p.doubt == "" {
		p.doubt = why
	}
	return p
}

// ifConditional doubts a fault that depends on the controller's state, if only some runs meet it.
func (p reach) ifConditional() reach {
	if p.conditional {
		return p.doubting("this matters only if the run comes here")
	}
	return p
}

// report records err, which may be nil, at pos unless it knows better.
func (c *Checker) report(at reach, pos diag.Pos, err error) {
	if err == nil {
		return
	}
	severity := Error
	if at.doubt != "" {
		severity = Warning
	}
	c.findings.add(severity, diag.At(pos, err), at.doubt)
}
