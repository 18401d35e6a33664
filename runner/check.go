package runner

import (
	"context"

	"hoist/runner/internal/analysis/lint"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// CheckReport is what [Check] found, in the order of files and lines. Its JSON has the fields of `hoist check --json`.
type CheckReport struct {
	// Errors and Warnings count the findings.
	Errors   int         `json:"errors"`
	Warnings int         `json:"warnings"`
	Findings []Finding   `json:"findings"`
	Python   []PythonUse `json:"python"`
	// Plays are those that could be planned.
	Plays []PlannedPlay `json:"plays"`
}

// Finding is one fault. Its texts are for people, and their words may change. Secrets are masked in Message and Hint.
type Finding struct {
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Message  string `json:"message"`
	Hint     string `json:"hint,omitempty"`
	// Doubt says why a fault is only a warning.
	Doubt string `json:"doubt,omitempty"`
}

// PythonUse is one use of something that is not native, and so needs Python.
type PythonUse struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Kind is "module", "filter", "test" or "lookup".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Task is set for a module, which needs Python on the host.
	Task string `json:"task,omitempty"`
}

// Check reports every fault of Options.Playbooks that shows without connecting to a host, as `hoist check` does.
// RetryFailed plays no part. An error means that the check could not be made, and is an [*Error] or the context's.
func Check(ctx context.Context, options Options) (CheckReport, error) {
	return inspectPlaybooks(ctx, options, (*call).check)
}

func (c *call) check(run *launch.Launch) (CheckReport, error) {
	hostsOf := func(play *playbook.Play) ([]string, error) {
		outline, err := run.Engine.Outline(play)
		if err != nil {
			return nil, err
		}
		return outline.Hosts, nil
	}
	checker := lint.New(lint.Options{
		Vars: run.Vars, Loader: run.Loader, HostsOf: hostsOf, PluginChecks: launch.PluginChecks, Connection: run.Login.Connection,
	})
	// The plan is made of a second load, which has the run's own tags. The checker has told of that load's faults.
	run.Loader.Recover = func(error) {}
	run.Loader.Events = event.Discard
	plays := []PlannedPlay{}
	for _, name := range run.Playbooks {
		checker.Playbook(name)
		if book, err := run.Loader.Load(name); err == nil {
			plays = append(plays, planChecked(run, book, checker)...)
		}
	}
	return c.checkReport(checker.Report(), plays), nil
}

func planChecked(run *launch.Launch, book *playbook.Playbook, checker *lint.Checker) []PlannedPlay {
	var plays []PlannedPlay
	for _, play := range book.Plays {
		if _, err := run.Engine.Outline(play); err != nil {
			continue
		}
		planned, err := planPlay(run, play)
		if err != nil {
			checker.Fault(err)
			continue
		}
		plays = append(plays, planned)
	}
	return plays
}

func (c *call) checkReport(found *lint.Report, plays []PlannedPlay) CheckReport {
	// A program may store what it is given.
	level := secret.Strict
	if c.options.Terminal != nil {
		level = secret.Console
	}
	report := CheckReport{Findings: []Finding{}, Python: []PythonUse{}, Plays: plays}
	for _, f := range found.Findings {
		if f.Severity == lint.Error {
			report.Errors++
		} else {
			report.Warnings++
		}
		report.Findings = append(report.Findings, Finding{
			Severity: string(f.Severity), File: f.Pos.File, Line: f.Pos.Line, Doubt: f.Doubt,
			Message: c.inv.Secrets.MaskAt(level, f.Message), Hint: c.inv.Secrets.MaskAt(level, f.Hint),
		})
	}
	for _, use := range found.Python {
		report.Python = append(report.Python, PythonUse{File: use.Pos.File, Line: use.Pos.Line, Kind: use.Kind, Name: use.Name, Task: use.Task})
	}
	return report
}
