package record

import (
	"maps"
	"slices"

	"hoist/runner/internal/base/event"
)

// tally works out a run's outcome from its lines: as they are written, or from what a crash left of them.
type tally struct {
	scope Scope
	hosts map[string]*hostState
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

type hostState struct {
	failed, unreachable, through bool
	// inTask says that the host has begun a task, and not come to its end.
	inTask bool
}

func newTally() *tally {
	return &tally{
		hosts: map[string]*hostState{}, awaited: map[string]bool{}, changed: map[string]bool{}, changes: map[int]bool{}, owed: map[string][]Debt{},
	}
}

func (t *tally) of(host string) *hostState {
	if t.hosts[host] == nil {
		t.hosts[host] = &hostState{}
	}
	return t.hosts[host]
}

func (t *tally) add(line *Line) {
	// A Puppet run that failed has still made its other changes.
	if slices.ContainsFunc(line.Resources, func(number int) bool { return t.changes[number] }) {
		t.changed[machineOf(line)] = true
	}
	if machine := changedBy(line); machine != "" {
		t.changed[machine] = true
	}
	switch {
	case line.Type == TypeResource && line.Resource != nil:
		t.changes[line.Number] = event.ResourceStatus(line.Resource.Status) == event.ResourceChanged
	case line.Type == TypeBegin:
		t.of(line.Host).inTask = true
	case line.Type == TypeResult:
		a, counts := t.of(line.Host), !line.Ignored && !line.Rescued && !line.CutOff
		a.inTask = line.CutOff
		a.failed = a.failed || counts && line.Status == StatusFailed
		a.unreachable = a.unreachable || counts && line.Status == StatusUnreachable
	case line.Type == TypeRun && line.Header != nil:
		t.playbooksLeft, t.revision = max(1, len(line.Playbooks)), line.Revision
	case line.Type == TypeScope && line.Scope != nil:
		t.scope = *line.Scope
		for host, debts := range t.scope.Owed {
			t.owed[host] = slices.Clone(debts)
		}
	case line.Type == TypePlaybook:
		t.playbooksLeft, t.plays, t.recapped = t.playbooksLeft-1, line.Plays, false
		t.foreseen = line.Hosts
	case line.Type == TypePlay:
		t.inLastPlay = t.playbooksLeft == 0 && line.Number == t.plays
		for _, host := range line.Hosts {
			t.of(host)
		}
		for _, host := range line.AllHosts {
			t.awaited[host] = true
		}
	case line.Type == TypeDone:
		t.of(line.Host).through = t.inLastPlay
	case line.Type == TypeStopped:
		t.of(line.Host).through = false
	case line.Type == TypeNotified && line.Debt != nil && !slices.Contains(t.owed[line.Host], *line.Debt):
		t.owed[line.Host] = append(t.owed[line.Host], *line.Debt)
	case line.Type == TypeHandled && line.Debt != nil:
		t.owed[line.Host] = slices.DeleteFunc(t.owed[line.Host], func(debt Debt) bool { return debt == *line.Debt })
	case line.Type == TypeRecap:
		t.recap, t.recapped = line.Hosts, t.playbooksLeft == 0
	}
}

func (t *tally) hasWholeRecap() bool { return t.recapped && !t.broken }

// unfinished errs towards running a host again: without a recap, only those that came through the last play are spared.
func (t *tally) unfinished() map[string]bool {
	candidates := t.recap
	if !t.hasWholeRecap() {
		candidates = slices.AppendSeq(slices.Collect(maps.Keys(t.hosts)), maps.Keys(t.awaited))
		if t.revision == 0 { // it does not say which hosts a later batch has
			candidates = append(candidates, t.scope.Hosts...)
		} else if !t.inLastPlay {
			candidates = append(candidates, t.foreseen...)
		}
		candidates = slices.DeleteFunc(candidates, func(host string) bool { return t.hosts[host] != nil && t.hosts[host].through })
	}
	hosts := map[string]bool{}
	for _, host := range slices.Concat(candidates, t.unseen()) {
		hosts[host] = true
	}
	return hosts
}

// reserve lists the other hosts that a play which never began may have: its pattern may be a template, or a group that a task fills.
func (t *tally) reserve(unfinished map[string]bool) []string {
	var hosts []string
	for _, host := range t.scope.Hosts {
		if !t.hasWholeRecap() && !t.inLastPlay && !unfinished[host] {
			hosts = append(hosts, host)
		}
	}
	return hosts
}

// unseen lists the hosts that a retry was for, and that no play could have.
func (t *tally) unseen() []string {
	return slices.DeleteFunc(slices.Clone(t.scope.Left), func(host string) bool { return t.hosts[host] != nil })
}

func (t *tally) outcome(exit int) *Outcome {
	unfinished := t.unfinished()
	o := &Outcome{
		Exit: exit, Hosts: len(t.hosts), Owed: map[string][]Debt{},
		Unfinished: slices.Sorted(maps.Keys(unfinished)), Reserve: t.reserve(unfinished), Open: t.scope.Open && !t.hasWholeRecap(),
	}
	absent := maps.Clone(t.awaited)
	maps.Copy(absent, unfinished)
	for host := range absent {
		if t.hosts[host] == nil {
			o.Hosts++
		}
	}
	for _, a := range t.hosts {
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
	for _, machine := range slices.Sorted(maps.Keys(t.changed)) {
		if t.hosts[machine] != nil || absent[machine] {
			o.Changed++
		} else {
			o.ChangedDelegates = append(o.ChangedDelegates, machine)
		}
	}
	// A debt lasts until its host finishes a run, so that one which fails again, or is left out, does not lose it.
	for host, debts := range t.owed {
		if len(debts) > 0 && (unfinished[host] || t.hosts[host] == nil) {
			o.Owed[host] = debts
		}
	}
	return o
}
