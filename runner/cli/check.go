package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner"
	"hoist/runner/internal/output/grouping"
)

// checkVersion is the version of `check --json`. Fields are only ever added.
const checkVersion = 1

// exitFaults is what ansible-playbook --syntax-check gives for a fault.
const exitFaults = 4

type checkedRun struct {
	Version int `json:"version"`
	runner.CheckReport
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
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		options.Playbooks = args
		report, err := runner.Check(ctx, options)
		if err != nil {
			return statusOf(err)
		}
		if err := a.printCheck(report, asJSON); err != nil {
			return err
		}
		if report.Errors > 0 || strict && report.Warnings > 0 {
			return exitStatus(exitFaults)
		}
		return nil
	})
	f.add(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	command.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	return command
}

func (a *app) printCheck(report runner.CheckReport, asJSON bool) error {
	for i, finding := range report.Findings {
		report.Findings[i].File = fromHere(finding.File)
	}
	for i, use := range report.Python {
		report.Python[i].File = fromHere(use.File)
	}
	if asJSON {
		return a.printJSON(checkedRun{Version: checkVersion, CheckReport: report})
	}
	return a.print("%s", checkText(report))
}

func checkText(r runner.CheckReport) string {
	var out strings.Builder
	for _, f := range r.Findings {
		if f.File != "" {
			fmt.Fprintf(&out, "%s: ", location(f.File, f.Line))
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
			fmt.Fprintf(&out, "%s: note: the task '%s' needs Python on the host, for the module %s\n", location(use.File, use.Line), use.Task, use.Name)
		} else {
			fmt.Fprintf(&out, "%s: note: the %s %s needs Python on the controller\n", location(use.File, use.Line), use.Kind, use.Name)
		}
	}
	isEmpty := func(play runner.PlannedPlay) bool { return len(play.PrePhase)+len(play.InPlace) == 0 }
	out.WriteString(planText(slices.DeleteFunc(slices.Clone(r.Plays), isEmpty)))
	for _, play := range r.Plays {
		if play.HostCount == 0 {
			fmt.Fprintf(&out, "play: %s matches no host, so its pre-phase is not planned\n", play.Name)
		}
	}
	fmt.Fprintf(&out, "%s, %s, %s of Python\n", grouping.Count(r.Errors, "error"), grouping.Count(r.Warnings, "warning"), grouping.Count(len(r.Python), "use"))
	return out.String()
}
