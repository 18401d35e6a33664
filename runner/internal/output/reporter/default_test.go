package reporter_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/stream"
	"hoist/runner/internal/project/config"
	_ "hoist/runner/internal/run/action/all"
)

type env = map[string]string

func settings(t *testing.T, variables env) *config.Config {
	cfg, err := config.Read("", func(name string) (string, bool) {
		text, ok := variables[name]
		return text, ok
	})
	require.NoError(t, err)
	return cfg
}

func play(t *testing.T, variables env, options stream.Options, events ...event.Event) (stdout, stderr string) {
	var out, errs strings.Builder
	options.Stdout, options.Stderr = &out, &errs
	r, err := stream.New(settings(t, variables), options)
	require.NoError(t, err)
	for _, e := range events {
		r.Emit(e)
	}
	require.NoError(t, r.Close())
	return out.String(), errs.String()
}

func task(id int, name, action string) *event.Task {
	return &event.Task{ID: id, Name: name, Action: action, Resolved: "ansible.builtin." + action}
}

func banner(title string) string {
	return "\n" + title + " " + strings.Repeat("*", 79-len(title)) + "\n"
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func smallRun() []event.Event {
	loop, talk := task(1, "loop", "command"), task(2, "talk", "debug")
	return []event.Event{
		&event.PlaybookStart{Path: "site.yml", Plays: 1},
		&event.PlayStart{Name: "all", Strategy: "linear"},
		&event.TaskStart{Task: loop},
		&event.Result{Host: "h1", Task: loop, IsItem: true, Label: 1, Changed: true, Delegate: "db", Address: "192.0.2.1"},
		&event.Result{Host: "h1", Task: loop, IsItem: true, Label: "b", Status: event.Skipped},
		&event.Result{Host: "h1", Task: loop, IsItem: true, Label: nil, Status: event.Failed, Data: value.NewMap("msg", "no", "failed", true)},
		&event.Result{Host: "h1", Task: loop, Looped: true, Status: event.Failed, Data: value.NewMap("results", value.NewList())},
		&event.TaskStart{Task: talk},
		&event.Result{Host: "h2", Task: talk, Style: event.Printed, Data: value.NewMap("changed", false, "msg", "a\tb \nc\n")},
		&event.Stats{Hosts: []event.HostStats{{Host: "h1", OK: 2, Failed: 1}}},
	}
}

func TestDefaultFormat(t *testing.T) {
	stdout, stderr := play(t, nil, stream.Options{}, smallRun()...)
	assert.Equal(t, banner("PLAY [all]")+banner("TASK [loop]")+
		"changed: [h1 -> db(192.0.2.1)] => (item=1)\n"+
		"skipping: [h1] => (item=b) \n"+
		"[ERROR]: Task failed: Module failed: no\n"+
		"failed: [h1] (item=None) => {\"msg\": \"no\"}\n"+
		banner("TASK [talk]")+"ok: [h2] => {\n    \"msg\": \"a\\tb \\nc\\n\"\n}\n"+
		banner("PLAY RECAP")+
		"h1                         : ok=2    changed=0    unreachable=0    failed=1    skipped=0    rescued=0    ignored=0   \n\n", stdout)
	assert.Empty(t, stderr)
}

func TestDisplaySettings(t *testing.T) {
	stdout, stderr := play(t, env{"ANSIBLE_DISPLAY_OK_HOSTS": "no", "ANSIBLE_DISPLAY_FAILED_STDERR": "yes"}, stream.Options{}, smallRun()...)
	assert.NotContains(t, stdout, "TASK [talk]")
	assert.Contains(t, stderr, "failed: [h1]")

	stdout, _ = play(t, env{"ANSIBLE_CALLBACK_RESULT_FORMAT": "yaml"}, stream.Options{}, smallRun()...)
	assert.Contains(t, stdout, "ok: [h2] => \n    msg: |-\n        a       b\n        c\n")

	stdout, _ = play(t, env{"ANSIBLE_STDOUT_CALLBACK": "debug"}, stream.Options{}, smallRun()...)
	assert.Contains(t, stdout, "(item=None) => {}\n\nMSG:\n\nno\n")

	stdout, _ = play(t, env{"ANSIBLE_FORCE_COLOR": "1", "ANSIBLE_COLOR_OK": "rgb010"}, stream.Options{}, smallRun()...)
	assert.Contains(t, stdout, "\x1b[38;5;22mok: [h2] => {\x1b[0m\n")
	assert.Contains(t, stdout, "\x1b[0;31mh1\x1b[0m                         : \x1b[38;5;22mok=2   \x1b[0m changed=0   ")
}

func TestInterleavedResultsStandUnderTheirOwnBanner(t *testing.T) {
	a, b := task(1, "a", "ping"), task(2, "b", "ping")
	stdout, _ := play(t, nil, stream.Options{}, &event.TaskStart{Task: a, Interleaved: true}, &event.TaskStart{Task: b, Interleaved: true},
		&event.Result{Host: "h1", Task: b}, &event.Result{Host: "h2", Task: a}, &event.Result{Host: "h3", Task: a})
	assert.Equal(t, banner("TASK [b]")+"ok: [h1]\n"+banner("TASK [a]")+"ok: [h2]\nok: [h3]\n", stdout)
}

func TestOwnNewsStaysOffStdout(t *testing.T) {
	warning := &event.Warning{Text: "careful"}
	stdout, stderr := play(t, nil, stream.Options{}, &event.LockWait{Path: "/srv", Holder: "pid 7"}, &event.PrePhaseStart{}, &event.PrePhaseEnd{}, warning, warning)
	assert.Empty(t, stdout)
	assert.Regexp(t, `^\[hoist\] waiting .* pid 7\n\[hoist\] pre-phase starts.*\n\[hoist\] pre-phase ends.*\n\[WARNING\]: careful\n$`, stderr)
}

func TestDiff(t *testing.T) {
	diffs := []*value.Map{value.NewMap("before", "1\n2\n", "after", "1\n\x1b[2J\xff", "after_header", "new"), value.NewMap("dst_binary", 1)}
	stdout, _ := play(t, nil, stream.Options{}, &event.Result{Host: "h1", Task: task(1, "t", "copy"), Changed: true, Diffs: diffs})
	assert.Equal(t, banner("TASK [t]")+"--- before\n+++ after: new\n@@ -1,2 +1,2 @@\n 1\n-2\n+\\u001b[2J\ufffd\n\\ No newline at end of file\n\n"+
		"diff skipped: destination file appears to be binary\nchanged: [h1]\n", stdout)
}

func TestOnlyDebugOnTheConsoleShowsASecret(t *testing.T) {
	const password = "swordfish"
	dir, secrets := t.TempDir(), &secret.Set{}
	secrets.Add(password)
	source := filepath.Join(dir, "site.yml")
	require.NoError(t, os.WriteFile(source, []byte("password: "+password+"\n"), 0o600))
	job, data := task(1, "use "+password, "debug"), value.NewMap("msg", value.NewList(password))
	var seen []string
	spy := event.SinkFunc(func(e event.Event) {
		if r, ok := e.(*event.Result); ok {
			seen = append(seen, value.Str(r.Data), r.Task.Name)
		}
	})
	options := stream.Options{Secrets: secrets, Verbosity: 3, JUnitFile: dir + "/junit", TreeDir: dir, Sinks: []event.Sink{spy}}
	stdout, stderr := play(t, env{"ANSIBLE_LOG_PATH": dir + "/log"}, options, &event.PlayStart{Name: password},
		&event.Result{Host: "h1", Task: job, Status: event.Failed, Data: data, Err: diag.Errorf(diag.Pos{File: source, Line: 1}, "bad %s", password)},
		&event.Result{Host: "h1", Task: job, Changed: true, IsItem: true, Label: password, Diffs: []*value.Map{value.NewMap("prepared", password)}},
		&event.Output{Host: "h1", Task: job, Line: password}, &event.Warning{Text: password}, &event.Error{Err: errors.New(password)},
		&event.Result{Host: "h1", Task: job, Style: event.Printed, Data: data})
	assert.Equal(t, 1, strings.Count(stdout, password))
	assert.Contains(t, read(t, dir+"/h1"), password, "--tree is data")
	for _, text := range []string{stderr, read(t, dir+"/log"), read(t, dir+"/junit"), strings.Join(seen, "")} {
		assert.NotContains(t, text, password)
		assert.Contains(t, text, secret.Masked)
	}
}

func TestNoLogHidesErrorsDiffsAndLiveOutput(t *testing.T) {
	job := &event.Task{Name: "t", NoLog: true}
	stdout, _ := play(t, nil, stream.Options{}, &event.Output{Task: job, Line: "hush"},
		&event.Result{Task: job, NoLog: true, Status: event.Failed, Err: errors.New("hush")},
		&event.Result{Task: job, NoLog: true, Changed: true, Diffs: []*value.Map{value.NewMap("prepared", "hush")}})
	assert.Contains(t, stdout, "FAILED!")
	assert.NotContains(t, stdout, "hush")
}

func TestClosedStdoutIsReportedOnce(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	var stderr strings.Builder
	r, err := stream.New(config.Default(), stream.Options{Stdout: writer, Stderr: &stderr})
	require.NoError(t, err)
	for _, e := range smallRun() {
		r.Emit(e)
		r.Flush()
	}
	require.NoError(t, errors.Join(r.Close(), writer.Close()))
	assert.Equal(t, 1, strings.Count(stderr.String(), "broken pipe"))
}
