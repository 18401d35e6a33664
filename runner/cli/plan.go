package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner"
)

// planVersion is the version of `plan --json`. Fields are only ever added.
const planVersion = 1

type plannedRun struct {
	Version int                  `json:"version"`
	Plays   []runner.PlannedPlay `json:"plays"`
}

func (a *app) planCommand() *cobra.Command {
	var f playFlags
	var asJSON bool
	command := &cobra.Command{
		Use:   "plan PLAYBOOK...",
		Short: "Show each play's pre-phase, and why other run_once tasks stay in place",
		Example: `  hoist plan -i inventory site.yml
  hoist plan site.yml --json`,
		Args: required("PLAYBOOK..."),
	}
	a.callRunner(command, &f.runFlags, func(ctx context.Context, options runner.Options, args []string) error {
		options.Playbooks = args
		plays, err := runner.Plan(ctx, options)
		switch {
		case err != nil:
			return statusOf(err)
		case asJSON:
			return a.printJSON(plannedRun{Version: planVersion, Plays: plays})
		}
		return a.print("%s", planText(plays))
	})
	f.add(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the plan as JSON")
	return command
}

func planText(plays []runner.PlannedPlay) string {
	var out strings.Builder
	for _, play := range plays {
		fmt.Fprintf(&out, "play: %s (strategy %s, %d hosts)\n", play.Name, play.Strategy, play.HostCount)
		if play.LocksWholePlay {
			out.WriteString("  holds the project's lock throughout, since it installs on the controller alone\n")
		} else if len(play.PrePhase) == 0 {
			out.WriteString("  no pre-phase\n")
		}
		writePlanned(&out, "pre-phase", play.PrePhase)
		writePlanned(&out, "in place", play.InPlace)
	}
	return out.String()
}

func writePlanned(out *strings.Builder, heading string, tasks []runner.PlannedTask) {
	if len(tasks) > 0 {
		out.WriteString("  " + heading + ":\n")
	}
	for _, task := range tasks {
		name := strings.TrimPrefix(task.Role+" : "+task.Name, " : ")
		fmt.Fprintf(out, "    %s  (%s:%d)\n      %s\n", name, task.File, task.Line, task.Reason)
	}
}
