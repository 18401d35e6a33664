package record

import (
	"maps"
	"slices"

	"hoist/runner/internal/base/event"
)

// ledger works out a run's outcome from its lines: as they are written, or from what a crash left of them.
type ledger struct {
	scope Scope
	hosts map[string]*account
	// awaited has the hosts of every play that began, whether or not their batch did.
	awaited map[string]bool
	// foreseen are the hosts of later plays, as far as the playbook told.
	foreseen []string
	// changed has the run's hosts that were changed, and delegates too.
	changed  map[string]bool
	revision int
	owed     map[string][]Debt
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
	failed, unreachable, through bool
	// inTask says that the host has begun a task, and not come to its end.
	inTask bool
}

func newLedger() *ledger {
	return &ledger{
		hosts: map[string]*account{}, awaited: map[string]bool{}, changed: map[string]bool{}, changes: map[int]bool{}, owed: map[string][]Debt{},
	}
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
		l.changed[machineOf(line)] = true
	}
	if machine := changedBy(line); machine != "" {
		l.changed[machine] = true
	}
	switch {
	case line.Type == TypeResource && line.Resource != nil:
		l.changes[line.Number] = event.ResourceStatus(line.Resource.Status) == event.ResourceChanged
	case line.Type == TypeBegin:
		l.of(line.Host).inTask = true
	case line.Type == TypeResult:
		a, counts := l.of(line.Host), !line.Ignored && !line.Rescued && !line.CutOff
		a.inTask = line.CutOff
		a.failed = a.failed || counts && line.Status == StatusFailed
		a.unreachable = a.unreachable || counts && line.Status == StatusUnreachable
	case line.Type == TypeRun && line.Header != nil:
		l.playbooksLeft, l.revision = max(1, len(line.Playbooks)), line.Revision
	case line.Type == TypeScope && line.Scope != nil:
		l.scope = *line.Scope
		for host, debts := range l.scope.Owed {
			l.owed[host] = slices.Clone(debts)
		}
	case line.Type == TypePlaybook:
		l.playbooksLeft, l.plays, l.recapped = l.playbooksLeft-1, line.Plays, false
		l.foreseen = line.Hosts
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

func (l *ledger) hasWholeRecap() bool { return l.recapped && !l.broken }

// unfinished errs towards running a host again: without a recap, only those that came through the last play are spared.
func (l *ledger) unfinished() map[string]bool {
	candidates := l.recap
	if !l.hasWholeRecap() {
		candidates = slices.AppendSeq(slices.Collect(maps.Keys(l.hosts)), maps.Keys(l.awaited))
		if l.revision == 0 { // it does not say which hosts a later batch has
			candidates = append(candidates, l.scope.Hosts...)
		} else if !l.inLastPlay {
			candidates = append(candidates, l.foreseen...)
		}
		candidates = slices.DeleteFunc(candidates, func(host string) bool { return l.hosts[host] != nil && l.hosts[host].through })
	}
	hosts := map[string]bool{}
	for _, host := range slices.Concat(candidates, l.unseen()) {
		hosts[host] = true
	}
	return hosts
}

// reserve lists the other hosts that a play which never began may have: its pattern may be a template, or a group that a task fills.
func (l *ledger) reserve(unfinished map[string]bool) []string {
	var hosts []string
	for _, host := range l.scope.Hosts {
		if !l.hasWholeRecap() && !l.inLastPlay && !unfinished[host] {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// unseen lists the hosts that a retry was for, and that no play could have.
func (l *ledger) unseen() []string {
	return slices.DeleteFunc(slices.Clone(l.scope.Left), func(host string) bool { return l.hosts[host] != nil })
}

func (l *ledger) outcome(exit int) *Outcome {
	unfinished := l.unfinished()
	o := &Outcome{
		Exit: exit, Hosts: len(l.hosts), Owed: map[string][]Debt{},
		Unfinished: slices.Sorted(maps.Keys(unfinished)), Reserve: l.reserve(unfinished), Open: l.scope.Open && !l.hasWholeRecap(),
	}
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
	}
	for _, machine := range slices.Sorted(maps.Keys(l.changed)) {
		if l.hosts[machine] != nil || absent[machine] {
			o.Changed++
		} else {
			o.ChangedDelegates = append(o.ChangedDelegates, machine)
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
