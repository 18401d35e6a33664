package engine

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
)

// placed is a generated command, and the sections around it, such as "b3 rescue", outermost first.
type placed struct {
	text     string
	sections []string
}

func (p placed) tidies() bool {
	return slices.ContainsFunc(p.sections, func(section string) bool { return !strings.HasSuffix(section, " block") })
}

// limitsGenerator makes plays in which every host takes the same path, but for failures.
type limitsGenerator struct {
	*generator
	commands []placed
	// rescues holds the main sections of the blocks that have a rescue.
	rescues map[string]bool
	// failing picks the commands that fail, by their number. ender is the number of the one that a host ends the play after, or -1.
	failing func(number int) bool
	ender   int
}

func (g *limitsGenerator) tasks(sections []string) (entries []entry) {
	for range 1 + g.IntN(3) {
		switch choice := g.IntN(10); {
		case choice < 3 && len(sections) < 3:
			entries = append(entries, g.block(sections))
		case choice == 3 && g.count < 40:
			file := g.name("tasks") + ".yml"
			g.write(file, g.tasks(sections))
			entries = append(entries, entry{"include_tasks": file, "name": "include"})
		case choice == 4:
			text := g.name("git clone ")
			entries = append(entries, entry{"command": text, "name": "setup", "run_once": true, "delegate_to": "localhost"})
		default:
			entries = append(entries, g.command(sections)...)
		}
	}
	return entries
}

func (g *limitsGenerator) command(sections []string) []entry {
	text, number := g.name("do "), len(g.commands)
	if g.failing(number) {
		text += " fail-on-" + g.host()
	}
	g.commands = append(g.commands, placed{text, sections})
	entries := []entry{{"name": text, "command": text, "throttle": g.IntN(3)}}
	if number == g.ender {
		entries = append(entries, entry{"meta": "end_play", "when": "inventory_hostname == '" + g.host() + "'"})
	}
	return entries
}

func (g *limitsGenerator) block(around []string) entry {
	name, e := g.name("b"), entry{}
	for _, section := range []string{"block", "rescue", "always"} {
		if section == "block" || g.IntN(2) == 0 {
			e[section] = g.tasks(append(slices.Clip(around), name+" "+section))
		}
	}
	g.rescues[name+" block"] = e["rescue"] != nil
	return e
}

func newLimitsGenerator(seed uint64) *limitsGenerator {
	random := rand.New(rand.NewPCG(seed, 2))
	return &limitsGenerator{
		generator: &generator{Rand: random, files: map[string]string{}, hosts: []string{"a", "b", "c", "d"}},
		rescues:   map[string]bool{}, ender: -1, failing: func(int) bool { return random.IntN(5) == 0 },
	}
}

// run runs the tasks under a strategy, and then a play of one command.
func (g *limitsGenerator) run(t *testing.T, seed uint64, tasks []entry, keywords entry, forks int) (*rig, int) {
	play := entry{"hosts": "all", "gather_facts": false, "tasks": tasks}
	maps.Copy(play, keywords)
	g.write("play.yml", []entry{play, {"hosts": "all", "gather_facts": false, "tasks": []entry{{"name": "next", "command": "next"}}}})
	r := &rig{Options: Options{Forks: forks, NoHoist: seed%2 == 0}, hosts: g.hosts, delay: seededDelay(seed)}
	code, err := r.run(t, writeFiles(t, g.files))
	require.NoError(t, err)
	return r, code
}

func eachSeed(t *testing.T, simulate func(t *testing.T, strategy string, seed uint64) (met bool)) {
	for _, strategy := range []string{linear, free, hostPinned} {
		met := false
		for seed := range *seeds {
			t.Run(fmt.Sprint(strategy, "/", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { met = simulate(t, strategy, seed) || met })
			})
		}
		assert.True(t, met, "no play under %s came to what is tested", strategy)
	}
}

// startedAfter lists the generated commands that hosts started after the first event for which marks holds, and whether there was one.
func (g *limitsGenerator) startedAfter(r *rig, strategy string, marks func(event.Event) bool) (started []placed, found bool) {
	at := slices.IndexFunc(r.events, marks)
	if at < 0 {
		return nil, false
	}
	var during *event.Task
	if result, ok := r.events[at].(*event.Result); ok {
		during = result.Task
	}
	for _, e := range r.events[at:] {
		start, ok := e.(*event.HostStart)
		if !ok || start.Task == during && strategy == linear { // a step is finished for all its hosts
			continue
		}
		if i := slices.IndexFunc(g.commands, func(p placed) bool { return p.text == start.Task.Name }); i >= 0 {
			started = append(started, g.commands[i])
		}
	}
	return started, true
}

