package stream

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

func TestVaultsAreOpenedOnlyForTextThatShows(t *testing.T) {
	terse, verbose := &Stream{terse: true}, &Stream{}
	assert.False(t, terse.showsHostText(&event.Result{Changed: true}))
	assert.True(t, terse.showsHostText(&event.Result{Status: event.Failed}))
	assert.True(t, terse.showsHostText(&event.Result{Diffs: []*value.Map{value.NewMap()}}))
	assert.True(t, verbose.showsHostText(&event.Result{}))
	assert.False(t, verbose.showsHostText(&event.HostStart{}))
}
