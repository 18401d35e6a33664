package schedule

import (
	"fmt"
	"math/rand/v2"
)

// item is a generated block or task, with all that a driver and its hosts would say of it.
type item struct {
	Node
	name     string
	sections [3][]*item
	// included has a block for each of an include's items, and handler is what a task notifies.
	included []*item
	handler  *item
	keywords Inspected
	action   MetaAction

	// These name one host each, or nobody.
	skippedBy, failsOn, loses HostID
	ignored, locks            bool
}

const nobody HostID = -1

type play struct {
	root     *item
	handlers []*item
	moved    []*item
	batch    Batch
}

// generator makes plays. Unless wild, each host's way through one depends on no other host.
type generator struct {
	*rand.Rand
	wild  bool
	play  *play
	count int
}

func generate(strategy string, seed uint64, wild bool) *play {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), wild: wild, play: &play{}}
	p := g.play
	p.batch = Batch{Strategy: strategy, Hosts: make([]Host, 1+g.IntN(5)), Forks: 1 + g.IntN(4), MaxFail: -1}
	p.batch.Size = len(p.batch.Hosts)
	for range 3 {
		handler := g.item(Module, "handler")
		handler.keywords.Once = wild && g.oneIn(4)
		p.handlers = append(p.handlers, handler)
	}
	flush := g.item(Flush, "flush")
	flush.LastFlush = true
	p.root = g.item(Block, "play")
	p.root.sections[mainSection] = append(append(g.list(0, false), g.list(0, false)...), flush)
	if wild {
		g.addWildKeywords()
	}
	return p
}

func (g *generator) addWildKeywords() {
	batch := &g.play.batch
	batch.Confirms, batch.LocksThroughout = g.oneIn(8), g.oneIn(8)
	batch.Hosts[g.host()].HasDebts = g.oneIn(4)
	if g.oneIn(4) {
		batch.MaxFail = float64(25 * g.IntN(3))
	}
	first := g.play.root.sections[mainSection][0]
	first.Opens = g.oneIn(2)
	first.Hoisted = first.Opens && first.keywords.Once
	batch.PrePhase.Wanted = first.Hoisted || len(g.play.moved) > 0
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) host() HostID { return HostID(g.IntN(len(g.play.batch.Hosts))) }

func (g *generator) sometimes(n int) HostID {
	if g.oneIn(n) {
		return g.host()
	}
	return nobody
}

func (g *generator) item(kind Kind, name string) *item {
	g.count++
	return &item{Node: Node{Kind: kind}, name: fmt.Sprint(name, g.count), skippedBy: nobody, failsOn: nobody, loses: nobody}
}

func (g *generator) list(depth int, inAlways bool) []*item {
	var items []*item
	for range 1 + g.IntN(4) {
		switch choice := g.IntN(12); {
		case choice < 2 && depth < 3:
			items = append(items, g.block(depth+1, inAlways))
		case choice < 4 && depth < 3:
			items = append(items, g.include(depth+1, inAlways))
		case choice < 6:
			items = append(items, g.once(depth))
		case choice == 6 && !inAlways:
			items = append(items, g.meta())
		default:
			items = append(items, g.task())
		}
	}
	return items
}

func (g *generator) task() *item {
	task := g.item(Module, "task")
	task.skippedBy, task.failsOn, task.loses = g.sometimes(4), g.sometimes(7), g.sometimes(25)
	task.ignored, task.Instant = g.oneIn(5), g.oneIn(4)
	task.keywords = Inspected{Throttle: g.IntN(3), Fatal: g.wild && g.oneIn(3)}
	if g.oneIn(3) {
		task.handler = g.play.handlers[g.IntN(len(g.play.handlers))]
	}
	return task
}

func (g *generator) once(depth int) *item {
	if !g.wild {
		task := g.item(Module, "once")
		task.keywords.Once = true
		return task
	}
	task := g.task()
	task.keywords.Once, task.locks, task.Key = true, g.oneIn(2), task.name
	task.LocksUntil = fmt.Sprint("task", g.count+1)
	if depth == 0 && g.oneIn(3) {
		g.play.moved = append(g.play.moved, task)
	}
	return task
}

func (g *generator) meta() *item {
	meta := g.item(Meta, "meta")
	meta.action = FlushHandlers
	if g.wild && g.oneIn(2) {
		meta.action, meta.skippedBy = []MetaAction{ClearErrors, EndHost, EndBatch, EndPlay}[g.IntN(4)], g.host()
	}
	return meta
}

func (g *generator) block(depth int, inAlways bool) *item {
	block := g.item(Block, "block")
	block.sections[mainSection] = g.list(depth, inAlways)
	if g.oneIn(2) {
		block.sections[rescueSection] = g.list(depth, inAlways)
	}
	if g.oneIn(2) {
		block.sections[alwaysSection] = g.list(depth, true)
	}
	return block
}

func (g *generator) include(depth int, inAlways bool) *item {
	include := g.item(Include, "include")
	include.skippedBy = g.sometimes(3)
	for range 1 + g.IntN(2) {
		file := g.item(Block, "file")
		file.sections[mainSection] = g.list(depth, inAlways)
		include.included = append(include.included, file)
	}
	return include
}
