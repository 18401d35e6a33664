package previewreport_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/mask"
	"hoist/runner/internal/output/previewreport"
	"hoist/runner/internal/output/screen"
)

// preview makes up the events of one play.
type preview struct {
	events  []event.Event
	secrets secret.Set
}

func newPreview() *preview {
	return &preview{events: []event.Event{&event.PlaybookStart{Path: "site.yml"}, &event.PlayStart{Name: "web", Number: 1}}}
}

func task(name string, line int) *event.Task {
	return &event.Task{ID: line, Name: name, Written: name, Action: "copy", Pos: diag.Pos{File: "site.yml", Line: line}}
}

// result adds a certain result, which is changed if it has changes.
func (p *preview) result(host string, t *event.Task, changes ...event.Change) *event.Result {
	r := &event.Result{Host: host, Task: t, Changed: len(changes) > 0, Foresight: &event.Foresight{Step: len(p.events), Changes: changes}}
	p.events = append(p.events, r)
	return r
}

// command adds a step that cannot be followed.
func (p *preview) command(host string, t *event.Task) *event.Cause {
	r := p.result(host, t)
	r.Changed = true
	cause := &event.Cause{Step: r.Foresight.Step, Host: host, Task: t, Reason: "runs a command"}
	doubt(r, event.Unknown, cause)
	return cause
}

func doubt(r *event.Result, certainty event.Certainty, cause *event.Cause) {
	r.Foresight.Certainty, r.Foresight.Cause = certainty, cause
}

func file(action event.ChangeAction, path string) event.Change {
	return event.Change{Action: action, Kind: "file", Name: path}
}

func diff(before, after string) []*value.Map {
	return []*value.Map{value.NewMap("before", before, "after", after)}
}

func (p *preview) report() *previewreport.Report {
	collector := previewreport.NewCollector(3)
	for _, e := range p.events {
		collector.Emit(mask.Event(mask.NoLog(e), &p.secrets, secret.Strict))
	}
	return collector.Report("")
}

func (p *preview) text(all bool) string {
	var out strings.Builder
	console := screen.NewConsole(&out, &out, nil)
	p.report().Write(console, all)
	console.Flush()
	return out.String()
}

func TestTheTextOfASmallPreview(t *testing.T) {
	p := newPreview()
	port, build, restart := task("port", 3), task("build", 5), task("restart", 9)
	restart.Handler = true
	for _, host := range []string{"b", "a"} {
		p.result(host, task("in order", 2))
		p.result(host, port, file(event.Modify, "/etc/shop")).Diffs = diff("port = 80\n", "port = 8443\n")
		cause := p.command(host, build)
		doubt(p.result(host, restart, event.Change{Action: event.Modify, Kind: "unit", Name: "shop", Detail: "restart"}), event.Assumed, cause)
	}
	assert.Equal(t, `
PLAY [web] *********************************************************************

TASK [port] site.yml:3
changed on a, b
* change file /etc/shop
--- before
+++ after
@@ -1 +1 @@
-port = 80
+port = 8443

TASK [build] site.yml:5
unknown on a, b [1]: "build" (site.yml:5) runs a command

HANDLER [restart] site.yml:9
changed on a, b; assumed [1]
* change unit shop (restart)

PREVIEW SUMMARY ****************************************************************
* a, b: 0 to add, 2 to change, 0 to remove; 2 changed tasks, 1 unknown task

Handlers that would run:
* restart (site.yml:9) on a, b

Steps that could not be foreseen:
[1] "build" (site.yml:5) runs a command; on a, b; 2 unknown and 2 assumed results

In all: 0 to add, 4 to change, 0 to remove.
Results: 4 certain, 2 assumed, 2 unknown.
`, p.text(false))
	assert.Contains(t, p.text(true), "TASK [in order] site.yml:2\nok on a, b\n")
}

