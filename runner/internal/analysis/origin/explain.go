// Package origin says what a host's variables are before a run, and where each comes from.
package origin

import (
	"fmt"
	"slices"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
)

// Query asks for one variable of a host, or with no Name for all that the project defines.
type Query struct {
	Vars       *vars.Manager
	Loader     *playbook.Loader
	Host, Name string
	// Secrets, if set, are masked.
	Secrets *secret.Set

	places []place
	// concealed holds secrets that may be too short for Secrets to mask.
	concealed map[string]bool
	err       error
}

// place is somewhere in a playbook that may have variables of its own.
type place struct {
	label string
	scope *vars.Scope
	// own holds the layers that the place adds to its play's. It is nil for the play itself.
	own []*value.Map
}

// AddPlay adds the places of a play, if the host is among its hosts.
func (q *Query) AddPlay(play *playbook.Play, name string, hosts []string) {
	if !slices.Contains(hosts, q.Host) {
		return
	}
	variables := q.Vars.Play(play, nil)
	variables.Begin(name, hosts, hosts)
	scope, err := variables.Scope(q.Vars.Host(q.Host), play.Context)
	if err != nil {
		q.err = err
		return
	}
	q.places = append(q.places, place{label: "the play '" + q.Secrets.MaskName(secret.Strict, name, value.Str(play.Name)) + "'", scope: scope})
	q.addTasks(variables, play.Body, map[diag.Pos]bool{})
}

// addTasks follows the includes that have plain names, each once. One that does not load is for `hoist check` to report.
func (q *Query) addTasks(play *vars.Play, block *playbook.Block, entered map[diag.Pos]bool) {
	block.Walk(func(task *playbook.Task) {
		label, own := "the task '"+task.Title()+"'", slices.Concat(task.Vars, task.Params)
		if role := task.Role; role != nil {
			if len(own) == 0 {
				label = "the role " + role.FullName()
			}
			own = slices.Concat(own, role.Inside.Defaults, role.Inside.Vars, role.Inside.Params)
		}
		if scope, err := play.TaskScope(q.Vars.Host(q.Host), task); err == nil && len(own) > 0 && !task.Includes() {
			q.places = append(q.places, place{label, scope, own})
		}
		if task.Includes() && !entered[task.Pos] && !value.HasMarkers(value.Repr(task.Args)) {
			entered[task.Pos] = true
			if inclusion, err := q.Loader.Expand(play.Play, task, playbook.Target{Args: task.Args}, play.Render); err == nil {
				q.addTasks(play, inclusion.Block, entered)
			}
		}
	})
}

// Answer lists each variable once for every place that defines it otherwise than those before.
func (q *Query) Answer() ([]Variable, error) {
	if q.err != nil {
		return nil, q.err
	}
	if len(q.places) == 0 {
		return nil, fmt.Errorf("No play of the playbook has the host '%s'", q.Host)
	}
	q.concealed = map[string]bool{}
	for _, at := range q.places {
		at.scope.ResolvePasswords(q.Secrets)
	}
	all := []Variable{}
	seen := map[string]bool{}
	for i, at := range q.places {
		for _, name := range q.names(at) {
			definitions := at.scope.Definitions(name)
			if len(definitions) == 0 || q.Name == "" && definitions[0].Rank == "magic variable" {
				continue
			}
			if key := name + winnerKey(definitions[0]); !seen[key] {
				seen[key] = true
				variable := q.describe(at.scope, name, definitions)
				if i > 0 {
					variable.Where = at.label
				}
				all = append(all, variable)
			}
		}
	}
	if len(all) == 0 && q.Name != "" {
		return nil, diag.Errorf(diag.Pos{}, "Nothing defines '%s' for %s before the run", q.Name, q.Host).
			WithHint(diag.Suggest(q.Name, q.places[0].scope.Names()))
	}
	slices.SortStableFunc(all, byName)
	return all, nil
}

func winnerKey(d vars.Definition) string {
	if d.Pos.Known() {
		return " " + d.Pos.String()
	}
	return " " + d.Rank
}

func (q *Query) names(at place) (names []string) {
	switch {
	case q.Name != "":
		return []string{q.Name}
	case at.own == nil:
		return at.scope.Names()
	}
	for _, layer := range at.own {
		names = append(names, layer.Keys()...)
	}
	return names
}
