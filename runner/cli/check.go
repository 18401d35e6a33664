package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/analysis/lint"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// checkVersion is the version of `check --json`. Fields are only ever added.
const checkVersion = 1

// exitFaults is what ansible-playbook --syntax-check gives for a fault.
const exitFaults = 4

type checkedRun struct {
	Version  int             `json:"version"`
	Errors   int             `json:"errors"`
	Warnings int             `json:"warnings"`
	Findings []checkedFault  `json:"findings"`
	Python   []checkedPython `json:"python"`
	Plays    []plannedPlay   `json:"plays"`
}

// sourceLine is a place in a file, named from the working folder if it lies there.
type sourceLine struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

type checkedFault struct {
	Severity lint.Severity `json:"severity"`
	sourceLine
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Doubt   string `json:"doubt,omitempty"`
}

type checkedPython struct {
	sourceLine
	Kind string `json:"kind"`
	Name string `json:"name"`
	Task string `json:"task,omitempty"`
}

func lineOf(pos diag.Pos) sourceLine {
	if here, err := os.Getwd(); err == nil {
		pos.File = strings.TrimPrefix(pos.File, filepath.Clean(here)+"/")
	}
	return sourceLine{pos.File, pos.Line}
}

func (l sourceLine) String() string { return diag.Pos{File: l.File, Line: l.Line}.String() }

func (a *app) printJSON(v any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	a.events().Flush()
	return encoder.Encode(v)
}

func (a *app) checkCommand() *cobra.Command {
	var f playFlags
	var asJSON, strict bool
	command := &cobra.Command{
		Use:   "check PLAYBOOK...",
		Short: "Report every fault that shows without connecting to a host",
		Example: `  hoist check -i inventory site.yml
  hoist check site.yml --strict --json`,
		Args: required("PLAYBOOK..."),
		RunE: func(c *cobra.Command, args []string) error {
			f.silent = true
			p, err := a.openRun(c.Context(), &f, stream.Options{})
			if err != nil {
				return err
			}
			run := launch.New(a.request(p, &f, job{playbooks: args}))
			defer run.Close()
			checked := a.check(run)
			if asJSON {
				err = a.printJSON(checked)
			} else {
				err = a.print("%s", checked.text())
			}
			if err == nil && (checked.Errors > 0 || strict && checked.Warnings > 0) {
				return exitStatus(exitFaults)
			}
			return err
		},
	}
	f.add(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	command.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return command
}

func (a *app) check(run *launch.Launch) *checkedRun {
	checker := lint.New(run.Vars, run.Loader, func(play *playbook.Play) ([]string, error) {
		outline, err := run.Engine.Outline(play)
		if err != nil {
			return nil, err
		}
		return outline.Hosts, nil
	})
	checked := &checkedRun{Version: checkVersion, Findings: []checkedFault{}, Python: []checkedPython{}, Plays: []plannedPlay{}}
	// The plan is made of a second load, which has the run's own tags. The checker has told of that load's faults.
	run.Loader.Recover, run.Loader.Events = func(error) {}, event.SinkFunc(func(event.Event) {})
	for _, name := range run.Playbooks {
		checker.Playbook(name)
		if book, err := run.Loader.Load(name); err == nil {
			checked.Plays = append(checked.Plays, planChecked(run, book, checker)...)
		}
	}
	found := checker.Report()
	mask := func(text string) string { return a.secrets.MaskAt(secret.Console, text) }
	checked.Errors, checked.Warnings = found.Count(lint.Error), found.Count(lint.Warning)
	for _, f := range found.Findings {
		checked.Findings = append(checked.Findings, checkedFault{f.Severity, lineOf(f.Pos), mask(f.Message), mask(f.Hint), f.Doubt})
	}
	for _, use := range found.Python {
		checked.Python = append(checked.Python, checkedPython{lineOf(use.Pos), use.Kind, use.Name, use.Task})
	}
	return checked
}

func planChecked(run *launch.Launch, book *playbook.Playbook, checker *lint.Checker) (plays []plannedPlay) {
	for _, play := range book.Plays {
		if _, err := run.Engine.Outline(play); err != nil {
			continue
		}
		if planned, err := planPlay(run, play); err != nil {
			checker.Fault(err)
		} else {
			plays = append(plays, planned)
		}
	}
	return plays
}

func (r *checkedRun) text() string {
	var out strings.Builder
	for _, f := range r.Findings {
		if f.File != "" {
			fmt.Fprintf(&out, "%s: ", f.sourceLine)
		}
		fmt.Fprintf(&out, "%s: %s\n", f.Severity, strings.ReplaceAll(f.Message, "\n", "\n    "))
		if f.Hint != "" {
			fmt.Fprintf(&out, "    %s\n", f.Hint)
		}
		if f.Doubt != "" {
			fmt.Fprintf(&out, "    Not an error, because %s.\n", f.Doubt)
		}
	}
	for _, use := range r.Python {
		if use.Task != "" {
			fmt.Fprintf(&out, "%s: note: the task '%s' needs Python on the host, for the module %s\n", use.sourceLine, use.Task, use.Name)
		} else {
			fmt.Fprintf(&out, "%s: note: the %s %s needs Python on the controller\n", use.sourceLine, use.Kind, use.Name)
		}
	}
	planned := plannedRun{Plays: slices.DeleteFunc(slices.Clone(r.Plays), func(p plannedPlay) bool { return len(p.PrePhase)+len(p.InPlace) == 0 })}
	out.WriteString(planned.text())
	for _, play := range r.Plays {
		if play.Hosts == 0 {
			fmt.Fprintf(&out, "play: %s matches no host, so its pre-phase is not planned\n", play.Name)
		}
	}
	fmt.Fprintf(&out, "%s, %s, %s of Python\n", counted(r.Errors, "error"), counted(r.Warnings, "warning"), counted(len(r.Python), "use"))
	return out.String()
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
