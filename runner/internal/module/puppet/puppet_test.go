package puppet

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/moduletest"
	"hoist/runner/internal/protocol/wire"
)

// with runs the module with a shell script in Puppet's place, on a host whose agent is enabled.
func with(t *testing.T, script string, check bool, args moduletest.Args) *value.Map {
	t.Helper()
	return withWhole(t, `[ "$3" = agent_disabled_lockfile ] && echo /absent && exit`+"\n"+script, check, args)
}

func withWhole(t *testing.T, script string, check bool, args moduletest.Args) *value.Map {
	t.Helper()
	folder := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(folder, "puppet"), []byte("#!/bin/sh\n"+script), 0o755))
	request := moduletest.Request("puppet", args)
	request.Check, request.Env = check, []string{"PATH=" + folder + ":" + os.Getenv("PATH")}
	return module.Run(t.Context(), request, wire.Peer{})
}

func TestExitCodes(t *testing.T) {
	for code, want := range map[string][]any{"0": {false, nil, 0}, "1": {false, true, 1}, "2": {true, nil, 0}, "4": {false, true, 4}, "6": {true, true, 6}} {
		result := with(t, "echo 'Warning: old' >&2; echo 'Error: no such folder' >&2; exit "+code, false, moduletest.Args{"execute": "x"})
		assert.Equal(t, want, []any{result.At("changed"), result.At("failed"), result.At("rc")}, code)
		if result.Has("failed") {
			assert.Contains(t, result.At("msg"), "Error: no such folder")
			assert.NotContains(t, result.At("msg"), "Warning")
		}
	}
}

func TestArguments(t *testing.T) {
	result := with(t, `printf '%s ' "$@"`, false, moduletest.Args{"puppetmaster": "master", "tags": "a,b", "use_srv_records": false, "logdest": "all"})
	arguments, _, _ := strings.Cut(value.Str(result.At("stdout")), "--lastrunreport=")
	assert.Equal(t, "agent --onetime --no-daemonize --no-usecacheonfailure --no-splay --verbose --detailed-exitcodes --color=false "+
		"--server=master --tags=a,b --no-use_srv_records ", arguments)
}

func TestCheckModeReadsTheSummary(t *testing.T) {
	for pending, Changed := range map[string]bool{"0": false, "3": true} {
		script := `echo "$@"; for a; do case $a in --lastrunfile=*) echo "  out_of_sync: ` + pending + `" >"${a#*=}";; esac; done`
		result := with(t, script, true, moduletest.Args{"execute": "x"})
		assert.Equal(t, Changed, result.At("changed"))
		assert.Contains(t, result.At("stdout"), " --noop ")
	}
}

func TestFailuresThatAreNotResources(t *testing.T) {
	assert.Equal(t, true, with(t, "echo 'Notice: Skipping run; administratively disabled'; exit 1", false, nil).At("disabled"))
	assert.Equal(t, 124, with(t, "sleep 60", false, moduletest.Args{"timeout": "0.05s"}).At("rc"))
	assert.Contains(t, with(t, "", false, moduletest.Args{"timeout": "soon"}).At("msg"), "such as 30m")
	assert.Contains(t, with(t, "", false, moduletest.Args{"manifest": "/absent.pp"}).At("msg"), "not found")
}

func TestOnlyAManifestIsAppliedWhileTheAgentIsDisabled(t *testing.T) {
	const script = `[ "$1" = config ] && echo "$0"; exit 0`
	for _, args := range []moduletest.Args{nil, {"execute": "x"}} {
		result := withWhole(t, script, false, args)
		assert.Equal(t, []any{true, true, nil}, []any{result.At("failed"), result.At("disabled"), result.At("rc")})
		assert.Contains(t, withWhole(t, "exit 1", false, args).At("msg"), "could not be determined")
	}
	assert.Equal(t, 0, withWhole(t, script, false, moduletest.Args{"manifest": "testdata/site.pp"}).At("rc"))
}

func TestOnlyTheHostsOwnNameIsDroppedFromAnError(t *testing.T) {
	result := with(t, `[ "$1" = config ] && echo h1 && exit
		printf '%s\n' 'Warning: slow on node h1' 'Error: broken on node db1' 'Error: no class x for h1 (line: 1) on node h1' >&2; exit 1`,
		false, moduletest.Args{"execute": "x"})
	assert.Equal(t, "puppet did not run\nError: broken on node db1\nError: no class x (line: 1)", result.At("msg"))
	assert.Equal(t, "['slow on node h1']", value.Str(result.At("puppet_warnings")))
}

func TestAnAgentIsNotMadeToSendAReport(t *testing.T) {
	const script = `[ "$1" = config ] && printf 'noop = true\nreport = false\n' && exit; echo "$@"`
	result := with(t, script, false, moduletest.Args{"confdir": "/elsewhere"})
	assert.NotContains(t, result.At("stdout"), "--report")
	assert.Equal(t, true, result.At("noop"))
	assert.Contains(t, with(t, script, false, moduletest.Args{"confdir": "/elsewhere", "execute": "x"}).At("stdout"), "--report --reports=none")
}

func TestNoopIsTheHostsUnlessGiven(t *testing.T) {
	for noop, want := range map[any]string{nil: "", true: "--noop", false: "--no-noop"} {
		result := with(t, `for a; do case $a in *noop) printf %s "$a";; esac; done`, false, moduletest.Args{"execute": "x", "noop": noop})
		assert.Equal(t, want, result.At("stdout"))
	}
}

func TestTheHostKeepsTheReportOfARealRunOnly(t *testing.T) {
	own := filepath.Join(t.TempDir(), "last_run_report.yaml")
	script := `[ "$1" = config ] && echo ` + own + ` && exit
		for a; do case $a in --lastrunreport=*) cp testdata/report.yaml "${a#*=}";; esac; done`
	args := moduletest.Args{"execute": "x", "confdir": "/elsewhere"}
	assert.Equal(t, true, with(t, script, true, args).At("changed"))
	assert.NoFileExists(t, own)
	result := with(t, script, false, args)
	assert.FileExists(t, own)
	assert.Contains(t, value.Str(result.At("resources")), "File[/etc/p1]")
	assert.NotContains(t, value.Str(result.At("resources")), "new line", "a diff needs diff mode")
	assert.Equal(t, false, with(t, "", false, args).At("report_found"))
}

func TestATimeoutEndsWhatIgnoresSIGTERM(t *testing.T) {
	lock := filepath.Join(t.TempDir(), "lock")
	result := with(t, `exec 9>`+lock+`; flock 9; setsid sh -c 'trap "" TERM; sleep 60' & wait`, false, moduletest.Args{"timeout": "0.5s"})
	assert.Equal(t, 124, result.At("rc"))
	assert.NoError(t, exec.Command("flock", "-n", lock, "true").Run())
}
