package reporter

import (
	"fmt"
	"strings"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/screen"
)

// notices shows what is the same under every stdout callback: warnings, errors, messages, and hoist's own notes.
type notices struct {
	*Printer
	prePhaseStart time.Time
	// stopped holds hosts until their play ends, so that thousands stopped for one reason take one line.
	stopped grouping.Index[string, stoppedHosts]
}

type stoppedHosts struct {
	reason string
	hosts  []string
}

// Notices returns the sink that goes before the stdout reporter.
func Notices(p *Printer) event.Sink { return &notices{Printer: p} }

func (n *notices) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.Warning:
		n.warn(e)
	case *event.Error:
		prefix := "[ERROR]: "
		if n.cfg.Classic() {
			prefix = "ERROR! "
		}
		n.once(screen.Failed, prefix, e.Err, true)
	case *event.Message:
		n.message(e)
	case *event.Output:
		// The indent keeps a command from printing a line that a script takes for a result.
		n.Write(screen.Text(screen.Plain, "  "+e.Host+" > "+e.Line).OnStderr(n.dataOnStdout))
	case *event.Notice:
		n.note("%s", e.Text)
	case *event.Interrupted:
		n.note("interrupted: ending the commands that are running")
	case *event.PrePhaseStart:
		n.prePhaseStart = time.Now()
		n.note("pre-phase starts: setup runs once, before any host is changed")
	case *event.PrePhaseEnd:
		n.note("pre-phase %s after %.2fs", choose(e.Failed, "failed", "ends"), time.Since(n.prePhaseStart).Seconds())
	case *event.LockWait:
		n.note("waiting for the lock on %s, held by %s", e.Path, e.Holder)
	case *event.LockHeld:
		if n.Verbosity >= 2 {
			n.note("%s the lock on %s", choose(e.Held, "took", "released"), e.Path)
		}
	case *event.HostStopped:
		stopped := n.stopped.At(e.Reason)
		stopped.reason = e.Reason
		stopped.hosts = append(stopped.hosts, e.Host)
	case *event.PlayStart, *event.Stats:
		n.listStopped()
	}
}

// note goes to stderr, which leaves stdout as scripts expect it from Ansible.
func (n *notices) note(format string, args ...any) {
	n.Write(screen.Text(screen.Verbose, "[hoist] "+fmt.Sprintf(format, args...)).OnStderr(true))
}

func (n *notices) message(m *event.Message) {
	if m.Verbosity == 0 {
		n.Write(screen.Text(screen.Plain, m.Text).OnStderr(m.Stderr || n.dataOnStdout))
	} else if m.Verbosity <= n.Verbosity {
		n.Write(screen.Text(screen.Verbose, m.Text).OnStderr(n.cfg.VerboseToStderr || n.dataOnStdout))
	}
}

func (n *notices) listStopped() {
	for _, stopped := range n.stopped.All {
		n.note("stopped early (%s): %s", stopped.reason, strings.Join(stopped.hosts, ", "))
	}
	n.stopped = grouping.Index[string, stoppedHosts]{}
}
