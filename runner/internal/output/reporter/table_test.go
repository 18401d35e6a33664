package reporter_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/reporter"
	"hoist/runner/internal/output/stream"
)

func TestAdHocFormats(t *testing.T) {
	events := []event.Event{
		&event.Result{Host: "h1", Task: task(1, "", "shell"), Changed: true, Data: value.NewMap("rc", 0, "stdout", "a\nb")},
		&event.Result{Host: "h2", Task: task(2, "", "ping"), Data: value.NewMap("changed", false, "ping", "pong")},
		&event.Result{Host: "h3", Task: task(2, "", "ping"), Status: event.Skipped},
	}
	stdout, _ := play(t, nil, stream.Options{AdHoc: true}, events...)
	assert.Equal(t, "h1 | CHANGED | rc=0 >>\na\nb\nh2 | SUCCESS => {\n    \"changed\": false,\n    \"ping\": \"pong\"\n}\nh3 | SKIPPED\n", stdout)
	stdout, _ = play(t, nil, stream.Options{AdHoc: true, Callback: "oneline"}, events...)
	assert.Equal(t, "h1 | CHANGED | rc=0 | (stdout) a\\nb\nh2 | SUCCESS => {\"changed\": false,\"ping\": \"pong\"}\nh3 | SKIPPED\n", stdout)
}

func TestJSONGoesByThePaceAndNotByTheStrategysName(t *testing.T) {
	job := task(1, "work", "command")
	for ownPace, entries := range map[bool]int{false: 1, true: 2} {
		events := []event.Event{&event.PlayStart{Strategy: "another", OwnPace: ownPace}, &event.TaskStart{Task: job}}
		for _, host := range []string{"a", "b"} {
			events = append(events, &event.HostStart{Host: host, Task: job}, &event.Result{Host: host, Task: job, Data: value.NewMap()})
		}
		stdout, _ := play(t, nil, stream.Options{Callback: "json"}, append(events, &event.Stats{})...)
		var document struct{ Plays []struct{ Tasks []any } }
		require.NoError(t, json.Unmarshal([]byte(stdout), &document))
		assert.Len(t, document.Plays[0].Tasks, entries)
	}
}

func TestJSONIsAloneOnStdout(t *testing.T) {
	variables := env{"ANSIBLE_STDOUT_CALLBACK": "ansible.posix.json", "ANSIBLE_CALLBACKS_ENABLED": "timer,ansible.posix.profile_tasks"}
	stdout, stderr := play(t, variables, stream.Options{}, smallRun()...)
	var document struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts map[string]struct{ Failed bool }
			}
		}
		Stats map[string]struct{ Failures int }
	}
	require.NoError(t, json.Unmarshal([]byte(stdout), &document))
	assert.Equal(t, "loop", document.Plays[0].Tasks[0].Task.Name)
	assert.True(t, document.Plays[0].Tasks[0].Hosts["h1"].Failed)
	assert.Equal(t, 1, document.Stats["h1"].Failures)
	assert.Contains(t, stderr, "Playbook run took 0 days")
	assert.Regexp(t, `(?m)^talk -+ \d+\.\d\ds$`, stderr)
}

func TestJUnitCallback(t *testing.T) {
	dir := t.TempDir()
	play(t, env{"ANSIBLE_CALLBACKS_ENABLED": "junit", "JUNIT_OUTPUT_DIR": dir}, stream.Options{}, smallRun()...)
	files, _ := filepath.Glob(dir + "/site-*.xml")
	require.Len(t, files, 1)
	assert.Contains(t, read(t, files[0]), `<testsuite name="site" tests="2" failures="1" errors="0"`)
	assert.Contains(t, read(t, files[0]), `name="[h2] all: talk"`)
}

func TestNoReporterButTreeSeesASecret(t *testing.T) {
	const password = "swordfish"
	secrets := &secret.Set{}
	secrets.Add(password)
	job := task(1, "use "+password, "command")
	data := value.NewMap("msg", password, "stdout", password)
	for _, kind := range reporter.Kinds {
		dir := t.TempDir()
		variables := env{"ANSIBLE_LOG_PATH": dir + "/log", "JUNIT_OUTPUT_DIR": dir, "ANSIBLE_CALLBACK_TREE_DIR": dir, "ANSIBLE_CALLBACKS_ENABLED": kind.Name}
		if kind.Role == reporter.Stdout {
			variables["ANSIBLE_STDOUT_CALLBACK"] = kind.Name
		}
		stdout, stderr := play(t, variables, stream.Options{Secrets: secrets, Verbosity: 3},
			&event.PlaybookStart{Path: "site.yml"}, &event.PlayStart{Name: password}, &event.TaskStart{Task: job},
			&event.Result{Host: "h1", Task: job, Status: event.Failed, Data: data}, &event.Stats{})
		all := stdout + stderr
		files, _ := filepath.Glob(dir + "/*")
		for _, file := range files {
			all += read(t, file)
		}
		assert.Contains(t, all, secret.Masked, kind.Name)
		assert.Equal(t, kind.Name == "tree", strings.Contains(all, password), kind.Name)
	}
}

func TestUnknownCallbacks(t *testing.T) {
	_, err := stream.New(settings(t, env{"ANSIBLE_STDOUT_CALLBACK": "minimul"}), stream.Options{})
	require.ErrorContains(t, err, "'minimul'")
	assert.Equal(t, "Did you mean 'minimal'?", diag.HintOf(err))

	_, err = stream.New(settings(t, env{"ANSIBLE_STDOUT_CALLBACK": "profile_tasks"}), stream.Options{})
	assert.Regexp(t, `^stdout_callback may be default, yaml, .* or \w+\.$`, diag.HintOf(err))

	_, stderr := play(t, env{"ANSIBLE_CALLBACKS_ENABLED": "journal,timr"}, stream.Options{Plugins: &journal{}})
	assert.Contains(t, stderr, "'timr', unable to load. Did you mean 'timer'?")
	assert.Contains(t, stderr, "the journal heard")
}

type journal struct{ out event.Sink }

func (j *journal) Attach(out event.Sink)                 { j.out = out }
func (j *journal) Add(name string, _ bool) (bool, error) { return name == "journal", nil }
func (j *journal) Running() bool                         { return true }
func (j *journal) Emit(event.Event) {
	j.out.Emit(&event.Message{Text: "the journal heard", Stderr: true})
}
