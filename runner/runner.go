// Package runner runs Ansible playbooks from a Go program.
//
// It is kept stable: options, fields and kinds of event may be added, and none is removed or changes its meaning.
//
// A program that reaches hosts calls [hoist/runner/agent.Main] first thing in main, so that its own executable can
// serve as the agent there.
package runner

import (
	"cmp"
	"context"
	"errors"
	"io"

	"hoist/runner/agent"
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/run/launch"
	"hoist/runner/internal/run/python"
)

// A task on the controller needs an agent too, if the playbook is in another folder. A program that reaches no host has
// no reason to call agent.Main itself.
func init() { agent.Main() }

// ErrHostsFailed is the error of a run that came to its end with hosts that failed or could not be reached.
var ErrHostsFailed = errors.New("hosts failed or were unreachable")

// Summary is the recap of a run.
type Summary struct {
	// RunID names the run's record for `hoist report`. It is "" if there is no record.
	RunID string
	// Hosts are those that came to a task, sorted by name.
	Hosts []HostSummary
	// Unfinished names the hosts that RetryFailed would run: those that failed, were lost, were stopped or were never started.
	Unfinished []string
}

// HostSummary counts one host's results.
type HostSummary struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Run runs the playbooks in turn, and returns nil only if every host came through.
//
// Otherwise the error is [ErrHostsFailed], the context's, or one that says with file and line what ended the run.
// The summary holds what was done until then. Cancelling ctx ends the commands that are running, as Ctrl-C does.
// Several runs may go on at once.
func Run(ctx context.Context, options Options) (Summary, error) {
	s := &session{options: options, recorded: launch.Recorded{RetryFailed: options.RetryFailed}}
	code, err := s.run(ctx)
	if outcome := s.recorded.Outcome; outcome != nil {
		s.summary.RunID, s.summary.Unfinished = s.recorded.ID, outcome.ForRetry()
	}
	switch {
	case err == nil && code == 0:
		return s.summary, nil
	case ctx.Err() != nil:
		return s.summary, ctx.Err()
	case err != nil:
		return s.summary, errors.New(s.secrets.Mask(diag.Line(err)))
	}
	return s.summary, ErrHostsFailed
}

// session is one call of Run.
type session struct {
	options  Options
	secrets  secret.Set
	recorded launch.Recorded
	summary  Summary
}

func (s *session) run(ctx context.Context) (code int, err error) {
	o := s.options
	if len(o.Playbooks) == 0 {
		return 0, errors.New("runner: Options.Playbooks names no playbook")
	}
	vars, err := o.vars()
	if err != nil {
		return 0, err
	}
	cfg, err := o.config()
	if err != nil {
		return 0, err
	}
	plugins := python.New(cfg)
	defer plugins.Close()
	plugins.Check, plugins.Verbosity = o.Check, cfg.Verbosity
	plugins.AddPlaybooks(o.Playbooks)
	output := o.Output
	if output == nil {
		output = io.Discard
	}
	reporter, err := stream.New(cfg, stream.Options{
		Stdout: output, Stderr: output, Secrets: &s.secrets, Check: o.Check, Plugins: plugins.Callbacks(),
		Sinks: []event.Sink{&s.recorded.Recorder, event.SinkFunc(s.hear)},
	})
	if err != nil {
		return 0, err
	}
	defer func() { err = cmp.Or(err, reporter.Close()) }()
	p, err := project.Open(ctx, project.Options{
		Config: cfg, Secrets: &s.secrets, Events: reporter, Python: plugins,
		Inventory: o.Inventory, Limit: o.Limit, Vars: vars, Vault: vault.Sources{IDs: o.VaultIDs},
	})
	if err != nil {
		return 0, err
	}
	return s.launch(ctx, p)
}

func (s *session) launch(ctx context.Context, p *project.Project) (int, error) {
	if _, err := p.Inventory.Targets("all"); err != nil {
		return 0, err
	}
	request, err := s.options.request(ctx, p)
	if err != nil {
		return 0, err
	}
	if hasWork, err := s.recorded.Prepare(&request); !hasWork || err != nil {
		return 0, err
	}
	return s.recorded.Run(ctx, request)
}

func (s *session) hear(e event.Event) {
	if stats, ok := e.(*event.Stats); ok {
		s.summary.Hosts = nil
		for _, host := range stats.Hosts {
			s.summary.Hosts = append(s.summary.Hosts, HostSummary(host))
		}
	}
	if s.options.OnEvent != nil {
		if public := publish(e); public != nil {
			s.options.OnEvent(public)
		}
	}
}
