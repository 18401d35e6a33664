package launch

import (
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/record"
	"hoist/runner/internal/project/inventory"
)

func (r *Recorded) lastRun(series []string) (*record.Summary, error) {
	entries, err := r.setup.Store.List()
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !slices.Contains(series, entry.Series) {
			continue
		}
		last, err := record.Summarise(entry.Path)
		if err != nil || last.State != record.StateRunning {
			return last, err
		}
		if r.RetryFailed {
			return nil, fmt.Errorf("--retry-failed has to wait: the last run of %s, %s, is still going", last.Title, last.ID)
		}
	}
	return nil, diag.Errorf(diag.Pos{}, "--retry-failed finds no earlier run of %s with this inventory", r.setup.Header.Title).
		WithHint("Give the same playbooks and the same -i as that run had. hoist runs lists this user's runs.")
}

func (r *Recorded) narrow(request *Request, last *record.Summary) error {
	hosts := request.Project.Inventory
	pending, listed := setOf(last.ForRetry()), setOf(inventory.Names(hosts.Hosts()))
	hosts.Restrict(func(name string) bool { return pending[name] || last.Open && !listed[name] })
	selected, err := hosts.Select("all")
	scope := &r.setup.Scope
	scope.Hosts, scope.Open, scope.Owed = inventory.Names(selected), scope.Open && last.Open, last.Owed
	inScope := setOf(scope.Hosts)
	scope.Left = slices.DeleteFunc(last.ForRetry(), func(name string) bool { return inScope[name] })
	r.setup.Header.RetryOf, request.Owed = last.ID, map[string][]event.Debt{}
	for host, debts := range last.Owed {
		for _, debt := range debts {
			request.Owed[host] = append(request.Owed[host], event.Debt(debt))
		}
	}
	var left []string
	if len(last.Unfinished) > 0 {
		left = append(left, event.SomeOf(last.Unfinished))
	}
	if len(last.Reserve) > 0 {
		left = append(left, "any play that it never began")
	}
	request.Project.Events.Emit(&event.Notice{Text: "retrying what the run " + last.ID + " did not finish: " + strings.Join(left, ", and ")})
	return err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// checkReached keeps a retry from passing for a success on hosts that it never got to.
func (r *Recorded) checkReached(request Request) error {
	unseen, anyRan := r.Recorder.Unseen()
	if len(unseen) == 0 {
		return nil
	}
	text := "These hosts were not retried, because the inventory or --limit leaves them out: " + event.SomeOf(unseen)
	if !anyRan {
		return diag.Errorf(diag.Pos{}, "%s", text).WithHint("If a play adds them with add_host, run the whole playbook.")
	}
	request.Project.Events.Emit(&event.Warning{Text: text})
	return nil
}

// warnOfLostHandlers names the owed handlers that no play had, on the hosts that are through.
func warnOfLostHandlers(request Request, outcome *record.Outcome) {
	hosts := map[event.Debt][]string{}
	for host, debts := range request.Owed {
		for _, debt := range debts {
			if outcome.Owed[host] == nil {
				hosts[debt] = append(hosts[debt], host)
			}
		}
	}
	for debt, names := range hosts {
		slices.Sort(names)
		request.Project.Events.Emit(&event.Warning{Text: fmt.Sprintf("The handler '%s' was owed and did not run, because the play '%s' no longer comes to it: %s",
			debt.Handler, debt.Play, event.SomeOf(names))})
	}
}