func TestThingsCountOnceByTheirNetFate(t *testing.T) {
	p := newPreview()
	p.result("a", task("first", 1), file(event.Add, "/edited"), file(event.Add, "/temporary"), file(event.Remove, "/replaced"), file(event.Modify, "/gone"))
	p.result("a", task("then", 2), file(event.Modify, "/edited"), file(event.Remove, "/temporary"), file(event.Remove, "/gone"),
		event.Change{Action: event.Add, Kind: "link", Name: "/replaced"})
	for _, host := range []string{"a", "b"} {
		p.result(host, task("delegated", 3), file(event.Add, "/list")).Delegate = "balancer"
	}
	summary := p.report().Summary
	assert.Equal(t, previewreport.Counts{Add: 2, Change: 1, Remove: 1}, summary.Counts)
	require.Len(t, summary.Hosts, 3)
	assert.Equal(t, []string{"balancer"}, summary.Hosts[2].Hosts)
	assert.Equal(t, previewreport.Counts{Add: 1}, summary.Hosts[2].Counts)
}

func TestHiddenNamesKeepTheirCounts(t *testing.T) {
	p := newPreview()
	p.secrets.AddPassword("first-secret")
	p.secrets.AddPassword("second-secret")
	p.result("a", task("masked", 1), file(event.Add, "/first-secret"), file(event.Add, "/second-secret"))
	p.result("a", task("hidden", 2), file(event.Add, "/private-one"), file(event.Add, "/private-two")).NoLog = true
	p.result("a", task("hidden again", 3), event.Change{Action: event.Modify, Kind: "file", Name: "/private-one", Detail: "private"}).NoLog = true
	assert.Equal(t, previewreport.Counts{Add: 4}, p.report().Summary.Counts)
	assert.NotRegexp(t, "secret|private", p.text(true))
}

func TestACauseIsMaskedWhereverItIsBlamed(t *testing.T) {
	p := newPreview()
	p.secrets.AddPassword("hunter22")
	early := p.result("b", task("early", 1))
	fetch := task("log in with hunter22", 2)
	fetch.Written = "log in with {{ password }}"
	cause := p.command("a", fetch)
	cause.Reason = "runs /private/program"
	p.events[cause.Step].(*event.Result).NoLog = true
	doubt(p.result("a", task("later", 3)), event.Assumed, cause)
	p.events = append(p.events, &event.Revised{Steps: []int{early.Foresight.Step}, Cause: cause})
	assert.NotRegexp(t, "hunter22|private", p.text(true))
	assert.Len(t, p.report().Causes, 1)
}

func TestARevisionWeakensEarlierResults(t *testing.T) {
	p := newPreview()
	revised := p.result("a", task("copy", 1), file(event.Add, "/x"))
	p.result("c", task("copy", 1), file(event.Add, "/x"))
	p.events = append(p.events, &event.Revised{Steps: []int{revised.Foresight.Step}, Cause: p.command("b", task("build", 2))})
	entries := p.report().Entries
	assert.Equal(t, event.Assumed, entries[0].Certainty)
	assert.Equal(t, "b", entries[0].BlamedHost)
	assert.Equal(t, event.Certain, entries[1].Certainty)
}

func TestWhatCountsAsAForeseenChange(t *testing.T) {
	for name, c := range map[string]struct {
		certainty event.Certainty
		changed   bool
		changes   []event.Change
		want      bool
	}{
		"a certain change":            {event.Certain, true, nil, true},
		"an assumed change":           {event.Assumed, true, nil, true},
		"a guess":                     {event.Unknown, true, nil, false},
		"a guess with changes":        {event.Unknown, true, []event.Change{file(event.Add, "/x")}, true},
		"changed_when says it is not": {event.Certain, false, []event.Change{file(event.Add, "/x")}, false},
	} {
		p := newPreview()
		r := p.result("a", task(name, 1), c.changes...)
		r.Changed, r.Foresight.Certainty = c.changed, c.certainty
		assert.Equal(t, c.want, p.report().Summary.ChangeForeseen, name)
	}
}

func TestALoopIsOneEntry(t *testing.T) {
	p, loop := newPreview(), task("loop", 1)
	p.result("a", loop, file(event.Add, "/one")).IsItem = true
	failed := p.result("a", loop)
	failed.IsItem, failed.Label, failed.Status, failed.Data = true, "two", event.Failed, value.NewMap("msg", "no room")
	whole := p.result("a", loop)
	whole.Looped, whole.Status, whole.Data = true, event.Failed, value.NewMap("results", value.NewList(), "msg", "One or more items failed")
	entries := p.report().Entries
	require.Len(t, entries, 1)
	assert.Equal(t, previewreport.Failed, entries[0].Status)
	assert.Equal(t, "(item=two) Task failed: Module failed: no room", entries[0].Message)
	assert.Len(t, entries[0].Changes, 1)
}

