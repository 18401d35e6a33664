package engine

import (
	"flag"
	"fmt"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
)

var seeds = flag.Uint64("seeds", 30, "how many plays to simulate under each strategy")

// TestSimulation runs generated plays on a fake clock, which also reports a deadlock at once.
func TestSimulation(t *testing.T) {
	for _, strategy := range []string{linear, free, hostPinned} {
		prePhases := 0
		for seed := range *seeds {
			t.Run(fmt.Sprint(strategy, "/", seed), func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) { prePhases += simulate(t, strategy, seed) })
			})
		}
		assert.Positive(t, prePhases, "no play under %s had a pre-phase", strategy)
	}
}

func seededDelay(seed uint64) func(host, command string) time.Duration {
	return func(host, command string) time.Duration {
		sum := fnv.New32a()
		_, _ = fmt.Fprint(sum, seed, host, command)
		return time.Duration(sum.Sum32()%1000) * time.Millisecond
	}
}

// simulate holds one play against its model, with and without hoisting. It returns how many pre-phases ran.
func simulate(t *testing.T, strategy string, seed uint64) (prePhases int) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), files: map[string]string{}}
	g.hosts = []string{"a", "b", "c", "d", "e"}[:2+g.IntN(4)]
	pieces, forks := g.play(strategy), 1+g.IntN(3)
	dir := writeFiles(t, g.files)

	commands, once, unfinished := map[string][]string{}, map[string]bool{}, []string(nil)
	for _, host := range g.hosts {
		w := &walker{host: host, once: once}
		if !w.all(pieces, "") || !w.flush() {
			unfinished = append(unfinished, host)
		}
		commands[host] = w.commands
	}

	for _, noHoist := range []bool{true, false} {
		r := &rig{Options: Options{Forks: forks, NoHoist: noHoist}, hosts: g.hosts, delay: seededDelay(seed)}
		code, err := r.run(t, dir)
		require.NoError(t, err)
		for _, host := range g.hosts {
			assert.Equal(t, commands[host], r.ran[host], "the commands of host %s, with --no-hoist %v", host, noHoist)
		}
		local := slices.Sorted(slices.Values(r.ran["localhost"]))
		if noHoist {
			assert.Equal(t, slices.Sorted(maps.Keys(once)), local)
		} else { // a moved task runs even if every host fails before its place
			assert.Subset(t, local, slices.Collect(maps.Keys(once)))
			assert.Equal(t, slices.Compact(slices.Clone(local)), local)
		}
		assert.LessOrEqual(t, r.busiest, forks)
		assert.Equal(t, unfinished, r.recap().Unfinished)
		assert.Equal(t, unfinished == nil, code == 0)
		for _, e := range r.events {
			if _, ok := e.(*event.PrePhaseStart); ok {
				prePhases++
			}
		}
	}
	return prePhases
}
