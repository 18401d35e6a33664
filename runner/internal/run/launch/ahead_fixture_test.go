package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/conn/sshtest"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/project"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/python"
)

type lookParams struct {
	At       string `arg:"at"`
	Password string `arg:"password,secret"`
	// Does is "write", "fail", "quietly write", or "die ahead".
	Does string `arg:"does"`
}

type lookResult struct {
	module.Result
	At string `out:"at"`
}

// look is a probed module that goes round its host to log each run of it.
func init() {
	module.Define(modspec.Spec{Name: "look", Traits: modspec.Probed}, func(c *host.Call, p *lookParams) (*lookResult, error) {
		kind := map[bool]string{true: "sent", false: "probed"}[c.Watched]
		log, err := os.OpenFile(filepath.Join(c.Getenv("HOME"), "log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, err
		}
		_, err = fmt.Fprintln(log, kind, p.At)
		if err := errors.Join(err, log.Close()); err != nil {
			return nil, err
		}
		result := &lookResult{At: p.At}
		switch p.Does {
		case "fail":
			return result, errors.New("as asked")
		case "die ahead":
			if !c.Watched {
				time.Sleep(wire.ProbeTime / 2) // the real task's reply leaves first
				os.Exit(1)
			}
		case "write", "quietly write":
			result.Changed = p.Does == "write"
			_ = c.FS.WriteFile(filepath.Join(c.Getenv("HOME"), p.At), nil, 0o600)
		}
		return result, nil
	})
}

// aheadRun is one run of a play, under a clock that stands still. Its hosts a and b have a server each.
type aheadRun struct {
	t       *testing.T
	dir     string
	servers map[string]*sshtest.Server
	// onResult is called for each result of a task, by its name.
	onResult map[string]func()

	mu       sync.Mutex
	now      time.Time
	warnings []string
	failures []string
	launch   *Launch
}

func newAheadRun(t *testing.T) *aheadRun {
	r := &aheadRun{t: t, dir: t.TempDir(), servers: map[string]*sshtest.Server{}, onResult: map[string]func(){}}
	inventory := ""
	for _, name := range []string{"a", "b"} {
		s := sshtest.Start(t, sshtest.Options{})
		r.servers[name] = s
		inventory += fmt.Sprintf("%s ansible_host=127.0.0.1 ansible_port=%d ansible_private_key_file=%s ansible_ssh_args='%s %s'\n",
			name, s.Port, s.KeyFile, s.Args(), "-o ControlMaster=auto -o ControlPersist=yes")
	}
	r.write("hosts", inventory)
	return r
}

func (r *aheadRun) write(name, text string) {
	path := filepath.Join(r.dir, name)
	require.NoError(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(r.t, os.WriteFile(path, []byte(text), 0o600))
}

func (r *aheadRun) pass(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.now = r.now.Add(d)
}

func (r *aheadRun) Emit(e event.Event) {
	r.mu.Lock()
	var then func()
	switch e := e.(type) {
	case *event.Warning:
		r.warnings = append(r.warnings, e.Text)
	case *event.Result:
		then = r.onResult[e.Task.Name]
		if e.Status == event.Failed || e.Status == event.Unreachable {
			r.failures = append(r.failures, e.Task.Name)
		}
	}
	r.mu.Unlock()
	if then != nil {
		then()
	}
}

// run runs tasks, given as lines of YAML, after one that starts the agent. With one fork, nothing is left to a race.
func (r *aheadRun) run(keywords, tasks string) {
	r.write("play.yml", "- {gather_facts: false, "+keywords+", tasks: [{ping: },\n"+strings.ReplaceAll(strings.TrimSpace(tasks), "\n", ",\n")+"]}\n")
	settings := config.Default()
	settings.SystemTmpdirs = []string{r.t.TempDir()}
	p, err := project.Open(r.t.Context(), project.Options{Config: settings, Inventory: []string{filepath.Join(r.dir, "hosts")}, Events: r})
	require.NoError(r.t, err)
	plugins := python.New(settings)
	defer plugins.Close()
	r.launch = New(Request{Project: p, Python: plugins, Forks: 1, Playbooks: []string{filepath.Join(r.dir, "play.yml")}})
	defer r.launch.Close()
	r.launch.runner.Ahead.Now = func() time.Time {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.now
	}
	_, err = r.launch.run(r.t.Context())
	require.NoError(r.t, err)
}

// seen lists the `at` of the looks that reached a host in one way.
func (r *aheadRun) seen(host, kind string) string {
	text, _ := os.ReadFile(filepath.Join(r.servers[host].Home, "log"))
	var found []string
	for line := range strings.Lines(string(text)) {
		if at, ok := strings.CutPrefix(strings.TrimSpace(line), kind+" "); ok {
			found = append(found, at)
		}
	}
	return strings.Join(found, " ")
}
