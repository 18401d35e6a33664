package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// planVersion is the version of `plan --json`. Fields are only ever added.
const planVersion = 1

type plannedRun struct {
	Version int           `json:"version"`
	Plays   []plannedPlay `json:"plays"`
}

type plannedPlay struct {
	Name           string        `json:"name"`
	Strategy       string        `json:"strategy"`
	Hosts          int           `json:"hosts"`
	LocksWholePlay bool          `json:"locks_whole_play"`
	PrePhase       []plannedTask `json:"prephase"`
	InPlace        []plannedTask `json:"in_place"`
}

type plannedTask struct {
	Name   string `json:"name"`
	Role   string `json:"role,omitempty"`
	File   string `json:"file"`
	Line   int    `json:"line"`
	Moved  bool   `json:"moved"`
	Reason string `json:"reason"`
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
		RunE: func(c *cobra.Command, args []string) error {
			f.silent = true
			p, err := a.openRun(c.Context(), &f, stream.Options{})
			if err != nil {
				return err
			}
			run := launch.New(a.request(p, &f, job{playbooks: args}))
			defer run.Close()
			planned, err := planRun(run)
			if err != nil {
				return err
			}
			if !asJSON {
				return a.print("%s", planned.text())
			}
			return a.printJSON(planned)
		},
	}
	f.add(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print the plan as JSON")
	return command
}

func planRun(run *launch.Launch) (*plannedRun, error) {
	planned := &plannedRun{Version: planVersion, Plays: []plannedPlay{}}
	return planned, run.Each(func(book *playbook.Playbook) error {
		for _, play := range book.Plays {
			entry, err := planPlay(run, play)
			if err != nil {
				return err
			}
			planned.Plays = append(planned.Plays, entry)
		}
		return nil
	})
}

func planPlay(run *launch.Launch, play *playbook.Play) (plannedPlay, error) {
	plan, err := run.Engine.Plan(play)
	if err != nil {
		return plannedPlay{}, err
	}
	entry := plannedPlay{Name: plan.Name, Strategy: plan.Strategy, Hosts: len(plan.Hosts), PrePhase: []plannedTask{}, InPlace: []plannedTask{}}
	entry.LocksWholePlay = plan.WholePlay
	for _, d := range plan.Decisions {
		task := plannedTask{d.Task.ShownName(), d.Task.ShownRole(), d.Task.Pos.File, d.Task.Pos.Line, d.Moved, d.Reason}
		if d.Hoisted {
			entry.PrePhase = append(entry.PrePhase, task)
		} else {
			entry.InPlace = append(entry.InPlace, task)
		}
	}
	return entry, nil
}

func (r *plannedRun) text() string {
	var out strings.Builder
	for _, play := range r.Plays {
		fmt.Fprintf(&out, "play: %s (strategy %s, %d hosts)\n", play.Name, play.Strategy, play.Hosts)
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

func writePlanned(out *strings.Builder, heading string, tasks []plannedTask) {
	if len(tasks) > 0 {
		out.WriteString("  " + heading + ":\n")
	}
	for _, task := range tasks {
		name := strings.TrimPrefix(task.Role+" : "+task.Name, " : ")
		fmt.Fprintf(out, "    %s  (%s:%d)\n      %s\n", name, task.File, task.Line, task.Reason)
	}
}