func TestIncludesAndInterruptedTasksHaveNoEntry(t *testing.T) {
	p, include := newPreview(), task("include", 1)
	include.Action = "ansible.builtin.include_tasks"
	p.result("a", include)
	p.command("b", include)
	cut := p.result("a", task("cut off", 2))
	cut.Status, cut.CutOff = event.Failed, true
	entries := p.report().Entries
	require.Len(t, entries, 1)
	assert.Equal(t, "b", entries[0].Host)
}

func TestAHandlerMayRunOnlyIfAnotherStepDecides(t *testing.T) {
	p, sure, unsure := newPreview(), task("sure", 8), task("unsure", 9)
	sure.Handler, unsure.Handler = true, true
	cause := p.command("a", task("build", 1))
	p.command("a", sure)
	doubt(p.result("a", unsure), event.Unknown, cause)
	text := p.text(false)
	assert.Contains(t, text, "Handlers that would run:\n* sure (site.yml:8) on a\n\n")
	assert.Contains(t, text, "Handlers that may run:\n* unsure (site.yml:9) on a\n\n")
}

func TestBatchesShareTheirTasksInPlayOrder(t *testing.T) {
	p := newPreview()
	p.result("a", task("first", 1))
	p.result("a", task("last", 3))
	p.events = append(p.events, &event.PlayStart{Name: "web", Number: 1})
	for i, name := range []string{"first", "between", "last"} {
		p.result("b", task(name, i+1))
	}
	var order []string
	for _, task := range p.report().Tasks {
		order = append(order, fmt.Sprint(task.Title, task.Groups[0].Hosts))
	}
	assert.Equal(t, []string{"first[a b]", "between[b]", "last[a b]"}, order)
}

func TestManyHostsStayReadable(t *testing.T) {
	p := newPreview()
	for i := range 500 {
		host := fmt.Sprintf("web%03d", i)
		p.result(host, task("same", 1), file(event.Add, "/same")).Diffs = diff("", "same\n")
		p.result(host, task("own", 2), file(event.Add, "/own")).Diffs = diff("", host+"\n")
	}
	text := p.text(false)
	assert.Equal(t, 1, strings.Count(text, "\n+same\n"))
	assert.Contains(t, text, "changed on 490 hosts (web010, ")
	assert.Contains(t, text, "In all: 1000 to add")
	assert.Less(t, strings.Count(text, "\n"), 200)
	assert.Contains(t, p.text(true), "\n+web499\n")
}

func TestAHostCannotForgeLines(t *testing.T) {
	const forged = "x\nTASK [forged]\x1b[2J\r\u202e\n* forged"
	p := newPreview()
	r := p.result("a", task(forged, 1), event.Change{Action: event.Add, Kind: "file", Name: forged, Detail: forged})
	r.Status, r.Data = event.Failed, value.NewMap("msg", forged, "stderr", forged+"!")
	r.Diffs = []*value.Map{value.NewMap("before", forged, "after", forged+"\n", "after_header", "x\n+forged"), value.NewMap("prepared", forged)}
	r.Resources = []event.Resource{{Name: forged, Status: event.ResourceFailed, Cause: forged, Diff: forged}}
	doubt(r, event.Assumed, &event.Cause{Task: r.Task, Reason: forged})
	assert.NotRegexp(t, "(?m)^(TASK \\[forged|\\* forged|\\+forged)|[\x1b\r\u202e]", p.text(true))
}

func TestNothingIsSaidTwice(t *testing.T) {
	p := newPreview()
	state := func(state string) *value.Map { return value.NewMap("path", "/x", "state", state) }
	p.result("a", task("remove", 1), file(event.Remove, "/x")).Diffs = []*value.Map{value.NewMap("before", state("file"), "after", state("absent"))}
	cause := p.command("a", task("build", 2))
	p.events[cause.Step].(*event.Result).Data = value.NewMap("msg", "this task runs a command")
	lacking := p.result("a", task("use", 3))
	lacking.Data = value.NewMap("msg", "/built is absent")
	doubt(lacking, event.Unknown, cause)
	entries := p.report().Entries
	assert.Empty(t, entries[0].Diffs)
	assert.Empty(t, entries[1].Message)
	assert.Equal(t, "/built is absent", entries[2].Message)
}
