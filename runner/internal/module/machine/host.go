// Package machine is what the modules that administer a system share: short ways to its files and programs, which heed check mode.
package machine

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// Host is one run of a module.
type Host struct{ *host.Call }

// Result is module.Result with a diff that playbooks read as one mapping.
type Result struct {
	module.Result
	Change *host.Diff `out:"diff,omitempty"`
}

// Streams are what the programs of a task printed. Both are absent from a result if none ran.
type Streams struct {
	Stdout *string `out:"stdout,omitempty"`
	Stderr *string `out:"stderr,omitempty"`
}

// Record appends a program's output.
func (s *Streams) Record(out host.Output) {
	if s.Stdout == nil {
		s.Stdout, s.Stderr = new(""), new("")
	}
	*s.Stdout += out.Stdout
	*s.Stderr += out.Stderr
}

// Define is module.Define for a function that takes a Host.
func Define[P, R any](spec modspec.Spec, run func(*Host, *P) (R, error)) {
	module.Define(spec, func(c *host.Call, p *P) (R, error) {
		return run(&Host{c}, p)
	})
}

// Exec runs a program with its messages in English. The error is nil whenever the program ran.
func (h *Host) Exec(command host.Command) (host.Output, error) {
	return h.Call.Exec(command.InEnglish())
}

// Must is Exec, with a *host.CommandError for any status but 0.
func (h *Host) Must(command host.Command) (host.Output, error) {
	return h.Call.Must(command.InEnglish())
}

// Ask runs a program whose status is part of its answer.
func (h *Host) Ask(argv ...string) (host.Output, error) { return h.Exec(host.Command{Argv: argv}) }

// Run runs a program that must succeed.
func (h *Host) Run(argv ...string) (host.Output, error) { return h.Must(host.Command{Argv: argv}) }

// Question runs programs that change nothing, as a preview does too.
type Question struct {
	host  *Host
	paths []string
}

// About starts a question whose answer depends on the given files and folders: see host.Command.Asking.
func (h *Host) About(paths ...string) Question { return Question{h, paths} }

// Ask is Host.Ask for a question.
func (q Question) Ask(argv ...string) (host.Output, error) {
	return q.host.Exec(host.Command{Argv: argv}.Asking(q.paths...))
}

// Run is Host.Run for a question.
func (q Question) Run(argv ...string) (host.Output, error) {
	return q.host.Must(host.Command{Argv: argv}.Asking(q.paths...))
}

// Apply runs a program that changes the system, unless in check mode. A preview assumes that it succeeds.
func (h *Host) Apply(argv ...string) error { return h.apply(host.Command{Argv: argv}) }

// ApplyInput is Apply with text for the program's standard input, which is how secrets reach it.
func (h *Host) ApplyInput(input string, argv ...string) error {
	return h.apply(host.Command{Argv: argv, Stdin: strings.NewReader(input)})
}

func (h *Host) apply(command host.Command) error {
	if h.Check {
		return nil
	}
	command.Effect = "runs " + filepath.Base(command.Argv[0])
	_, err := h.Must(command)
	return err
}

// Argv is a command line under construction.
type Argv []string

// If appends words when the condition holds.
func (a Argv) If(condition bool, words ...string) Argv {
	if condition {
		return a.With(words...)
	}
	return a
}

// With appends words. It never writes to the original's array, so one Argv can start several.
func (a Argv) With(words ...string) Argv { return append(slices.Clip(a), words...) }

// Option appends a flag and its value, unless the value is a nil *string or *int, or an empty string.
// A flag that ends in = is joined to the value.
func (a Argv) Option(flag string, v any) Argv {
	text, given := "", false
	switch v := v.(type) {
	case string:
		text, given = v, v != ""
	case *string:
		given = v != nil
		if given {
			text = *v
		}
	case *int:
		given = v != nil
		if given {
			text = fmt.Sprint(*v)
		}
	}
	if strings.HasSuffix(flag, "=") {
		return a.If(given, flag+text)
	}
	return a.If(given, flag, text)
}
