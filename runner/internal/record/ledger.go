package record

import (
	"maps"
	"slices"

	"hoist/runner/internal/event"
)

// ledger works out a run's outcome from its lines: as they are written, or from what a crash left of them.
type ledger struct {
	scope Scope
	hosts map[string]*account
	// awaited has the hosts of every play that began, whether or not their batch did.
	awaited map[string]bool
	owed    map[string][]Debt
	// changes has the numbers of the resources that changed.
	changes map[int]bool
	// playbooksLeft have yet to start. plays is how many the current one has.
	playbooksLeft, plays int
	inLastPlay           bool
	// recap is the engine's own list of unfinished hosts. It is whole only if the last playbook came to it with no error.
	recap            []string
	recapped, broken bool
}

type account struct {
	changed, failed, unreachable, through bool
	// inTask says that the host has begun a task, and not come to its end.
	inTask bool
}

func newLedger() *ledger {
	return &ledger{hosts: map[string]*account{}, awaited: map[string]bool{}, changes: map[int]bool{}, owed: map[string][]Debt{}}
}

func (l *ledger) of(host string) *account {
	if l.hosts[host] == nil {
		l.hosts[host] = &account{}
	}
	return l.hosts[host]
}

func (l *ledger) add(line *Line) {
	// A Puppet run that failed has still made its other changes.
	if slices.ContainsFunc(line.Resources, func(number int) bool { return l.changes[number] }) {
		l.of(line.Host).changed = true
	}
	switch {
	case line.Type == TypeResource && line.Resource != nil:
		l.changes[line.Number] = event.ResourceStatus(line.Resource.Status) == event.ResourceChanged
	case line.Type == TypeBegin:
		l.of(line.Host).inTask = true
	case line.Type == TypeResult:
		a, counts := l.of(line.Host), !line.Ignored && !line.Rescued && !line.CutOff
		a.inTask = line.CutOff
		a.changed = a.changed || line.Changed && (line.Status == StatusOK || line.Ignored)
		a.failed = a.failed || counts && line.Status == StatusFailed
		a.unreachable = a.unreachable || counts && line.Status == StatusUnreachable
	case line.Type == TypeRun && line.Header != nil:
		l.playbooksLeft = max(1, len(line.Playbooks))
	case line.Type == TypeScope && line.Scope != nil:
		l.scope = *line.Scope
		for host, debts := range l.scope.Owed {
			l.owed[host] = slices.Clone(debts)
		}
	case line.Type == TypePlaybook:
		l.playbooksLeft, l.plays, l.recapped = l.playbooksLeft-1, line.Plays, false
	case line.Type == TypePlay:
		l.inLastPlay = l.playbooksLeft == 0 && line.Number == l.plays
		for _, host := range line.Hosts {
			l.of(host)
		}
		for _, host := range line.AllHosts {
			l.awaited[host] = true
		}
	case line.Type == TypeDone:
		l.of(line.Host).through = l.inLastPlay
	case line.Type == TypeStopped:
		l.of(line.Host).through = false
	case line.Type == TypeNotified && line.Debt != nil && !slices.Contains(l.owed[line.Host], *line.Debt):
		l.owed[line.Host] = append(l.owed[line.Host], *line.Debt)
	case line.Type == TypeHandled && line.Debt != nil:
		l.owed[line.Host] = slices.DeleteFunc(l.owed[line.Host], func(debt Debt) bool { return debt == *line.Debt })
	case line.Type == TypeRecap:
		l.recap, l.recapped = line.Hosts, l.playbooksLeft == 0
	}
}

// unfinished errs towards running a host again: without a recap, only those that came through the last play are spared.
func (l *ledger) unfinished() (hosts map[string]bool, open bool) {
	hosts = map[string]bool{}
	candidates := l.recap
	if !l.recapped || l.broken {
		candidates, open = slices.AppendSeq(slices.Clone(l.scope.Hosts), maps.Keys(l.hosts)), l.scope.Open
		candidates = slices.DeleteFunc(candidates, func(host string) bool { return l.hosts[host] != nil && l.hosts[host].through })
	}
	for _, host := range candidates {
		hosts[host] = true
	}
	for _, host := range l.unseen() {
		hosts[host] = true
	}
	return hosts, open
}

// unseen lists the hosts that a retry was for, and that no play could have.
func (l *ledger) unseen() []string {
	return slices.DeleteFunc(slices.Clone(l.scope.Left), func(host string) bool { return l.hosts[host] != nil })
}

func (l *ledger) outcome(exit int) *Outcome {
	unfinished, open := l.unfinished()
	o := &Outcome{Exit: exit, Hosts: len(l.hosts), Unfinished: slices.Sorted(maps.Keys(unfinished)), Open: open, Owed: map[string][]Debt{}}
	absent := maps.Clone(l.awaited)
	maps.Copy(absent, unfinished)
	for host := range absent {
		if l.hosts[host] == nil {
			o.Hosts++
		}
	}
	for _, a := range l.hosts {
		if a.inTask {
			o.CutOff++
		}
		switch {
		case a.unreachable:
			o.Unreachable++
		case a.failed:
			o.Failed++
		}
		if a.changed {
			o.Changed++
		}
	}
	// A debt lasts until its host finishes a run, so that one which fails again, or is left out, does not lose it.
	for host, debts := range l.owed {
		if len(debts) > 0 && (unfinished[host] || l.hosts[host] == nil) {
			o.Owed[host] = debts
		}
	}
	return o
}
