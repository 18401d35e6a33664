package reporter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/screen"
)

// maxWarnings bounds the new warnings of one result, and the repeated ones of a playbook.
const maxWarnings = 50

// hostWarnings remembers who has had each warning that was shown, so that one which 200 hosts share takes two lines.
type hostWarnings struct {
	order []string
	hosts map[string]map[string]bool
}

func (l *resourceLog) listWarnings(r *event.Result) {
	who := hostLabel(r.Host, r.Delegate, "")
	var fresh []string
	for _, text := range r.Warnings {
		if hosts, shown := l.warnings.hosts[text]; shown {
			hosts[r.Host] = true
		} else {
			fresh = append(fresh, text)
		}
	}
	shown := l.limit(len(fresh), maxWarnings)
	for _, text := range fresh[:shown] {
		if l.warnings.add(text, r.Host) {
			l.sayText(screen.Warning, who, "warning: ", text)
		}
	}
	l.sayCut(who, "", len(fresh)-shown, "warnings")
}

// add reports whether the warning is new. Two of one host may be the same once they are masked.
func (w *hostWarnings) add(text, host string) bool {
	if w.hosts[text] != nil {
		return false
	}
	if w.hosts == nil {
		w.hosts = map[string]map[string]bool{}
	}
	w.order = append(w.order, text)
	w.hosts[text] = map[string]bool{host: true}
	return true
}

func (l *resourceLog) listRepeatedWarnings() {
	repeated := slices.DeleteFunc(l.warnings.order, func(text string) bool { return len(l.warnings.hosts[text]) == 1 })
	shown := l.limit(len(repeated), maxWarnings)
	for _, text := range repeated[:shown] {
		hosts := slices.Sorted(maps.Keys(l.warnings.hosts[text]))
		who := event.SomeOf(hosts)
		if l.Verbosity > 0 {
			who = strings.Join(hosts, ", ")
		}
		l.say(screen.Warning, fmt.Sprintf("warning on %d hosts (%s)", len(hosts), who), text)
	}
	l.sayCut("several hosts", "", len(repeated)-shown, "warnings")
	l.warnings = hostWarnings{}
}
