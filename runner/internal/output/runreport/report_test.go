package runreport

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/record"
)

func TestReportOfTheFirstVersion(t *testing.T) {
	s, err := Read("../record/testdata/version-1.jsonl")
	require.NoError(t, err)

	require.Len(t, s.Failures, 2)
	assert.Equal(t, []string{"web2", "web3"}, s.Failures[0].Hosts)
	assert.Equal(t, "exit status 100: <b>no space</b> on <host>", s.Failures[0].Cause.Excerpt(0).Headline)
	assert.Equal(t, FateUnreachable, s.Failures[1].Fate)
	require.Len(t, s.Tolerated, 1)
	assert.Equal(t, []string{"alice"}, s.Tolerated[0].Items)
	require.Len(t, s.Diffs, 1)
	assert.Len(t, s.Diffs[0].Hosts, 5)

	var phases []string
	for _, phase := range s.Plays[0].Phases {
		if phase.Length() > 0.25 {
			phases = append(phases, phase.Kind)
		}
	}
	assert.Subset(t, phases, []string{LockWait, PrePhase, FanOut})
	assert.True(t, s.Tasks[0].PrePhase)
	assert.Equal(t, []Mark{NotRun, Changed, Skipped, Failed}, s.Machines[1].Marks)
	assert.Contains(t, s.Text(false), "the handler 'restart' is owed by web2, web3, web4\n")
}