// assertAlwaysRan checks that a host which began a block ran its always, unless something failed in there.
func (g *limitsGenerator) assertAlwaysRan(t *testing.T, r *rig) {
	for _, command := range g.commands {
		if len(command.sections) == 0 {
			continue
		}
		own := command.sections[len(command.sections)-1]
		block, isAlways := strings.CutSuffix(own, " always")
		mayFail := func(p placed) bool { return strings.Contains(p.text, "fail-on") && slices.Contains(p.sections, own) }
		if !isAlways || slices.ContainsFunc(g.commands, mayFail) || slices.ContainsFunc(g.commands, func(p placed) bool {
			return p.tidies() && strings.Contains(p.text, "fail-on") && !slices.Contains(p.sections, block+" block")
		}) {
			continue
		}
		for _, host := range g.hosts {
			began := slices.ContainsFunc(g.commands, func(p placed) bool {
				return slices.Contains(p.sections, block+" block") && slices.Contains(r.ran[host], p.text)
			})
			if began {
				assert.Contains(t, r.ran[host], command.text, host)
			}
		}
	}
}

func TestAPassedLimitStartsOnlyRescueAndAlways(t *testing.T) {
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) bool {
		g := newLimitsGenerator(seed)
		tasks := slices.Concat(g.tasks(nil), g.tasks(nil), g.tasks(nil))
		keywords, allowed := entry{"strategy": strategy, "any_errors_fatal": true}, 0
		if g.IntN(2) == 0 {
			allowed = g.IntN(2)
			keywords = entry{"strategy": strategy, "max_fail_percentage": 25 * allowed}
		}
		r, code := g.run(t, seed, tasks, keywords, 1+g.IntN(4))
		failed := map[string]bool{}
		started, passed := g.startedAfter(r, strategy, func(e event.Event) bool {
			if result, ok := e.(*event.Result); ok && result.Status == event.Failed && !result.Rescued {
				failed[result.Host] = true
			}
			return len(failed) > allowed
		})
		for _, command := range started {
			assert.True(t, command.tidies(), "%s was started after the limit", command.text)
		}
		if passed {
			assert.Equal(t, ExitFailed, code)
			assert.NotContains(t, strings.Join(r.order, " "), "next")
		}
		g.assertAlwaysRan(t, r)
		return passed
	})
}

// A fatal failure that is rescued leaves hosts with the commands that linear runs, but for how far each came in the block that failed.
func TestARescuedFatalFailureEndsAsUnderLinear(t *testing.T) {
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) bool {
		g := newLimitsGenerator(seed)
		chosen := g.IntN(6)
		g.failing = func(number int) bool { return number == chosen }
		tasks := slices.Concat(g.tasks(nil), []entry{g.block(nil)}, g.tasks(nil))
		catcher := ""
		if chosen < len(g.commands) {
			for _, section := range g.commands[chosen].sections {
				if g.rescues[section] {
					catcher = section
				}
			}
		}
		if catcher == "" {
			return false
		}
		want, _ := g.run(t, seed, tasks, entry{"any_errors_fatal": true}, 4)
		got, code := g.run(t, seed, tasks, entry{"any_errors_fatal": true, "strategy": strategy}, 4)
		assert.Zero(t, code)
		inCatcher := func(text string) bool {
			return slices.ContainsFunc(g.commands, func(p placed) bool { return p.text == text && slices.Contains(p.sections, catcher) })
		}
		for _, host := range g.hosts {
			assert.Equal(t, slices.DeleteFunc(want.ran[host], inCatcher), slices.DeleteFunc(got.ran[host], inCatcher), host)
		}
		return true
	})
}

func TestEndPlayLosesNoFailure(t *testing.T) {
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) bool {
		g := newLimitsGenerator(seed)
		g.ender = g.IntN(4)
		r, code := g.run(t, seed, slices.Concat(g.tasks(nil), g.tasks(nil), g.tasks(nil)), entry{"strategy": strategy}, 1+g.IntN(4))
		started, ended := g.startedAfter(r, strategy, func(e event.Event) bool {
			message, ok := e.(*event.Message)
			return ok && message.Text == "META: ending play"
		})
		for _, command := range started {
			assert.True(t, command.tidies(), "%s was started after the end", command.text)
		}
		var failed []string
		for _, stats := range r.recap().Hosts {
			if stats.Failed > 0 {
				failed = append(failed, stats.Host)
			}
			assert.Equal(t, stats.Failed == 0, slices.Contains(r.ran[stats.Host], "next"), stats.Host)
		}
		assert.Equal(t, failed, r.recap().Unfinished)
		assert.Equal(t, failed == nil, code == 0)
		return ended
	})
}

