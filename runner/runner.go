// Package runner runs Ansible playbooks from a Go program, and lists, plans and checks them. hoist's own commands call it.
//
// It is kept stable: options, fields and kinds of event may be added, and none is removed or changes its meaning.
//
// A program that reaches hosts calls [hoist/runner/agent.Main] first thing in main, so that its own executable can
// serve as the agent there.
package runner

import (
	"context"
	"errors"

	"hoist/runner/agent"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/config"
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
	// ExitCode is the status that the command would end with.
	ExitCode int
}

// HostSummary counts one host's results.
type HostSummary struct {
	Host                                                        string
	OK, Changed, Unreachable, Failed, Skipped, Rescued, Ignored int
}

// Run runs the playbooks in turn, or the role or the ad hoc task, and returns nil only if every host came through.
//
// Otherwise the error is [ErrHostsFailed], the context's, or one that says with file and line what ended the run.
// The summary holds what was done until then. Cancelling ctx ends the commands that are running, as Ctrl-C does.
// Several runs may go on at once.
func Run(ctx context.Context, options Options) (Summary, error) {
	c := newCall(options)
	code, err := c.run(ctx)
	code, err = c.end(ctx, code, err)
	summary := Summary{Hosts: c.recap, ExitCode: code}
	if outcome := c.recorded.Outcome; outcome != nil {
		summary.RunID, summary.Unfinished = c.recorded.ID, outcome.ForRetry()
	}
	return summary, errorOf(ctx, code, err)
}

// errorOf is the error of a call that ended with an exit code, and perhaps a fault.
func errorOf(ctx context.Context, code int, fault error) error {
	switch {
	case code == 0:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case fault != nil:
		return fault
	}
	return ErrHostsFailed
}

// run returns the exit code. An error is a fault that ended the run.
func (c *call) run(ctx context.Context) (int, error) {
	if err := c.begin(); err != nil {
		return 0, err
	}
	if err := c.beginReview(); err != nil {
		return 0, err
	}
	c.addPluginFolders()
	if err := c.inv.StartRunOutput(c.outputOptions()); err != nil {
		return 0, err
	}
	if err := c.openProject(ctx); err != nil {
		return 0, err
	}
	if _, err := c.targets(); err != nil {
		return 0, err
	}
	request, err := c.requestPlays()
	if err != nil {
		return 0, err
	}
	hasWork, err := c.recorded.Prepare(&request)
	if !hasWork || err != nil {
		return 0, err
	}
	request.Login.Password, request.Login.BecomePassword, err = c.passwords(ctx)
	if err != nil {
		return 0, err
	}
	return c.recorded.Run(ctx, request)
}

func (c *call) outputOptions() stream.Options {
	o := &c.options
	output := stream.Options{Check: o.Check, Live: o.Terminal != nil, JUnitFile: o.JUnitFile, Record: event.SinkFunc(c.record)}
	if c.preview != nil {
		c.watchPreview(&output)
		return output
	}
	if o.AdHoc != nil {
		output.AdHoc = true
		output.TreeDir = config.ExpandPath(o.AdHoc.TreeDir, "")
		if o.AdHoc.OneLine {
			output.Callback = "oneline"
		}
	}
	return output
}

// record keeps an event for the run's record, and the recap for the summary.
func (c *call) record(e event.Event) {
	c.recorded.Recorder.Emit(e)
	if stats, ok := e.(*event.Stats); ok {
		c.recap = nil
		for _, host := range stats.Hosts {
			c.recap = append(c.recap, HostSummary(host))
		}
	}
}
