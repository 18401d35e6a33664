package runreport

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/record"
)

// run writes a record as a real run does.
type run struct {
	record.Recorder
	t     testing.TB
	store record.Store
	tasks int
}

func startRun(t testing.TB, start *event.PlaybookStart, hosts ...string) *run {
	r := &run{t: t, store: record.Store{Dir: t.TempDir(), Keep: 1}}
	r.Prepare(record.Setup{Store: r.store, Scope: record.Scope{Hosts: hosts}})
	r.Emit(start)
	t.Cleanup(func() { _, _, _ = r.End(0, "") })
	return r
}

func startPlay(t testing.TB, hosts ...string) *run {
	r := startRun(t, &event.PlaybookStart{Plays: 1}, hosts...)
	r.Emit(&event.PlayStart{Number: 1, Strategy: "linear", Hosts: hosts})
	return r
}

func (r *run) task(name string) *event.Task {
	r.tasks++
	task := &event.Task{ID: r.tasks, Name: name, Pos: diag.Pos{File: "site.yml", Line: r.tasks}}
	r.Emit(&event.TaskStart{Task: task})
	return task
}

func (r *run) finish(task *event.Task, result *event.Result) {
	result.Task = task
	r.Emit(&event.HostStart{Host: result.Host, Task: task})
	r.Emit(result)
}

func (r *run) path() string {
	path, err := r.store.Find("")
	require.NoError(r.t, err)
	return path
}

func (r *run) read(path string) *Report {
	s, err := Read(path)
	require.NoError(r.t, err)
	return s
}

func (r *run) end() *Report {
	r.Emit(&event.Stats{})
	_, _, err := r.End(2, "")
	require.NoError(r.t, err)
	return r.read(r.path())
}

// crash reads what is in the file at this moment.
func (r *run) crash() *Report {
	text, err := os.ReadFile(r.path())
	require.NoError(r.t, err)
	path := filepath.Join(r.t.TempDir(), "left.jsonl")
	require.NoError(r.t, os.WriteFile(path, text, 0o600))
	return r.read(path)
}

func marksOf(s *Report) map[string][]Mark {
	marks := map[string][]Mark{}
	for _, host := range s.Machines {
		marks[host.Name] = host.Marks
	}
	return marks
}
