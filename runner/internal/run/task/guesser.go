package task

import (
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/ahead"
)

// Guesser is a Runner for tasks whose turn has not come. It has its own of all that would leave a trace:
// no events, no plugins, and secrets and caches that the run never sees.
type Guesser struct {
	Runner
	Templates *template.Engine
	files     *yaml.Loader
}

// ReadAhead has the runner read ahead over a pool. It comes before any job.
func (r *Runner) ReadAhead(pool *conn.Pool) {
	secrets := r.Secrets.Scratch()
	files := &yaml.Loader{Decrypt: r.Vars.Files.Decrypt, Secrets: secrets, DuplicateKeys: r.Vars.Files.DuplicateKeys, SparesStreams: true}
	if files.DuplicateKeys != "error" {
		files.DuplicateKeys = "ignore"
	}
	r.Guesser = &Guesser{
		Templates: r.Vars.Templates.Guessing(files, secrets), files: files,
		Runner: Runner{
			Vars: r.Vars, Sessions: guessedSessions{pool}, Events: event.Discard, Secrets: secrets,
			Check: r.Check, Diff: r.Diff, Verbosity: r.Verbosity, Connection: r.Connection, Login: r.Login,
			Loader: &playbook.Loader{Files: files, Config: r.Loader.Config, Events: event.Discard, Tags: r.Loader.Tags, Modules: nativeModules{}},
		},
	}
	r.Ahead = &ahead.Reader{Pool: pool, Now: time.Now}
	r.Vars.Templates.OnActing(r.Ahead.Suspend)
}

type guessedSessions struct{ pool *conn.Pool }

func (s guessedSessions) Session(host string, keywords conn.Keywords, vars conn.Variables) (conn.Session, error) {
	return s.pool.Guessed(host, keywords, vars)
}

// nativeModules finds modules without looking at what the user has installed, which may start Python, warn, or bring a role's plugins
// into use. Where the user's module hides a native one, the guess is wrong, and its probe is not used.
type nativeModules struct{}

func (nativeModules) Find(name string, _ *playbook.Context) (playbook.Module, error) {
	if spec := modspec.Lookup(name); spec != nil {
		return playbook.Module{Spec: spec}, nil
	}
	return playbook.Module{Foreign: unseenModule(name)}, nil
}

func (nativeModules) InGroup(string, playbook.Module) bool { return false }
func (nativeModules) AddPluginRoot(string)                 {}
func (nativeModules) AddPlaybookDir(string)                {}
func (nativeModules) CollectionsPaths() []string           { return nil }

type unseenModule string

func (m unseenModule) FullName() string { return string(m) }
func (unseenModule) OncePerBatch() bool { return false }
func (unseenModule) HasAction() bool    { return true }
