package engine

import (
	"strconv"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// inclusionKey is equal for the hosts that include the same thing for the same item, and so go through it together.
type inclusionKey struct {
	task   *playbook.Task
	target string
	// repeat counts the equal items before this one in the host's own list.
	repeat int
}

type inclusion struct {
	*playbook.Inclusion
	ordinal int
}

// include loads what the hosts' include asked for, and takes each host into it.
func (b *batch) include(jobs []*job) {
	var order []*inclusion
	told := map[*inclusion]*event.Included{}
	entered := map[*job][]*inclusion{}
	for _, j := range jobs {
		inclusions := b.loadAll(j)
		b.report(j)
		b.keep(j.cursor, j, true)
		entered[j] = inclusions
		for i, loaded := range inclusions {
			if told[loaded] == nil {
				told[loaded] = &event.Included{Name: loaded.Name, Task: j.announced, IsItem: j.task.Loop != nil, Label: j.result.Includes[i].Label}
				order = append(order, loaded)
			}
			told[loaded].Hosts = append(told[loaded].Hosts, j.cursor.host.Name)
			b.statsOf(j.cursor.host.Name).OK++
		}
	}
	for _, loaded := range order {
		b.Events.Emit(told[loaded])
	}
	for _, j := range jobs {
		if c := j.cursor; len(entered[j]) == 0 || c.task == nil {
			b.proceed(c, j, true)
		} else {
			c.ranIn(j.task.Role)
			b.payHandler(c, true)
			entry := frame{inclusions: entered[j]}
			if j.task.Loop != nil {
				entry.items = j.result.Includes
			}
			c.frames = append(c.frames, entry)
			b.seek(c)
		}
	}
}

// includedItems returns the labels of the looped includes' items that the host is within, outermost first.
func (c *cursor) includedItems() []any {
	var labels []any
	for _, f := range c.frames {
		if f.flushing { // handlers belong to no item, wherever they are flushed
			labels = nil
		} else if f.index < len(f.items) {
			labels = append(labels, f.items[f.index].Label)
		}
	}
	return labels
}

// loadAll loads one host's includes. If one fails to load, the task fails, and a fault of syntax ends the run.
func (b *batch) loadAll(j *job) []*inclusion {
	r := j.result
	if r.Stops() {
		return nil
	}
	var inclusions []*inclusion
	repeats := map[string]int{}
	for _, wanted := range r.Includes {
		// ansible_loop is left out: it follows from the items, and holds them all.
		item := wanted.Vars.Clone()
		item.Delete("ansible_loop")
		target := value.Repr(wanted.Args) + value.Repr(item) + wanted.Position
		loaded, err := b.load(inclusionKey{j.task, target, repeats[target]}, wanted.Target)
		if err != nil {
			if diag.KindOf(err) == diag.Syntax {
				b.abort(err)
			}
			r.FailWith(err)
			r.Data.Set("reason", r.Data.At("msg"))
			r.Ignored, r.Looped, r.Style = false, false, event.Plain
			r.Fatal = b.keywordsOf(j.cursor, j.task).Flag(playbook.AnyErrorsFatal, b.Vars.Config.AnyErrorsFatal)
			return nil
		}
		repeats[target]++
		inclusions = append(inclusions, loaded)
	}
	return inclusions
}

func (b *batch) load(key inclusionKey, target playbook.Target) (*inclusion, error) {
	if known := b.inclusions[key]; known != nil {
		return known, nil
	}
	ordinal := len(b.inclusions)
	if key.task.Loop != nil {
		target.Step = strconv.Itoa(ordinal)
	}
	loaded, err := b.Loader.Expand(b.setup.Play, key.task, target, b.play.Render)
	if err != nil {
		return nil, err
	}
	b.play.AddRoles(loaded.Roles)
	b.handlers.add(loaded.Handlers)
	b.inclusions[key] = &inclusion{loaded, ordinal}
	return b.inclusions[key], nil
}
