package await

import (
	"context"
	"errors"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAWaitThatEndsGivesItsResult(t *testing.T) {
	count, err := Call(t.Context(), func() (int, error) { return 3, io.EOF })
	assert.Equal(t, 3, count)
	assert.Equal(t, io.EOF, err)
	assert.NoError(t, Sleep(t.Context(), 0))
}

func TestAWaitThatIsCutShortGivesTheCause(t *testing.T) {
	cause := errors.New("interrupted")
	ctx, cancel := context.WithCancelCause(t.Context())
	_, err := Call(ctx, func() (int, error) {
		cancel(cause)
		<-t.Context().Done()
		return 3, nil
	})
	assert.Equal(t, cause, err)
	assert.Equal(t, cause, Sleep(ctx, time.Hour))
}
