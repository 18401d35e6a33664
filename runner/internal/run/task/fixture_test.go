package task

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	_ "hoist/runner/internal/run/action/all"
)

// fixture is one task for the host web, in a play that also has db. Its hosts answer from a function.
type fixture struct {
	t      *testing.T
	runner *Runner
	job    Job
	// answer gives the result of the nth request, from 1. Without it, each changes something and echoes its command.
	answer func(ctx context.Context, n int, request wire.Request) (*value.Map, error)

	// sent holds "host: command" for each request.
	sent           []string
	events         []event.Event
	locks, changes int
	lockErr        error
}

// newFixture takes the task as one line of YAML.
func newFixture(t *testing.T, task string) *fixture {
	f := &fixture{t: t}
	path := filepath.Join(t.TempDir(), "play.yml")
	require.NoError(t, os.WriteFile(path, []byte("- hosts: all\n  gather_facts: false\n  tasks:\n    - "+task+"\n"), 0o644))
	events := event.SinkFunc(func(e event.Event) { f.events = append(f.events, e) })
	p, err := project.Open(t.Context(), project.Options{Config: config.Default(), Events: events, Inventory: []string{"web,db,"}})
	require.NoError(t, err)
	manager := &vars.Manager{Config: p.Config, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: events}
	loader := &playbook.Loader{Files: p.Loader, Config: p.Config, Events: events, Renderer: manager.Renderer}
	book, err := loader.Load(path)
	require.NoError(t, err)
	play := manager.Play(book.Plays[0], nil)
	play.Begin("play", []string{"web", "db"}, []string{"web", "db"})
	f.runner = &Runner{Vars: manager, Loader: loader, Sessions: f, Events: events, Secrets: p.Secrets, Connection: "ssh", Lock: f}
	f.job = Job{Play: play, Kept: &sync.Map{}, Host: manager.Host("web"), Announced: &event.Task{}}
	book.Plays[0].Body.Walk(func(task *playbook.Task) {
		if !task.Implicit {
			f.job.Task = task
		}
	})
	return f
}

func (f *fixture) run() *Result { return f.runner.Run(f.t.Context(), f.job) }

func (f *fixture) item() *item {
	job := &runningJob{Job: f.job, runner: f.runner, ctx: f.t.Context()}
	scope, err := job.scope(job.Host)
	require.NoError(f.t, err)
	return job.newItem(scope)
}

// answers has the host give these results in turn, and then the last again.
func (f *fixture) answers(results ...*value.Map) *fixture {
	f.answer = func(_ context.Context, n int, _ wire.Request) (*value.Map, error) {
		return results[min(n, len(results))-1].Clone(), nil
	}
	return f
}

// hangs has the host give no answer.
func (f *fixture) hangs() *fixture {
	f.answer = func(ctx context.Context, _ int, _ wire.Request) (*value.Map, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return f
}

func eventsOf[E event.Event](f *fixture) []E {
	var found []E
	for _, e := range f.events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

func (f *fixture) Acquire(context.Context) error {
	if f.lockErr == nil {
		f.locks++
	}
	return f.lockErr
}

func (f *fixture) Release() { f.locks-- }

func (f *fixture) Session(host string, _ conn.Keywords, _ conn.Variables) (conn.Session, error) {
	return fakeSession{fixture: f, host: host}, nil
}

type fakeSession struct {
	conn.Session
	fixture *fixture
	host    string
}

func (s fakeSession) Endpoint() conn.Endpoint {
	return conn.Endpoint{Local: s.host == "localhost", Address: s.host + ".example"}
}

func (s fakeSession) NoteChange(bool) { s.fixture.changes++ }
func (s fakeSession) Reset()          { s.fixture.sent = append(s.fixture.sent, s.host+": reset") }

func (s fakeSession) Run(ctx context.Context, request wire.Request, _ wire.Peer) (wire.Reply, error) {
	f := s.fixture
	command, _ := value.Text(request.Args.At(modspec.RawParams))
	mode, _ := value.Text(request.Args.At("mode"))
	f.sent = append(f.sent, s.host+": "+command+mode)
	if f.answer != nil {
		data, err := f.answer(ctx, len(f.sent), request)
		return wire.ReadReply(data), err
	}
	rc := strings.Count(command, "false")
	return wire.ReadReply(value.NewMap("changed", true, "rc", rc, "stdout", command)), nil
}
