package driver

import (
	"slices"
	"strconv"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/run/schedule"
	"hoist/runner/internal/run/task"
)

// load loads one host's includes. If one fails to load, the task fails, and a fault of syntax ends the run.
func (r *batchRun) load(j *job) schedule.Loaded {
	answer := schedule.Loaded{Job: j.id}
	inclusions, fresh, err := r.includes.load(j)
	for _, inclusion := range fresh {
		r.handlers.Add(inclusion.Handlers)
		answer.Handlers = append(answer.Handlers, r.program.addAll(slices.Concat(inclusion.Handlers...))...)
		r.program.add(inclusion.Block)
	}
	for _, inclusion := range inclusions {
		answer.Inclusions = append(answer.Inclusions, r.program.add(inclusion.Block))
		r.Tally.CountInclusion(j.Host.Name)
	}
	if err != nil && !r.ExcuseLoad(r.ctx, j.result, err) {
		if diag.KindOf(err) == diag.Syntax {
			r.abort(err)
		}
		result := j.result
		result.FailWith(err)
		result.Data.Set("reason", result.Data.At("msg"))
		result.Ignored, result.Looped, result.Style = false, false, event.Plain
		result.Fatal = task.KeywordsFor(r.playVars, j.Host, j.Task).Flag(playbook.AnyErrorsFatal, r.Vars.Config.AnyErrorsFatal)
	}
	answer.Outcome, answer.Nodes = outcomeOf(j.result), r.program.takeNewNodes()
	return answer
}

// unfold loads a deferred use of a role. A fault ends the run, as it would have when the play was loaded.
func (r *batchRun) unfold(id schedule.NodeID) schedule.Unfolded {
	deferred, _ := r.program.numbered[id-1].(*playbook.Block)
	block, err := deferred.Deferred.Load()
	if err != nil {
		r.abort(err)
		block = &playbook.Block{}
	}
	added := r.program.add(block)
	return schedule.Unfolded{Node: id, Block: added, Nodes: r.program.takeNewNodes()}
}

// includes holds what a batch's includes have brought.
type includes struct {
	loader   *playbook.Loader
	playVars *vars.Play
	loaded   map[inclusionKey]*playbook.Inclusion
	// labels are those of the items that a host's looped include last asked for.
	labels map[hostAtTask][]any
	// unreported are the events of the next report, and reportOf finds them.
	unreported []*event.Included
	reportOf   map[*playbook.Inclusion]*event.Included
}

// inclusionKey is equal for the hosts that include the same thing for the same item, and so go through it together.
type inclusionKey struct {
	task   *playbook.Task
	target string
	// repeat counts the equal items before this one in the host's own list.
	repeat int
}

type hostAtTask struct {
	host *vars.Host
	task *playbook.Task
}

func newIncludes(loader *playbook.Loader, playVars *vars.Play) *includes {
	return &includes{
		loader: loader, playVars: playVars, loaded: map[inclusionKey]*playbook.Inclusion{},
		labels: map[hostAtTask][]any{}, reportOf: map[*playbook.Inclusion]*event.Included{},
	}
}

// load returns all that a job asks for, or nothing with an error. In either case, fresh has what no host had asked for before.
func (in *includes) load(j *job) (all, fresh []*playbook.Inclusion, err error) {
	if j.result.Stops() {
		return nil, nil, nil
	}
	repeats := map[string]int{}
	for _, wanted := range j.result.Includes {
		// ansible_loop is left out: it follows from the items, and holds them all.
		item := wanted.Vars.Clone()
		item.Delete("ansible_loop")
		target := value.Repr(wanted.Args) + value.Repr(item) + wanted.Position
		key := inclusionKey{j.Task, target, repeats[target]}
		repeats[target]++
		if in.loaded[key] == nil {
			inclusion, err := in.expand(j.Task, wanted.Target)
			if err != nil {
				return nil, fresh, err
			}
			in.loaded[key] = inclusion
			fresh = append(fresh, inclusion)
		}
		all = append(all, in.loaded[key])
	}
	in.note(j, all)
	return all, fresh, nil
}

func (in *includes) expand(include *playbook.Task, target playbook.Target) (*playbook.Inclusion, error) {
	if include.Loop != nil {
		target.Step = strconv.Itoa(len(in.loaded))
	}
	inclusion, err := in.loader.Expand(in.playVars.Play, include, target, in.playVars.Render)
	if err != nil {
		return nil, err
	}
	in.playVars.AddRoles(inclusion.Roles)
	return inclusion, nil
}

func (in *includes) note(j *job, inclusions []*playbook.Inclusion) {
	looped := j.Task.Loop != nil
	var labels []any
	for i, inclusion := range inclusions {
		label := j.result.Includes[i].Label
		labels = append(labels, label)
		report := in.reportOf[inclusion]
		if report == nil {
			report = &event.Included{Name: inclusion.Name, Task: j.Announced, IsItem: looped, Label: label}
			in.reportOf[inclusion] = report
			in.unreported = append(in.unreported, report)
		}
		report.Hosts = append(report.Hosts, j.Host.Name)
	}
	if looped {
		in.labels[hostAtTask{j.Host, j.Task}] = labels
	}
}

func (in *includes) report(events event.Sink) {
	for _, report := range in.unreported {
		events.Emit(report)
	}
	in.unreported = nil
	clear(in.reportOf)
}

// labelsOf returns the labels of those of a host's items that belong to a loop.
func (in *includes) labelsOf(host *vars.Host, items []schedule.Item, numbers *program) []any {
	var labels []any
	for _, item := range items {
		if all := in.labels[hostAtTask{host, numbers.task(item.Include)}]; all != nil {
			labels = append(labels, all[item.Index])
		}
	}
	return labels
}
