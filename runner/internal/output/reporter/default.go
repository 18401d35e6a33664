package reporter

import (
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// defaultFormat is the default stdout callback: a banner for each task, and a line for each result under it.
type defaultFormat struct {
	*Printer
	// current is the task whose banner is the last one shown.
	current   *event.Task
	resources grouping.Resources
}

func newDefault(p *Printer) (event.Sink, error) { return &defaultFormat{Printer: p}, nil }

func newYAML(p *Printer) (event.Sink, error) {
	p.format.yaml, p.format.indent = true, 2
	return newDefault(p)
}

func newDebug(p *Printer) (event.Sink, error) {
	p.format.sections = true
	return newDefault(p)
}

func (d *defaultFormat) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		d.playbookStart(e)
	case *event.PlayStart:
		d.current = nil
		name := strings.TrimSpace(e.Name)
		d.banner("PLAY" + choose(name == "", "", " ["+name+"]") + d.checkMarker(e.Check))
	case *event.NoHostsMatched:
		d.print(screen.Skipped, "skipping: no hosts matched")
	case *event.NoHostsRemaining:
		d.current = nil
		d.banner("NO MORE HOSTS LEFT")
	case *event.TaskStart:
		// Where results may be hidden, so is a banner that has none to show.
		if !e.Interleaved && d.cfg.DisplayOKHosts && d.cfg.DisplaySkippedHosts {
			d.taskBanner(e.Task)
		}
	case *event.HostStart:
		if d.cfg.ShowPerHostStart {
			d.printf(screen.OK, " [started %s: %s on %s]", choose(e.Task.Handler, "HANDLER", "TASK"), e.Task.Title(), e.Host)
		}
	case *event.Result:
		d.result(e)
		d.noteResources(e)
	case *event.Retry:
		d.retry(e)
	case *event.Async:
		progress := choose(e.State == "poll", " started=True finished=False", "")
		d.printf(screen.Debug, "ASYNC %s on %s: jid=%s%s", strings.ToUpper(e.State), e.Host, e.JobID, progress)
	case *event.Included:
		d.included(e)
	case *event.Notified:
		if d.Verbosity > 1 {
			d.printf(screen.Verbose, "NOTIFIED HANDLER %s for %s", e.Handler, e.Host)
		}
	case *event.Stats:
		d.recap(e)
	}
}

func (d *defaultFormat) playbookStart(e *event.PlaybookStart) {
	if d.Verbosity > 1 {
		d.banner("PLAYBOOK: " + filepath.Base(e.Path))
	}
	d.dryRunBanner()
	if d.Verbosity > 1 {
		d.printf(screen.Verbose, "%d plays in %s", e.Plays, e.Path)
	}
}

func (d *defaultFormat) dryRunBanner() {
	if d.Check && d.cfg.CheckModeMarkers {
		d.banner("DRY RUN")
	}
}

func (d *defaultFormat) checkMarker(check bool) string {
	return choose(check && d.cfg.CheckModeMarkers, " [CHECK MODE]", "")
}

// under makes sure that the next line stands under its own task's banner.
func (d *defaultFormat) under(t *event.Task) {
	if t != nil && (d.current == nil || d.current.ID != t.ID || d.current.Name != t.Name) {
		d.taskBanner(t)
	}
}

func (d *defaultFormat) taskBanner(t *event.Task) {
	d.current = t
	title := strings.TrimSpace(t.Title())
	if d.cfg.DisplayArgsToStdout {
		title += taskArgs(t)
	}
	d.banner(choose(t.Handler, "RUNNING HANDLER", "TASK") + " [" + title + "]" + d.checkMarker(t.Check))
	if d.Verbosity >= 2 {
		d.path(t)
	}
}

func (d *defaultFormat) path(t *event.Task) {
	if t.Pos.Known() {
		d.print(screen.Debug, "task path: "+taskPath(t.Pos))
	}
}

func (d *defaultFormat) retry(e *event.Retry) {
	detail := ""
	if d.Verbosity > 2 && e.Data != nil {
		detail = "Result was: " + d.format.dump(d.abridged(e.Data), true)
	}
	d.printf(screen.Debug, "FAILED - RETRYING: [%s]: %s (%d retries left).%s", hostLabel(e.Host, e.Delegate, ""), e.Task.Title(), e.Left, detail)
}

func (d *defaultFormat) included(e *event.Included) {
	d.under(e.Task)
	text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ")
	if e.IsItem && value.Truthy(e.Label) {
		text += " => (item=" + value.Str(e.Label) + ")"
	}
	d.print(screen.Included, text)
}
