package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/run/launch"
)

// Options say what to run. Each means what its flag means to `hoist playbook`, and one that is zero is left to
// ansible.cfg and the ANSIBLE_* variables. Relative paths start at the process's working folder.
type Options struct {
	// Playbooks must name one file at least.
	Playbooks []string
	// Inventory holds files, folders, scripts or lists such as "a,b".
	Inventory []string
	Limit     string
	// ConfigFile is read instead of the ansible.cfg that would be found.
	ConfigFile string

	// ExtraVars beat all other variables. A value is anything that encoding/json can write.
	// Unlike that of -e, its text is data, and is never rendered as a template.
	ExtraVars map[string]any
	// VaultIDs are each [label@]file, where the file holds a password or is a script that prints one.
	VaultIDs []string

	Tags, SkipTags []string
	Check, Diff    bool
	Forks          int
	// RetryFailed runs only the hosts that the last run of these playbooks on this inventory did not finish.
	RetryFailed bool

	User, PrivateKeyFile, Password string
	Become                         bool
	BecomeUser, BecomePassword     string

	// Output gets what the command would print on both its streams. Nothing is printed if it is nil.
	Output io.Writer
	// OnEvent is called for each event, one at a time and never after Run returns. The run waits for it.
	OnEvent func(Event)
	// Stream asks for [Line] events.
	Stream bool
}

func (o *Options) config() (*config.Config, error) {
	if o.ConfigFile == "" {
		return config.Load()
	}
	return config.Read(o.ConfigFile, os.LookupEnv)
}

func (o *Options) vars() (*value.Map, error) {
	text, err := json.Marshal(o.ExtraVars)
	if err != nil {
		return nil, fmt.Errorf("runner: Options.ExtraVars: %w", err)
	}
	parsed, err := value.ParseJSON(string(text))
	vars, _ := parsed.(*value.Map)
	return vars, err
}

func (o *Options) request(ctx context.Context, p *project.Project) (request launch.Request, err error) {
	if o.Forks < 0 {
		return request, fmt.Errorf("runner: Options.Forks is %d, and cannot be negative", o.Forks)
	}
	login := conn.Options{User: o.User, PrivateKeyFile: o.PrivateKeyFile, Become: o.Become, BecomeUser: o.BecomeUser}
	if login.Password, err = password(ctx, o.Password, p.Config.ConnectionPasswordFile); err == nil {
		login.BecomePassword, err = password(ctx, o.BecomePassword, p.Config.BecomePasswordFile)
	}
	return launch.Request{
		Project: p, Playbooks: o.Playbooks, Login: login, Tags: o.Tags, SkipTags: o.SkipTags,
		Forks: o.Forks, Verbosity: p.Config.Verbosity, Check: o.Check, Diff: o.Diff, Stream: o.Stream,
	}, err
}

func password(ctx context.Context, given, configuredFile string) (string, error) {
	if given != "" || configuredFile == "" {
		return given, nil
	}
	read, err := prompt.File(ctx, "password", configuredFile)
	return string(read), err
}
