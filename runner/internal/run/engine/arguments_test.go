package engine

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// A few names are set at every rank, and read by every task, so that any change of order or of precedence shows in an argument.
var contested = []string{"u", "v", "w", "x", "y", "z"}

type variablesGenerator struct {
	*generator
	strategy string
	// results are registered by setup tasks, each under a name of its own.
	results []string
}

func (g *variablesGenerator) variable() string { return contested[g.IntN(len(contested))] }

func (g *variablesGenerator) definition() entry {
	// A definition reads only later names, so that none reads itself.
	if at := g.IntN(2 * len(contested)); at < len(contested)-1 {
		return entry{contested[at]: g.name("via") + g.read(contested[at+1])}
	}
	return entry{g.variable(): g.name("value")}
}

func (g *variablesGenerator) read(name string) string {
	return "{{ (" + name + " | default('none') | string | hash('md5'))[:6] }}"
}

func (g *variablesGenerator) argument() string {
	switch choice := g.IntN(30); {
	case choice == 0:
		return "{{ inventory_hostname }}"
	case choice == 1:
		return "{{ lookup('file', 'checkout') }}"
	case choice == 2 && g.strategy != hostPinned:
		return g.read("ansible_play_hosts")
	case choice < 8 && len(g.results) > 0 && g.strategy != hostPinned:
		// The last host never fails.
		return g.read("hostvars." + g.hosts[len(g.hosts)-1] + "." + g.results[g.IntN(len(g.results))] + ".stdout")
	}
	return g.read(g.variable())
}

func (g *variablesGenerator) setter() entry {
	if g.IntN(3) > 0 {
		return entry{"set_fact": entry{g.variable(): g.name("fact") + g.argument()}}
	}
	file := g.name("vars") + ".yml"
	g.write(file, g.definition())
	return entry{"include_vars": file}
}

func (g *variablesGenerator) setup() entry {
	e := g.setter()
	if g.IntN(2) == 0 {
		e = entry{"command": g.name("git clone ") + " " + g.argument(), "register": g.variable()}
		if g.IntN(2) == 0 {
			g.results = append(g.results, g.name("result"))
			e["register"] = g.results[len(g.results)-1]
		}
	}
	e["run_once"], e["delegate_to"] = true, "localhost"
	return e
}

func (g *variablesGenerator) tasks(depth int) (entries []entry) {
	for range 2 + g.IntN(3) {
		var e entry
		switch choice := g.IntN(16); {
		case choice < 8:
			e = g.setup()
		case choice == 8:
			e = g.setter()
		case choice < 12 && depth < 2:
			e = g.nested(depth + 1)
		default:
			e = entry{"command": g.name("work") + " " + g.argument() + " " + g.argument()}
			if g.IntN(6) == 0 {
				e["register"] = g.variable()
			}
		}
		if g.IntN(5) == 0 {
			e["vars"] = g.definition()
		}
		entries = append(entries, e)
	}
	return entries
}

func (g *variablesGenerator) nested(depth int) entry {
	name, tasks := g.name("part"), g.tasks(depth)
	switch choice := g.IntN(5); choice {
	case 0:
		return entry{"block": tasks}
	case 1:
		g.write(name+".yml", tasks)
		return entry{"include_tasks": name + ".yml"}
	default:
		g.write("roles/"+name+"/tasks/main.yml", tasks)
		g.write("roles/"+name+"/defaults/main.yml", g.definition())
		g.write("roles/"+name+"/vars/main.yml", g.definition())
		// Under free, a public role that one host's include loads shows to the slower hosts at whatever task they have reached.
		if choice == 2 && (depth == 1 || g.strategy != free) {
			return entry{"import_role": entry{"name": name}}
		}
		return entry{"include_role": entry{"name": name, "public": choice == 3 && g.strategy != free}}
	}
}

func TestHoistingChangesNoArgument(t *testing.T) {
	for _, strategy := range []string{free, hostPinned} {
		moves := 0
		for seed := range 3 * *seeds {
			t.Run(fmt.Sprint(strategy, "/", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { moves += compareArguments(t, strategy, seed) })
			})
		}
		assert.Greater(t, moves, int(*seeds)/2, "too few plays under %s moved a task", strategy)
	}
}

// compareArguments runs one play with and without hoisting. It returns 1 if a task was moved.
func compareArguments(t *testing.T, strategy string, seed uint64) (moved int) {
	g := &variablesGenerator{strategy: strategy, generator: &generator{
		Rand: rand.New(rand.NewPCG(seed, 1)), files: map[string]string{}, hosts: []string{"a", "b", "c"},
	}}
	opening := entry{"command": []string{"work", "work fail-on-a"}[g.IntN(2)]}
	g.write("group_vars/all.yml", g.definition())
	g.write("host_vars/a.yml", g.definition())
	g.write("play.yml", []entry{{
		"hosts": "all", "gather_facts": false, "strategy": strategy, "vars": g.definition(),
		"tasks": slices.Concat([]entry{opening}, g.tasks(0), g.tasks(0), []entry{{"command": "last " + g.read("[u|d, v|d, w|d, x|d, y|d, z|d]")}}),
	}})
	dir, extra := writeFiles(t, g.files), value.NewMap(g.variable(), "extra")

	var ran [2]map[string][]string
	for i, noHoist := range []bool{true, false} {
		// Under host_pinned the first host to arrive runs a task, so only one at a time makes that certain.
		r := &rig{Options: Options{Forks: map[string]int{free: 3, hostPinned: 1}[strategy], NoHoist: noHoist}, hosts: g.hosts, extra: extra}
		r.delay = seededDelay(seed)
		r.effect = func(command string) {
			if strings.HasPrefix(command, "git clone") || command == "" {
				assert.NoError(t, os.WriteFile(filepath.Join(dir, "checkout"), []byte(command), 0o644))
			}
		}
		r.effect("")
		_, err := r.run(t, dir)
		require.NoError(t, err)
		ran[i] = r.ran
		if slices.ContainsFunc(r.events, func(e event.Event) bool { _, ok := e.(*event.PrePhaseStart); return ok }) {
			moved = 1
		}
	}
	require.NotEmpty(t, ran[0]["c"])
	assert.Contains(t, ran[0]["c"][len(ran[0]["c"])-1], "last ", "the generated play is faulty")
	assert.Equal(t, ran[0], ran[1])
	return moved
}
