package link

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTurnLapsesUnlessKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns, began := NewTurns(1, time.Second), time.Now()
		lapsed, err := turns.Take(t.Context())
		require.NoError(t, err)
		kept, err := turns.Take(t.Context())
		require.NoError(t, err)
		assert.Equal(t, time.Second, time.Since(began))

		kept.Keep()
		lapsed.End()
		time.Sleep(time.Hour)
		assert.True(t, turns.Full())
		kept.End()
		assert.False(t, turns.Full())
	})
}
