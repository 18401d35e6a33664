package stream

import (
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// playLog is the default stdout callback: a banner for each task, and a line for each result under it.
type playLog struct {
	*printer
	// current is the task whose banner is the last one shown.
	current   *event.Task
	resources grouping.Resources
}

func newDefault(p *printer) (event.Sink, error) { return &playLog{printer: p}, nil }

func newYAML(p *printer) (event.Sink, error) {
	p.format.yaml, p.format.indent = true, 2
	return newDefault(p)
}

func newDebug(p *printer) (event.Sink, error) {
	p.format.sections = true
	return newDefault(p)
}

func (l *playLog) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		l.playbookStart(e)
	case *event.PlayStart:
		l.current = nil
		name := strings.TrimSpace(e.Name)
		l.banner("PLAY" + choose(name == "", "", " ["+name+"]") + l.checkMarker(e.Check))
	case *event.NoHostsMatched:
		l.print(screen.Skipped, "skipping: no hosts matched")
	case *event.NoHostsRemaining:
		l.current = nil
		l.banner("NO MORE HOSTS LEFT")
	case *event.TaskStart:
		// Where results may be hidden, so is a banner that has none to show.
		if !e.Interleaved && l.cfg.DisplayOKHosts && l.cfg.DisplaySkippedHosts {
			l.taskBanner(e.Task)
		}
	case *event.HostStart:
		if l.cfg.ShowPerHostStart {
			l.printf(screen.OK, " [started %s: %s on %s]", choose(e.Task.Handler, "HANDLER", "TASK"), e.Task.Title(), e.Host)
		}
	case *event.Result:
		l.result(e)
		l.noteResources(e)
	case *event.Retry:
		l.retry(e)
	case *event.Async:
		progress := choose(e.State == "poll", " started=True finished=False", "")
		l.printf(screen.Debug, "ASYNC %s on %s: jid=%s%s", strings.ToUpper(e.State), e.Host, e.JobID, progress)
	case *event.Included:
		l.included(e)
	case *event.Notified:
		if l.verbosity > 1 {
			l.printf(screen.Verbose, "NOTIFIED HANDLER %s for %s", e.Handler, e.Host)
		}
	case *event.Stats:
		l.recap(e)
	}
}

func (l *playLog) playbookStart(e *event.PlaybookStart) {
	if l.verbosity > 1 {
		l.banner("PLAYBOOK: " + filepath.Base(e.Path))
	}
	l.dryRunBanner()
	if l.verbosity > 1 {
		l.printf(screen.Verbose, "%d plays in %s", e.Plays, e.Path)
	}
}

func (l *playLog) dryRunBanner() {
	if l.options.Check && l.cfg.CheckModeMarkers {
		l.banner("DRY RUN")
	}
}

func (l *playLog) checkMarker(check bool) string {
	return choose(check && l.cfg.CheckModeMarkers, " [CHECK MODE]", "")
}

// under makes sure that the next line stands under its own task's banner.
func (l *playLog) under(t *event.Task) {
	if t != nil && (l.current == nil || l.current.ID != t.ID || l.current.Name != t.Name) {
		l.taskBanner(t)
	}
}

func (l *playLog) taskBanner(t *event.Task) {
	l.current = t
	title := strings.TrimSpace(t.Title())
	if l.cfg.DisplayArgsToStdout {
		title += taskArgs(t)
	}
	l.banner(choose(t.Handler, "RUNNING HANDLER", "TASK") + " [" + title + "]" + l.checkMarker(t.Check))
	if l.verbosity >= 2 {
		l.path(t)
	}
}

func (l *playLog) path(t *event.Task) {
	if t.Pos.Known() {
		l.print(screen.Debug, "task path: "+taskPath(t.Pos))
	}
}

func (l *playLog) retry(e *event.Retry) {
	detail := ""
	if l.verbosity > 2 && e.Data != nil {
		detail = "Result was: " + l.format.dump(l.abridged(e.Data), true)
	}
	l.printf(screen.Debug, "FAILED - RETRYING: [%s]: %s (%d retries left).%s", hostLabel(e.Host, e.Delegate, ""), e.Task.Title(), e.Left, detail)
}

func (l *playLog) included(e *event.Included) {
	l.under(e.Task)
	text := "included: " + e.Name + " for " + strings.Join(e.Hosts, ", ")
	if e.IsItem && value.Truthy(e.Label) {
		text += " => (item=" + value.Str(e.Label) + ")"
	}
	l.print(screen.Included, text)
}

func hostLabel(host, delegate, address string) string {
	switch {
	case delegate == "" || delegate == host:
		return host
	case address == "" || address == delegate:
		return host + " -> " + delegate
	}
	return host + " -> " + delegate + "(" + address + ")"
}
