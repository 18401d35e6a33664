package story

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/record"
)

func TestStoryOfTheFirstVersion(t *testing.T) {
	s, err := Read("../record/testdata/version-1.jsonl")
	require.NoError(t, err)

	require.Len(t, s.Failures, 2)
	assert.Equal(t, []string{"web2", "web3"}, s.Failures[0].Hosts)
	assert.Equal(t, "exit status 100: <b>no space</b> on web2", s.Failures[0].Cause)
	assert.True(t, s.Failures[1].Unreachable)
	require.Len(t, s.Tolerated, 1)
	assert.Equal(t, "alice", s.Tolerated[0].Samples[0].Name)
	require.Len(t, s.Diffs, 1)
	assert.Len(t, s.Diffs[0].Hosts, 5)

	var phases []string
	for _, phase := range s.Plays[0].Phases {
		if phase.Length() > 0.25 {
			phases = append(phases, phase.Kind)
		}
	}
	assert.Subset(t, phases, []string{LockWait, PrePhase, FanOut})
	assert.True(t, s.Tasks[0].PrePhase)
	assert.Equal(t, []Mark{NotRun, Changed, Skipped, Failed}, s.Machines[1].Marks)
	assert.Contains(t, s.Text(), "the handler 'restart' is owed by web2, web3, web4\n")
}

func TestFailuresAreGroupedByCause(t *testing.T) {
	for _, c := range []struct {
		first, second string
		groups        int
	}{
		{"db: no route to 192.0.2.1:22", "d: no route to 192.0.2.77:22", 1},
		{"locked by pid 4121 since 10:15:00", "locked by pid 18002 since 10:15:07", 1},
		{"bad db", "bad d", 1},
		{"status 404", "status 503", 2},
		{"no user alice", "no user bob", 2},
	} {
		var g grouping
		task := &Task{}
		g.addFailure(task, &record.Line{Host: "db", Output: &record.Output{Message: c.first}})
		g.addFailure(task, &record.Line{Host: "d", Output: &record.Output{Message: c.second}})
		assert.Len(t, g.groups, c.groups, c.first)
	}
}