func TestWhereAHaltFindsEachHost(t *testing.T) {
	const deploy = "{block: [command: deploy fail-on-a, command: verify], rescue: [command: undo, RESCUE], always: [command: unlock]}"
	for name, c := range map[string]struct {
		play string
		// slow is the command that takes b an hour. Every other takes a a minute, and b and c a second.
		slow string
		want []string
		code int
	}{
		"a rescue that fails again is run up to there": {
			"strategy: free\nany_errors_fatal: true\ntasks: [" + strings.Replace(deploy, "RESCUE", "fail: , command: never", 1) + ", command: never]",
			"deploy fail-on-a", []string{"deploy fail-on-a", "undo", "unlock"}, ExitFailed,
		},
		"a fast host waits, and is rescued": {
			"strategy: free\nany_errors_fatal: true\ntasks: [" + strings.Replace(deploy, "RESCUE", "", 1) + ", command: after]",
			"", []string{"deploy fail-on-a", "verify", "undo", "unlock", "after"}, 0,
		},
		"a slow host takes the rescue when it comes": {
			"strategy: free\nany_errors_fatal: true\ntasks: [command: before, " + strings.Replace(deploy, "RESCUE", "", 1) + "]",
			"before", []string{"before", "undo", "unlock"}, 0,
		},
		"a host in another block runs its always alone": {
			"strategy: free\nmax_fail_percentage: 0\ntasks: [command: fail-on-a, " +
				"{block: [command: one, command: never], rescue: [command: never], always: [command: two]}, command: never]",
			"one", []string{"fail-on-a", "one", "two"}, ExitFailed,
		},
		"linear counts a host that is still tidying": {
			"max_fail_percentage: 0\ntasks: [{block: [command: fail-on-a, command: never], always: [command: two]}, command: never]",
			"", []string{"fail-on-a", "two"}, ExitFailed,
		},
		"clear_host_errors lets the play go on": {
			"strategy: free\nany_errors_fatal: true\ntasks: [{block: [command: fail-on-a, command: never], always: [meta: clear_host_errors]}, command: after]",
			"fail-on-a", []string{"fail-on-a", "after"}, 0,
		},
		"but forgives no host that it came too late for": {
			"strategy: free\nany_errors_fatal: true\ntasks: [command: one, " +
				"{block: [command: fail-on-a], always: [meta: clear_host_errors]}, command: after]",
			"one", []string{"one"}, ExitFailed,
		},
		"a rescue is finished when the play ends": {
			"strategy: free\ntasks: [{block: [command: fail-on-b], rescue: [command: one, command: two]}, command: wait, " +
				"{meta: end_play, when: inventory_hostname == 'a'}]",
			"one", []string{"fail-on-b", "one", "two"}, 0,
		},
	} {
		r := &rig{Options: Options{Forks: 3}, delay: func(host, command string) time.Duration {
			if host == "b" && command == c.slow {
				return time.Hour
			}
			return map[string]time.Duration{"a": time.Minute, "b": time.Second, "c": time.Second}[host]
		}}
		assert.Equal(t, c.code, r.play(t, "\n"+c.play), name)
		assert.Equal(t, c.want, r.ran["b"], name)
	}
}

func TestAFailureInThePrePhaseObeysTheLimits(t *testing.T) {
	for _, keyword := range []string{"any_errors_fatal: true", "max_fail_percentage: 10"} {
		r := &rig{}
		tasks := "[{fail: , when: inventory_hostname == 'b'}, {command: git pull, run_once: true, delegate_to: localhost}, command: work]"
		assert.Equal(t, ExitFailed, r.play(t, "\nstrategy: free\n"+keyword+"\ntasks: "+tasks))
		assert.Empty(t, r.order, keyword)
	}
}

func TestAHostThatFinishedBeforeARescuedFailureIsNamed(t *testing.T) {
	r := &rig{}
	code := r.play(t, "\nstrategy: host_pinned\nany_errors_fatal: true\ntasks: [{block: [command: fail-on-b], rescue: [command: undo]}, command: after]")
	assert.Equal(t, ExitFailed, code)
	assert.Equal(t, map[string][]string{"a": {"fail-on-b", "after"}, "b": {"fail-on-b", "undo", "after"}, "c": {"undo", "after"}}, r.ran)
	assert.Equal(t, []string{"a"}, r.recap().Unfinished)
}
