package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file generates plays, and says what each host must do in them, without the engine's help.

type entry = map[string]any

// A piece of a generated play knows its YAML and its meaning.
type piece struct {
	entry entry
	// walk does the piece for one host, and reports whether the host may go on.
	walk func(w *walker, item string) bool
}

type walker struct {
	host     string
	commands []string
	// once holds the run_once commands that the host has come to.
	once     map[string]bool
	notified [handlerCount]bool
	lost     bool
}

const handlerCount = 3

func (w *walker) all(pieces []piece, item string) bool {
	return !slices.ContainsFunc(pieces, func(p piece) bool { return !p.walk(w, item) })
}

func (w *walker) flush() bool {
	for i, owed := range w.notified {
		if owed {
			w.commands, w.notified[i] = append(w.commands, fmt.Sprint("handler ", i)), false
		}
	}
	return true
}

type generator struct {
	*rand.Rand
	hosts []string
	files map[string]string
	count int
}

// where is what surrounds a piece.
type where struct {
	depth int
	// items is the template that prints the items of the loops around it.
	items    string
	inAlways bool
}

func (g *generator) name(prefix string) string {
	g.count++
	return fmt.Sprint(prefix, g.count)
}

func (g *generator) host() string { return g.hosts[g.IntN(len(g.hosts))] }

func (g *generator) write(name string, entries any) {
	text, _ := json.MarshalIndent(entries, "", " ")
	g.files[name] = string(text)
}

func entriesOf(pieces []piece) []entry {
	var entries []entry
	for _, p := range pieces {
		entries = append(entries, p.entry)
	}
	return entries
}

// play writes play.yml, and returns its tasks.
func (g *generator) play(strategy string) []piece {
	pieces := slices.Concat(g.list(where{}), g.list(where{}))
	var handlers []entry
	for i := range handlerCount {
		handlers = append(handlers, entry{"name": fmt.Sprint("n", i), "command": fmt.Sprint("handler ", i)})
	}
	g.write("play.yml", []entry{{"hosts": "all", "gather_facts": false, "strategy": strategy, "tasks": entriesOf(pieces), "handlers": handlers}})
	return pieces
}

func (g *generator) list(at where) []piece {
	var pieces []piece
	at.depth++
	for range 1 + g.IntN(4) {
		switch choice := g.IntN(12); {
		case choice < 2 && at.depth < 4:
			pieces = append(pieces, g.block(at))
		case choice < 4 && at.depth < 4:
			pieces = append(pieces, g.include(at))
		case choice < 7:
			pieces = append(pieces, g.runOnce(at)...)
		case choice == 7 && !at.inAlways:
			pieces = append(pieces, piece{entry{"meta": "flush_handlers"}, func(w *walker, _ string) bool { return w.flush() }})
		default:
			pieces = append(pieces, g.command(at))
		}
	}
	return pieces
}

func (g *generator) command(at where) piece {
	text, e := g.name("do "), entry{}
	switch g.IntN(12) {
	case 0, 1:
		text += " fail-on-" + g.host()
	case 2:
		text += " lose-" + g.host()
	}
	ignored, handler := g.IntN(5) == 0, g.IntN(3*handlerCount)
	e["command"], e["ignore_errors"] = text+at.items, ignored
	if handler < handlerCount {
		e["notify"] = fmt.Sprint("n", handler)
	}
	if g.IntN(5) == 0 {
		e["throttle"] = 1
	}
	return g.conditional(piece{e, func(w *walker, item string) bool {
		w.commands = append(w.commands, text+item)
		switch {
		case strings.Contains(text, "lose-"+w.host):
			w.lost = true
			return false
		case strings.Contains(text, "fail-on-"+w.host):
			return ignored
		case handler < handlerCount:
			w.notified[handler] = true
		}
		return true
	}})
}

// conditional may leave a piece out for one host.
func (g *generator) conditional(p piece) piece {
	if g.IntN(3) > 0 {
		return p
	}
	skipper := g.host()
	p.entry["when"] = "inventory_hostname != '" + skipper + "'"
	return piece{p.entry, func(w *walker, item string) bool { return w.host == skipper || p.walk(w, item) }}
}

// runOnce gives a setup task, and a task that uses its result.
func (g *generator) runOnce(at where) []piece {
	text, variable := g.name([]string{"once ", "git clone "}[g.IntN(2)]), g.name("r")
	return []piece{
		{entry{"command": text + at.items, "run_once": true, "delegate_to": "localhost", "register": variable}, func(w *walker, item string) bool {
			w.once[text+item] = true
			return true
		}},
		{entry{"command": "use {{ " + variable + ".stdout }}"}, func(w *walker, item string) bool {
			w.commands = append(w.commands, "use "+strings.ReplaceAll(text+item, " ", "_"))
			return true
		}},
	}
}

func (g *generator) block(at where) piece {
	tasks, e := g.list(at), entry{}
	var rescue, always []piece
	if g.IntN(2) == 0 {
		rescue = g.list(at)
		e["rescue"] = entriesOf(rescue)
	}
	if at.inAlways = true; g.IntN(2) == 0 {
		always = g.list(at)
		e["always"] = entriesOf(always)
	}
	e["block"] = entriesOf(tasks)
	return piece{e, func(w *walker, item string) bool {
		ok := w.all(tasks, item) || rescue != nil && !w.lost && w.all(rescue, item)
		return !w.lost && w.all(always, item) && ok
	}}
}

func (g *generator) include(at where) piece {
	file := g.name("tasks") + ".yml"
	e, items := entry{"include_tasks": file}, []string{""}
	if g.IntN(2) == 0 {
		variable := g.name("item")
		at.items += "{{ " + variable + " }}"
		items = []string{" a", " b"}
		maps.Copy(e, entry{"loop": items, "loop_control": entry{"loop_var": variable}})
	}
	tasks := g.list(at)
	g.write(file, entriesOf(tasks))
	return g.conditional(piece{e, func(w *walker, outer string) bool {
		return !slices.ContainsFunc(items, func(item string) bool { return !w.all(tasks, outer+item) })
	}})
}
