package cli

import (
	"context"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project"
	"hoist/runner/internal/run/launch"
)

// job is what a command asks to run: playbooks, or one play that stands as if in a playbook in dir.
type job struct {
	playbooks []string
	play      *value.Map
	dir       string
}

// openRun starts the output of a run, and opens its project.
func (a *app) openRun(ctx context.Context, f *playFlags, output stream.Options) (*project.Project, error) {
	if f.login.sftpArgs != "" || f.login.scpArgs != "" {
		return nil, usagef("hoist cannot honour --sftp-extra-args or --scp-extra-args: files travel over the task's own connection").
			WithHint("Give options for that connection with --ssh-common-args.")
	}
	a.config.ModulePath = prependPaths(f.modulePath, a.config.ModulePath)
	if output.Check = f.check; !f.onlyLists() {
		output.Live, output.JUnitFile, output.Record = true, f.junit, &f.recorded.Recorder
		if err := a.openReporter(output); err != nil {
			return nil, err
		}
		text := "No config file found; using defaults"
		if a.config.File != "" {
			text = "Using " + a.config.File + " as config file"
		}
		a.events().Emit(&event.Message{Text: text, Verbosity: 1})
	}
	return a.openProject(ctx, f.project)
}

// runPlays runs or lists a job whose plays name their own hosts.
func (a *app) runPlays(ctx context.Context, f *playFlags, j job) error {
	if a.python().AddPlaybooks(j.playbooks); j.dir != "" {
		a.python().AddPlaybookDir(j.dir)
	}
	p, err := a.openRun(ctx, f, stream.Options{})
	if err != nil {
		return err
	}
	if _, err := p.Inventory.Targets("all"); err != nil {
		return err
	}
	return a.launch(ctx, p, f, j)
}

// request turns the flags into what launch takes. It asks for no password.
func (a *app) request(p *project.Project, f *playFlags, j job) launch.Request {
	login := f.login
	return launch.Request{
		Project: p, Playbooks: j.playbooks, Play: j.play, Dir: j.dir,
		Login: conn.Options{
			Connection: login.connection, User: login.user, PrivateKeyFile: login.privateKey, Timeout: login.timeout,
			Become: login.become, BecomeMethod: login.becomeMethod, BecomeUser: login.becomeUser,
			SSHCommonArgs: login.commonArgs, SSHExtraArgs: login.sshArgs,
		},
		Tags: f.tags, SkipTags: f.skipTags, Forks: int(f.forks), Verbosity: a.verbosity, Check: f.check, Diff: f.diff,
		ForceHandlers: f.forceHandlers, Stream: f.stream, Step: f.step, NoHoist: f.noHoist, StartAt: f.startAtTask, LockFile: f.lockFile,
		HostTimeout: time.Duration(f.hostTimeout), LockTimeout: time.Duration(f.lockTimeout),
	}
}

func (a *app) launch(ctx context.Context, p *project.Project, f *playFlags, j job) (err error) {
	request := a.request(p, f, j)
	if f.recorded.RetryFailed || !f.onlyLists() {
		if hasWork, err := f.recorded.Prepare(&request); !hasWork || err != nil {
			return err
		}
	}
	if f.onlyLists() {
		return a.list(request, f)
	}
	if request.Login.Password, request.Login.BecomePassword, err = a.passwords(ctx, &f.login); err != nil {
		return err
	}
	code, err := f.recorded.Run(ctx, request)
	if err == nil && code != 0 {
		return exitStatus(code)
	}
	return err
}
