package foresight

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKindOfGuessIsCounted(t *testing.T) {
	foreseen := []Task{
		task("h1", "a", "ok", "certain"), task("h1", "never run", "changed", "unknown"), task("h1", "b", "ok", "certain"),
		task("h1", "c", "changed", "assumed"), task("h1", "d", "ok", "assumed"), task("h1", "e", "ok", "unknown"), task("h2", "f", "ok", "certain"),
	}
	done := []Task{
		task("h1", "a", "ok", ""), task("h1", "b", "changed", ""), task("h1", "f", "ok", ""), task("h1", "c", "changed", ""), task("h1", "d", "failed", ""), task("h1", "e", "ok", ""),
	}
	score := Compare(foreseen, done)
	assert.Equal(t, "certain=1 assumed=1 unknown=1 wrong=2 missing=1", score.String())
	assert.Equal(t, []string{"h1 | b | certain to be ok, but changed"}, score.Faults)
	assert.True(t, score.Reaches(33))
	assert.False(t, score.Reaches(34))
}

func TestWhatDebugPrintsIsCompared(t *testing.T) {
	guess, fact := task("h1", "a", "ok", "certain"), task("h1", "a", "ok", "")
	guess.Msg, fact.Msg, fact.Action = "1", "2", "debug"
	assert.Equal(t, []string{`h1 | a | certain to print "1", but "2"`}, Compare([]Task{guess}, []Task{fact}).Faults)
}

func task(host, name, status, certainty string) Task {
	return Task{Host: host, Task: name, Status: status, Certainty: certainty}
}
