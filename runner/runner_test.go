package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner"
)

func TestMain(m *testing.M) {
	records, err := os.MkdirTemp("", "runs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(records)
	_ = os.Setenv("HOIST_RUNS_DIR", records)
	_ = os.Setenv("ANSIBLE_CONFIG", os.DevNull)
	m.Run()
}

const heading = "- hosts: all\n  connection: local\n  gather_facts: false\n"

// project returns the options for a playbook on the local hosts a and b.
func project(t *testing.T, playbook string) runner.Options {
	path := filepath.Join(t.TempDir(), "site.yml")
	require.NoError(t, os.WriteFile(path, []byte(playbook), 0o600))
	return runner.Options{Playbooks: []string{path}, Inventory: []string{"a,b"}, Forks: 1}
}

// steps runs, and lists each result as host:task.
func steps(t *testing.T, options runner.Options, broken string) (list string, summary runner.Summary, err error) {
	var seen []string
	options.ExtraVars = map[string]any{"broken": broken}
	options.OnEvent = func(e runner.Event) {
		if result, ok := e.(runner.Result); ok && result.Status != runner.Skipped {
			seen = append(seen, result.Host+":"+result.Task.Name)
		}
	}
	summary, err = runner.Run(t.Context(), options)
	return strings.Join(seen, " "), summary, err
}

func TestEventsAndOutput(t *testing.T) {
	options := project(t, heading+`  tasks:
    - {name: talk, shell: "echo {{ item | quote }} {{ password }}", loop: "{{ words }}"}
`)
	var events []runner.Event
	var output strings.Builder
	options.Limit, options.Stream, options.Output, options.Password = "a", true, &output, "swordfish"
	options.ExtraVars = map[string]any{"words": []string{"{{ 1 + 1 }}"}, "password": "swordfish"}
	options.OnEvent = func(e runner.Event) { events = append(events, e) }
	summary, err := runner.Run(t.Context(), options)
	require.NoError(t, err)

	task := runner.Task{Name: "talk", Action: "shell", File: options.Playbooks[0], Line: 5}
	require.Len(t, events, 4)
	assert.Equal(t, []runner.Event{
		runner.PlayStarted{Name: "all", Hosts: []string{"a"}}, runner.TaskStarted{Task: task},
		runner.Line{Host: "a", Task: task, Text: "{{ 1 + 1 }} ********"},
	}, events[:3])
	item := events[3].(runner.Result).Data["results"].([]any)[0].(map[string]any)
	assert.Equal(t, 0, item["rc"])
	assert.Equal(t, []any{"{{ 1 + 1 }} ********"}, item["stdout_lines"])
	assert.Equal(t, []runner.HostSummary{{Host: "a", OK: 1, Changed: 1}}, summary.Hosts)
	assert.NotEmpty(t, summary.RunID)
	assert.Contains(t, output.String(), "PLAY RECAP")
}

func TestBadInputIsAPlainError(t *testing.T) {
	for want, change := range map[string]func(*runner.Options){
		"site.yml:5":        func(*runner.Options) {},
		"names no playbook": func(o *runner.Options) { o.Playbooks = nil },
		"ExtraVars":         func(o *runner.Options) { o.ExtraVars = map[string]any{"f": t.Name} },
		"Forks":             func(o *runner.Options) { o.Forks = -1 },
		"no hosts":          func(o *runner.Options) { o.Limit = "c" },
		"absent.cfg":        func(o *runner.Options) { o.ConfigFile = "absent.cfg" },
		"more than one":     func(o *runner.Options) { o.Role = &runner.Role{} },
		"does not go with":  func(o *runner.Options) { o.Playbooks, o.AdHoc, o.RetryFailed = nil, &runner.AdHoc{}, true },
		"no earlier run":    func(o *runner.Options) { o.RetryFailed = true },
	} {
		options := project(t, heading+"  tasks:\n    - {ping: , debug: }\n")
		change(&options)
		_, err := runner.Run(t.Context(), options)
		require.ErrorContains(t, err, want)
		assert.Equal(t, "errors", reflect.TypeOf(err).Elem().PkgPath())
	}
}

func TestCancelEndsTheRun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := project(t, heading+"  tasks: [{shell: echo begun; sleep 600}]\n")
	options.Stream = true
	options.OnEvent = func(e runner.Event) {
		if _, ok := e.(runner.Line); ok {
			cancel()
		}
	}
	summary, err := runner.Run(ctx, options)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"a", "b"}, summary.Unfinished)
}

func TestRunsAtOnce(t *testing.T) {
	var group sync.WaitGroup
	for _, host := range []string{"a", "b", "a", "b"} {
		options := project(t, heading+"  tasks: [{fail: , when: inventory_hostname == broken}]\n")
		group.Go(func() {
			_, summary, err := steps(t, options, host)
			assert.ErrorIs(t, err, runner.ErrHostsFailed)
			assert.Equal(t, []string{host}, summary.Unfinished)
			assert.NotEmpty(t, summary.RunID)
		})
	}
	group.Wait()
}

func TestNoInternalTypeIsPublic(t *testing.T) {
	var visit func(reflect.Type)
	visit = func(kind reflect.Type) {
		assert.NotContains(t, kind.PkgPath(), "internal", kind.String())
		switch kind.Kind() {
		case reflect.Struct:
			for field := range kind.Fields() {
				visit(field.Type)
			}
		case reflect.Slice, reflect.Map, reflect.Pointer:
			visit(kind.Elem())
		}
	}
	for _, v := range []any{
		runner.Options{}, runner.Summary{}, runner.PlayStarted{}, runner.TaskStarted{}, runner.Result{}, runner.Line{}, runner.Warning{},
		runner.ListedPlaybook{}, runner.CheckReport{}, runner.Error{},
	} {
		visit(reflect.TypeOf(v))
	}
}

func TestConcurrentRunsEachWorkBesideTheirPlaybook(t *testing.T) {
	for _, name := range []string{"first", "second", "third"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := project(t, heading+"  tasks: [{copy: {content: x, dest: ./"+name+"}}]\n")
			_, err := runner.Run(t.Context(), options)
			require.NoError(t, err)
			assert.FileExists(t, filepath.Join(filepath.Dir(options.Playbooks[0]), name))
			assert.NoFileExists(t, name)
		})
	}
}
