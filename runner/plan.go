package runner

import (
	"context"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/launch"
)

// PlannedPlay says which tasks of a play's first batch form its pre-phase. Its JSON is that of `hoist plan --json`.
type PlannedPlay struct {
	Name      string `json:"name"`
	Strategy  string `json:"strategy"`
	HostCount int    `json:"hosts"`
	// LocksWholePlay marks a play that holds the project's lock throughout.
	LocksWholePlay bool          `json:"locks_whole_play"`
	PrePhase       []PlannedTask `json:"prephase"`
	// InPlace holds the tasks that were considered for the pre-phase, and stay where they are.
	InPlace []PlannedTask `json:"in_place"`
}

// PlannedTask is a task, and why it is in the pre-phase or not.
type PlannedTask struct {
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Moved marks a task that runs ahead of tasks that are written before it.
	Moved bool `json:"moved"`
	// Reason is for people, and its words may change.
	Reason string `json:"reason"`
}

// Plan decides the pre-phase of each play in Options.Playbooks and runs nothing, as `hoist plan` does.
// RetryFailed plays no part. Names are not masked. An error is an [*Error], or the context's.
func Plan(ctx context.Context, options Options) ([]PlannedPlay, error) {
	return inspectPlaybooks(ctx, options, func(_ *call, run *launch.Launch) ([]PlannedPlay, error) {
		plays := []PlannedPlay{}
		err := run.Each(func(book *playbook.Playbook) error {
			for _, play := range book.Plays {
				planned, err := planPlay(run, play)
				if err != nil {
					return err
				}
				plays = append(plays, planned)
			}
			return nil
		})
		return plays, err
	})
}

func planPlay(run *launch.Launch, play *playbook.Play) (PlannedPlay, error) {
	plan, err := run.Engine.Plan(play)
	if err != nil {
		return PlannedPlay{}, err
	}
	planned := PlannedPlay{
		Name: plan.Name, Strategy: plan.Strategy, HostCount: len(plan.Hosts), LocksWholePlay: plan.WholePlay,
		PrePhase: []PlannedTask{}, InPlace: []PlannedTask{},
	}
	for _, d := range plan.Decisions {
		task := PlannedTask{
			Name: d.Task.ShownName(), Role: d.Task.ShownRole(), File: d.Task.Pos.File, Line: d.Task.Pos.Line,
			Moved: d.Moved, Reason: d.Reason,
		}
		if d.Hoisted {
			planned.PrePhase = append(planned.PrePhase, task)
		} else {
			planned.InPlace = append(planned.InPlace, task)
		}
	}
	return planned, nil
}
