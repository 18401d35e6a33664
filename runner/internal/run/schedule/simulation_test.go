package schedule

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var seeds = flag.Uint64("seeds", 60, "how many plays to simulate under each strategy")

// eachSeed covers every strategy of the table, so a new one is held to the same tests.
func eachSeed(t *testing.T, simulate func(t *testing.T, strategy string, seed uint64)) {
	for _, strategy := range Strategies {
		for seed := range *seeds {
			t.Run(fmt.Sprint(strategy.Name(), "/", seed), func(t *testing.T) { simulate(t, strategy.Name(), seed) })
		}
	}
}

func TestEachHostDoesWhatTheModelSays(t *testing.T) {
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) {
		p := generate(strategy, seed, false)
		d := newFakeDriver(t, p, seed)
		d.drive()

		once := map[string]int{}
		var casualties []Casualty
		for id := range HostID(len(p.batch.Hosts)) {
			w := &walker{play: p, host: id, once: once, notified: map[*item]bool{}}
			if ok := w.walk(p.root); w.lost {
				casualties = append(casualties, Casualty{Host: id, Fate: Lost})
			} else if !ok {
				casualties = append(casualties, Casualty{Host: id, Fate: Broken})
			}
			assert.Equal(t, w.ran, d.ran[id], "host %d", id)
		}
		assert.Equal(t, once, d.once)
		assert.Equal(t, casualties, d.end.Casualties)
		assert.Equal(t, len(casualties) == p.batch.Size, d.end.EndsRun)
	})
}

func TestAStateThatIsWrittenOutAndReadBackGivesTheSameRun(t *testing.T) {
	met := map[string]bool{}
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		interruptAfter := JobID(random.IntN(200))
		straight := newFakeDriver(t, generate(strategy, seed, true), seed)
		straight.interruptAfter = interruptAfter
		straight.drive()

		resumed := newFakeDriver(t, generate(strategy, seed, true), seed)
		resumed.interruptAfter = interruptAfter
		resumed.between = func() {
			if random.IntN(20) > 0 {
				return
			}
			written, err := json.Marshal(resumed.state)
			require.NoError(t, err)
			resumed.state = &State{}
			require.NoError(t, json.Unmarshal(written, resumed.state))
		}
		resumed.drive()

		assert.Equal(t, straight.trace, resumed.trace)
		for _, line := range straight.trace {
			kind, _, _ := strings.Cut(line, " ")
			met[kind] = true
		}
	})
	for _, command := range []Command{Confirm{}, RunMeta{}, Load{}, Notify{}, Admit{}, Lend{}, Rescue{}, SetLock{}, EndPrePhase{}, ReportHandled{}} {
		assert.True(t, met[fmt.Sprintf("%T", command)], "no play came to %T", command)
	}
}

// A host that is no casualty has been told of as done and well, and one that failed for good is never forgotten.
func TestEveryHostIsAccountedFor(t *testing.T) {
	eachSeed(t, func(t *testing.T, strategy string, seed uint64) {
		p := generate(strategy, seed, true)
		d := newFakeDriver(t, p, seed)
		d.drive()

		forgives := slices.ContainsFunc(d.items, func(it *item) bool { return it.action == ClearErrors })
		for id := range HostID(len(p.batch.Hosts)) {
			isCasualty := slices.ContainsFunc(d.end.Casualties, func(c Casualty) bool { return c.Host == id })
			failed := slices.Contains(d.trace, fmt.Sprintf("%T %+v", ReportDone{}, ReportDone{Host: id, Failed: true}))
			well := slices.Contains(d.trace, fmt.Sprintf("%T %+v", ReportDone{}, ReportDone{Host: id}))
			assert.True(t, failed || well, "host %d never came to its end", id)
			if !forgives {
				assert.Equal(t, failed, isCasualty, "host %d", id)
			}
		}
	})
}