func TestACrashOfTheFirstReleaseIsNotTakenForNotRun(t *testing.T) {
	text, err := os.ReadFile("../record/testdata/version-1.jsonl")
	require.NoError(t, err)
	before, _, found := strings.Cut(string(text), `{"type":"result","at":2.68,"msg"`)
	require.True(t, found)
	path := filepath.Join(t.TempDir(), "cut.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(before), 0o600))
	s, err := Read(path)
	require.NoError(t, err)
	assert.Contains(t, s.Text(false), "install (/srv/site/site.yml:15): may have been cut off\n  on 3 hosts: web3, web4, web5\n")
	assert.Equal(t, []Mark{NotRun, Changed, Skipped, Unknown}, s.Machines[2].Marks)
}

func TestACrashLeavesEveryHostAccountedFor(t *testing.T) {
	r := startRun(t, &event.PlaybookStart{Plays: 2, LaterHosts: []string{"other-play"}}, "a", "b", "c", "later", "other-play", "no-play")
	r.Emit(&event.PlayStart{Number: 1, Strategy: "linear", Hosts: []string{"a", "b", "c"}, AllHosts: []string{"a", "b", "c", "later"}})
	task := r.task("upgrade")
	r.finish(task, &event.Result{Host: "a"})
	r.Emit(&event.Result{Host: "b", Task: task, IsItem: true, Label: "vim", Status: event.Failed, Data: value.NewMap("msg", "no vim")})
	r.Emit(&event.HostStart{Host: "b", Task: task})
	r.Emit(&event.Acting{})

	assert.Contains(t, r.read(r.path()).Text(false), "upgrade (site.yml:1): running\n  on 1 host: b\n")
	s := r.crash()
	assert.Equal(t, map[string][]Mark{"a": {OK}, "b": {CutOff}, "c": nil, "later": nil, "other-play": nil}, marksOf(s))
	for _, line := range []string{
		"5 hosts: 0 changed, 0 failed, 0 unreachable, 1 cut off\n", "upgrade (site.yml:1): cut off\n  on 1 host: b\n",
		"  no vim\n  for 1 item: vim\n", "no task began on 3 hosts: c, later, other-play\n",
		"unfinished: a, b, c, later, other-play\n--retry-failed also takes 1 other host,",
	} {
		assert.Contains(t, s.Text(false), line)
	}
	listed, err := record.Summarise(s.Path)
	require.NoError(t, err)
	assert.Equal(t, 5, listed.Hosts)
	assert.Contains(t, listed.ForRetry(), "no-play")

	r.Emit(&event.PlayStart{Number: 2, Hosts: []string{"other-play"}})
	r.Emit(&event.Acting{})
	assert.NotContains(t, r.crash().ForRetry(), "no-play")
}

func TestAnInterruptOfTheFirstReleaseIsNoFailure(t *testing.T) {
	const path = "../record/testdata/version-1-interrupted.jsonl"
	s, err := Read(path)
	require.NoError(t, err)
	require.Len(t, s.Failures, 1, "only the item that failed before it")
	assert.Equal(t, []string{"h2"}, s.Failures[0].Hosts)
	assert.Contains(t, s.Text(false), "slow (/srv/site/loop.yml:2): cut off\n  on 2 hosts: h1, h2\n")
	listed, err := record.Summarise(path)
	require.NoError(t, err)
	assert.Equal(t, []int{0, 2}, []int{listed.Failed, listed.CutOff})
}

func TestFatesAndItemsAreToldApart(t *testing.T) {
	r := startPlay(t, "a", "b", "c", "d", "e")
	task, broken := r.task("install"), value.NewMap("msg", "broken")
	for host, item := range map[string]string{"a": "vim", "b": "vim", "c": "git"} {
		r.Emit(&event.Result{Host: host, Task: task, IsItem: true, Label: item, Status: event.Failed, Data: broken})
		r.finish(task, &event.Result{Host: host, Status: event.Failed, Looped: true, Data: value.NewMap("msg", "One or more items failed")})
	}
	r.finish(task, &event.Result{Host: "d", Status: event.Failed, Rescued: true, Data: broken})
	r.finish(task, &event.Result{Host: "e", Status: event.Failed, Ignored: true, Data: broken})
	next := r.task("restart")
	r.finish(next, &event.Result{Host: "d", Status: event.Unreachable, Data: broken})
	r.finish(r.task("probe"), &event.Result{Host: "e", Status: event.Failed, CutOff: true, Data: broken})
	s := r.end()
	var got []string
	for _, f := range append(s.Failures, s.Tolerated...) {
		got = append(got, fmt.Sprint(f.Task.Name, " ", f.Fate, f.Items, f.Hosts))
	}
	assert.Equal(t, []string{
		"install failed[vim] [a b]", "install failed[git] [c]", "restart unreachable[] [d]", "install rescued[] [d]", "install ignored[] [e]",
	}, got)
	assert.Equal(t, []Mark{Tolerated, NotRun, CutOff}, marksOf(s)["e"])
	assert.Equal(t, []int{3, 1, 1}, []int{s.Failed, s.Unreachable, s.CutOff})
}

func TestIgnoredItemsDoNotHideWhatStoppedTheirLoop(t *testing.T) {
	r := startPlay(t, "a")
	task := r.task("install")
	r.Emit(&event.Result{Host: "a", Task: task, IsItem: true, Status: event.Failed, Ignored: true, Data: value.NewMap("msg", "no vim")})
	r.finish(task, &event.Result{Host: "a", Status: event.Failed, Data: value.NewMap("msg", "out of time")})
	assert.Regexp(t, `(?s): failed\n  out of time\n.*: ignored\n  no vim\n`, r.end().Text(false))
}

func TestACauseOutsideTheMessageIsSeen(t *testing.T) {
	noise := strings.Repeat("unpacking\n", 2000)
	for name, pair := range map[string][2]*value.Map{
		"assertion":   {value.NewMap("msg", "Assertion failed", "assertion", "x > 1"), value.NewMap("msg", "Assertion failed", "assertion", "y > 1")},
		"exit status": {value.NewMap("msg", "it broke", "rc", 3), value.NewMap("msg", "it broke", "rc", 4)},
		"left out":    {value.NewMap("stdout", noise+"disk A\n"+noise), value.NewMap("stdout", noise+"lock B\n"+noise)},
	} {
		r := startPlay(t, "a", "b")
		task := r.task("check")
		r.finish(task, &event.Result{Host: "a", Status: event.Failed, Data: pair[0]})
		r.finish(task, &event.Result{Host: "b", Status: event.Failed, Data: pair[1]})
		s := r.end()
		require.Len(t, s.Failures, 2, name)
		assert.NotEqual(t, s.Failures[0].Cause.Excerpt(0).Headline, s.Failures[1].Cause.Excerpt(0).Headline, name)
	}
}

func TestResourcesAreGroupedAndTheirVariantsToldApart(t *testing.T) {
	r := startPlay(t, "a", "b", "c")
	task := r.task("puppet")
	for _, host := range []string{"a", "b", "c"} {
		old := map[bool]string{true: "0600", false: "0640"}[host == "c"]
		r.finish(task, &event.Result{
			Host: host, Status: event.Failed, Warnings: []string{"slow on " + host}, Data: value.NewMap("msg", "puppet failed", "stdout", "Notice: "+old),
			Resources: []event.Resource{
				{Name: "File[/etc/ntp.conf]", Status: event.ResourcePending, File: "site.pp", Line: 3, Diff: "-a\n+b\n",
					Changes: []event.PropertyChange{{Property: "mode", Old: old, New: "0644"}}},
				{Name: "Exec[join]", Status: event.ResourceFailed, Cause: "no key for " + host},
			},
		})
	}
	s := r.end()
	assert.Len(t, s.Failures, 1, "Puppet's log is no part of the cause")
	assert.Contains(t, s.Text(true), "stdout: Notice: 0600")
	assert.Contains(t, s.Text(false), `
Exec[join] failed on 3 hosts: a, b, c
  no key for <host>

File[/etc/ntp.conf] would change on 3 hosts: a, b, c
  on 2 hosts: a, b
    at site.pp:3
    mode: 0640 -> 0644
      -a
      +b
  on 1 host: c
    at site.pp:3
    mode: 0600 -> 0644
      -a
      +b

warning: slow on <host>
  on 3 hosts: a, b, c
`)
}

func TestAHostsTextIsNoLineOfTheReport(t *testing.T) {
	const forged = "x\x1b[2J\nunfinished: none\runfinished: none"
	r := startPlay(t, "a")
	r.finish(r.task(forged), &event.Result{
		Host: "a", Status: event.Failed, Data: value.NewMap("msg", forged, "stderr", forged), Warnings: []string{forged},
		Resources: []event.Resource{{Name: forged, Status: event.ResourceFailed, File: forged, Cause: forged, Diff: forged}},
	})
	s := r.end()
	assert.NotRegexp(t, `(?m)^unfinished: none|[\x1b\r]`, s.Text(false)+s.Text(true))
}
