package files

import (
	"context"
	"io"
	"path/filepath"
	"testing"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

type args = moduletest.Args

// fixture is a project in a temporary folder, and a host that runs modules in this process.
type fixture struct {
	conn.Session
	t    *testing.T
	root string
	// requests and streams count the round trips.
	requests, streams int
	// answer, if set, stands in for the host's modules.
	answer func(wire.Peer) *value.Map
	// env is the task's environment.
	env []string
	// arriving, if set, runs when the host asks for content.
	arriving func()
}

func newFixture(t *testing.T, files map[string]string) *fixture {
	return &fixture{t: t, root: moduletest.Tree(t, files)}
}

func (f *fixture) Endpoint() conn.Endpoint { return conn.Endpoint{Address: "web1"} }

func (f *fixture) Run(ctx context.Context, request wire.Request, peer wire.Peer) (wire.Reply, error) {
	f.requests++
	if f.answer != nil {
		return wire.ReadReply(f.answer(peer)), nil
	}
	open := peer.Open
	peer.Open = func(name string) (io.ReadCloser, error) {
		f.streams++
		if f.arriving != nil {
			f.arriving()
		}
		return open(name)
	}
	return wire.ReadReply(module.Run(ctx, request, peer)), nil
}

type variables struct{ *value.Map }

func (v variables) Lookup(name string) (any, bool) { return v.Get(name) }
func (v variables) Names() []string                { return v.Keys() }

func (f *fixture) try(name string, arguments args, check bool) *value.Map {
	loader := &yaml.Loader{Decrypt: func([]byte) ([]byte, error) { return []byte("plain"), nil }}
	c := &action.Context{
		Ctx: f.t.Context(), Request: moduletest.Request(name, arguments), Spec: modspec.Lookup(name), Host: "web1",
		SearchPath: []string{f.root}, Loader: loader, Config: &config.Config{},
		Session:   func() (conn.Session, error) { return f, nil },
		SessionOf: func(string) (conn.Session, error) { return f, nil },
	}
	c.Check, c.Env = check, f.env
	c.Sending = func(string, func(io.Writer) error) error { return nil }
	c.SessionAs = func(string, string) (conn.Session, error) { return f, nil }
	c.Templar = template.New(template.Options{Loader: loader}).For(variables{value.NewMap("port", 80)}, c.SearchPath)
	outcome, err := action.For(c.Spec)(c)
	data := value.NewMap()
	if outcome != nil {
		data.Update(outcome.Reply.Data)
	}
	if err != nil {
		module.Fail(data, err)
	}
	return data
}

func (f *fixture) converges(name string, arguments args) *value.Map {
	f.t.Helper()
	return moduletest.ConvergesWith(f.t, f.root, func(check bool) *value.Map { return f.try(name, arguments, check) })
}

func (f *fixture) snapshot(folder string) map[string]string {
	return moduletest.Snapshot(f.t, filepath.Join(f.root, folder))
}
