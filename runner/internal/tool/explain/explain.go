// Package explain answers `hoist vars`: it loads the plays that a host is in, and asks analysis/origin about its variables.
package explain

import (
	"context"

	"hoist/runner/internal/analysis/origin"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/run/invocation"
	"hoist/runner/internal/run/launch"
)

// Question is about one host.
type Question struct {
	Sources invocation.Sources
	// Name is "" for all the variables.
	Host, Name string
	// Without a Playbook, the host is in one empty play that stands in PlaybookDir.
	Playbook, PlaybookDir string
	ShowSecrets           bool
}

// Variables returns each variable with its definitions.
func Variables(ctx context.Context, inv *invocation.Invocation, q Question) ([]origin.Variable, error) {
	p, err := inv.OpenProject(ctx, q.Sources)
	if err != nil {
		return nil, err
	}
	if p.Inventory.Host(q.Host) == nil {
		return nil, diag.Errorf(diag.Pos{}, "The inventory has no host '%s'", q.Host).WithHint(p.Inventory.Suggest(q.Host))
	}
	request := launch.Request{Project: p, Python: inv.Python(), Play: value.NewMap("hosts", q.Host), Dir: inv.PlaybookDir(q.PlaybookDir)}
	if q.Playbook != "" {
		request.Playbooks = []string{q.Playbook}
	}
	run := launch.New(request)
	defer run.Close()
	run.Loader.Tags.Everything = true
	query := origin.Query{Vars: run.Vars, Loader: run.Loader, Host: q.Host, Name: q.Name}
	if !q.ShowSecrets {
		query.Secrets = p.Secrets
	}
	err = run.Each(func(book *playbook.Playbook) error {
		for _, play := range book.Plays {
			outline, err := run.Engine.Outline(play)
			if err != nil {
				return err
			}
			query.AddPlay(play, outline.Name, outline.Hosts)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return query.Answer()
}
