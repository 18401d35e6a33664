package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/vault"
	"hoist/runner/internal/run/invocation"
	"hoist/runner/internal/run/launch"
	"hoist/runner/internal/run/reviewed"
)

// Error is what ended a call of [List], [Plan] or [Check] that was not cancelled.
type Error struct {
	// Text is one line, with the file and line at fault. Its secrets are masked.
	Text string
	// ExitCode is the status that the command would end with.
	ExitCode int
}

func (e *Error) Error() string { return e.Text }

// call is one call of Run, Preview, List, Plan or Check.
type call struct {
	options Options
	// terminal is the zero value if the options have none.
	terminal  Terminal
	inv       invocation.Invocation
	extraVars *value.Map
	project   *project.Project
	recorded  launch.Recorded
	// saving is nil without Options.SaveFile, and expected without Options.ExpectFile.
	saving   *reviewed.Recorder
	expected *reviewed.Expectation
	recap    []HostSummary
	// preview is nil unless the call is a preview.
	preview *previewing
}

func newCall(o Options) *call {
	c := &call{options: o}
	c.inv.Verbosity = o.Verbosity
	c.inv.ReturnsErrors = o.Terminal == nil
	c.recorded.RetryFailed = o.RetryFailed
	switch {
	case o.Terminal != nil:
		c.terminal = *o.Terminal
	case o.Output != nil:
		c.inv.Output = o.Output
	default:
		c.inv.Output = io.Discard
	}
	if o.OnEvent != nil {
		c.inv.Sinks = []event.Sink{event.SinkFunc(func(e event.Event) {
			if public := publish(e); public != nil {
				o.OnEvent(public)
			}
		})}
	}
	return c
}

// begin checks the options, and loads the configuration.
func (c *call) begin() error {
	o := &c.options
	hasPlaybooks, hasRole, hasAdHoc := len(o.Playbooks) > 0, o.Role != nil, o.AdHoc != nil
	switch {
	case !hasPlaybooks && !hasRole && !hasAdHoc:
		return errors.New("runner: Options.Playbooks names no playbook")
	case hasPlaybooks && (hasRole || hasAdHoc), hasRole && hasAdHoc:
		return errors.New("runner: Options has more than one of Playbooks, Role and AdHoc")
	case hasAdHoc && o.RetryFailed:
		return errors.New("runner: Options.RetryFailed does not go with AdHoc")
	case o.Forks < 0:
		return fmt.Errorf("runner: Options.Forks is %d, and cannot be negative", o.Forks)
	}
	var err error
	c.extraVars, err = asData(o.ExtraVars)
	if err != nil {
		return fmt.Errorf("runner: Options.ExtraVars: %w", err)
	}
	if err := c.inv.LoadConfig(o.ConfigFile); err != nil {
		return err
	}
	c.inv.Config.ModulePath = config.PrependPaths(o.ModulePath, c.inv.Config.ModulePath)
	return nil
}

// asData turns Go's values into variables that are never rendered.
func asData(vars map[string]any) (*value.Map, error) {
	if vars == nil {
		return nil, nil
	}
	text, err := json.Marshal(vars)
	if err != nil {
		return nil, err
	}
	parsed, err := value.ParseJSON(string(text))
	data, _ := parsed.(*value.Map)
	return data, err
}

func (c *call) openProject(ctx context.Context) (err error) {
	o := &c.options
	c.project, err = c.inv.OpenProject(ctx, invocation.Sources{
		Inventory: o.Inventory, Limit: o.Limit, FlushCache: o.FlushCache, Vars: c.extraVars, ExtraVars: o.ExtraVarsText,
		Preview: c.preview != nil,
		Vault:   vault.Sources{IDs: o.VaultIDs, PasswordFiles: o.VaultPasswordFiles, Ask: c.terminal.AskVaultPassword},
	})
	return err
}

// request turns the options into what launch takes. It has no password yet, and no play that stands in for playbooks.
func (c *call) request() launch.Request {
	o := &c.options
	return launch.Request{
		Project: c.project, Python: c.inv.Python(), Playbooks: o.Playbooks,
		Login: conn.Options{
			Connection: o.Connection, User: o.User, PrivateKeyFile: o.PrivateKeyFile, Timeout: o.TimeoutSeconds,
			Become: o.Become, BecomeMethod: o.BecomeMethod, BecomeUser: o.BecomeUser,
			SSHCommonArgs: o.SSHCommonArgs, SSHExtraArgs: o.SSHExtraArgs,
		},
		Tags: o.Tags, SkipTags: o.SkipTags, Forks: o.Forks, Verbosity: c.inv.Verbosity, Check: o.Check, Diff: o.Diff,
		ForceHandlers: o.ForceHandlers, Stream: o.Stream, Step: c.terminal.Step, NoHoist: o.NoHoist, StartAt: o.StartAtTask,
		HostTimeout: o.HostTimeout, LockFile: o.LockFile, LockTimeout: o.LockTimeout,
		Recorder: c.saving, Expected: c.expected, Preview: c.preview != nil,
	}
}

// end closes all that the call opened. It returns the exit code, and the fault if there was one, as plain masked text.
func (c *call) end(ctx context.Context, code int, err error) (int, error) {
	code, err = c.inv.Finish(ctx, code, err)
	if err == nil {
		return code, nil
	}
	return code, errors.New(c.inv.Secrets.Mask(diag.Line(err)))
}

// inspect makes a call that runs no task.
func inspect[T any](ctx context.Context, options Options, look func(*call) (T, error)) (T, error) {
	c := newCall(options)
	var found, nothing T
	err := c.begin()
	if err == nil {
		found, err = look(c)
	}
	code, err := c.end(ctx, 0, err)
	switch {
	case err == nil:
		return found, nil
	case code == invocation.ExitInterrupted:
		return nothing, ctx.Err()
	}
	return nothing, &Error{Text: err.Error(), ExitCode: code}
}

// inspectPlaybooks is inspect with the playbooks ready to load, even if the inventory has no host for them.
func inspectPlaybooks[T any](ctx context.Context, options Options, look func(*call, *launch.Launch) (T, error)) (T, error) {
	return inspect(ctx, options, func(c *call) (nothing T, err error) {
		if len(c.options.Playbooks) == 0 {
			return nothing, errors.New("runner: Plan and Check take Options.Playbooks, and no Role or AdHoc")
		}
		if err := c.openProject(ctx); err != nil {
			return nothing, err
		}
		run := launch.New(c.request())
		defer run.Close()
		return look(c, run)
	})
}
