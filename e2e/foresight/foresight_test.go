package foresight

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachKindOfGuessIsCounted(t *testing.T) {
	foreseen := []Task{
		{"h1", "a", "ok", "certain"}, {"h1", "never run", "changed", "unknown"}, {"h1", "b", "ok", "certain"},
		{"h1", "c", "changed", "assumed"}, {"h1", "d", "ok", "assumed"}, {"h1", "e", "ok", "unknown"}, {"h2", "f", "ok", "certain"},
	}
	done := []Task{
		{"h1", "a", "ok", ""}, {"h1", "b", "changed", ""}, {"h1", "f", "ok", ""}, {"h1", "c", "changed", ""}, {"h1", "d", "failed", ""}, {"h1", "e", "ok", ""},
	}
	score := Compare(foreseen, done)
	assert.Equal(t, "certain=1 assumed=1 unknown=1 wrong=2 missing=1", score.String())
	assert.Equal(t, []string{"h1 | b | certain to be ok, but changed"}, score.Faults)
	assert.True(t, score.Reaches(33))
	assert.False(t, score.Reaches(34))
}
