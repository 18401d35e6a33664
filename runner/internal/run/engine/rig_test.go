package engine

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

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
	"hoist/runner/internal/run/preview"
	"hoist/runner/internal/run/task"
)

// rig runs playbooks against hosts that only write down the commands which they are sent.
// A command that holds "fail-on-HOST" fails there, and one that holds "lose-HOST" loses the connection.
type rig struct {
	Options
	hosts []string
	// delay says how long a command takes.
	delay func(host, command string) time.Duration
	// effect is called with each command that has run.
	effect func(command string)
	extra  *value.Map
	// preview is nil for a real run.
	preview *preview.Preview

	mu            sync.Mutex
	ran           map[string][]string
	order         []string
	busy, busiest int
	events        []event.Event
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

// run runs play.yml in dir, and returns the exit code.
func (r *rig) run(t *testing.T, dir string) (int, error) {
	r.ran, r.Runner = map[string][]string{}, &task.Runner{Preview: r.preview}
	r.Events = event.SinkFunc(func(e event.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.events = append(r.events, e)
	})
	p, err := project.Open(t.Context(), project.Options{Config: config.Default(), Events: r.Events, Inventory: []string{strings.Join(r.hosts, ",") + ","}})
	require.NoError(t, err)
	if r.preview != nil {
		p.Templates.BeginPreview(r.preview)
	}
	r.Vars = &vars.Manager{Config: p.Config, Inventory: p.Inventory, Files: p.Loader, Templates: p.Templates, Events: r.Events, Extra: r.extra}
	r.Loader = &playbook.Loader{Files: p.Loader, Config: p.Config, Events: r.Events, Renderer: r.Vars.Renderer}
	r.Sessions, r.Secrets, r.Connection, r.LockTimeout = r, p.Secrets, "ssh", time.Minute
	book, err := r.Loader.Load(filepath.Join(dir, "play.yml"))
	require.NoError(t, err)
	return New(r.Options).Run(t.Context(), book, dir)
}

func (r *rig) recap() *event.Stats {
	stats, _ := r.events[len(r.events)-1].(*event.Stats)
	return stats
}

func (r *rig) Session(host string, _ conn.Keywords, variables conn.Variables) (conn.Session, error) {
	_, _, err := variables("ansible_user")
	return fakeSession{r, host}, err
}

type fakeSession struct {
	*rig
	host string
}

func (s fakeSession) Endpoint() conn.Endpoint {
	return conn.Endpoint{Local: s.host == "localhost", Address: s.host}
}

func (fakeSession) Reset()          {}
func (fakeSession) NoteChange(bool) {}

func (fakeSession) Raw(context.Context, string, io.Reader) (conn.RawOutput, error) {
	panic("a fault of hoist's own")
}

func (s fakeSession) Run(ctx context.Context, request wire.Request, _ wire.Peer) (wire.Reply, error) {
	if request.Preview != nil {
		reply := wire.ReadReply(value.NewMap("rc", 0, "changed", true))
		reply.Verdict = &wire.Verdict{Machine: s.host, Wrote: []string{"/work"}}
		return reply, nil
	}
	command := value.Str(request.Args.At(modspec.RawParams))
	s.mu.Lock()
	s.ran[s.host], s.order = append(s.ran[s.host], command), append(s.order, s.host+": "+command)
	s.busy++
	s.busiest = max(s.busiest, s.busy)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.busy--
	}()
	if s.delay != nil {
		select {
		case <-time.After(s.delay(s.host, command)):
		case <-ctx.Done():
			return wire.Reply{}, ctx.Err()
		}
	}
	if s.effect != nil {
		s.effect(command)
	}
	switch {
	case strings.Contains(command, "lose-"+s.host):
		return wire.Reply{}, &conn.UnreachableError{Cause: io.ErrUnexpectedEOF}
	case strings.Contains(command, "panic-on-"+s.host):
		panic("a fault of hoist's own")
	case strings.Contains(command, "fail-on-"+s.host):
		return wire.ReadReply(value.NewMap("rc", 1, "changed", true)), nil
	}
	return wire.ReadReply(value.NewMap("rc", 0, "changed", true, "stdout", strings.ReplaceAll(command, " ", "_"))), nil
}

const linear, free, hostPinned = "linear", "free", "host_pinned"
