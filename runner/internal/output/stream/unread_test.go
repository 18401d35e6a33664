package stream

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

func TestOnlyDataThatNoSinkReadsIsLeftOut(t *testing.T) {
	terse, verbose, other := &Stream{terse: true, showsItemsAlone: true}, &Stream{showsItemsAlone: true}, &Stream{}
	keys := func(s *Stream, r event.Result) []string {
		r.Data = value.NewMap("files", 1, "warnings", value.NewList("w"))
		return s.withoutUnread(&r).(*event.Result).Data.Keys()
	}
	brief, whole := []string{"warnings"}, []string{"files", "warnings"}
	assert.Equal(t, brief, keys(terse, event.Result{}))
	assert.Equal(t, brief, keys(verbose, event.Result{Looped: true}))
	assert.Equal(t, whole, keys(terse, event.Result{Status: event.Failed}))
	assert.Equal(t, whole, keys(terse, event.Result{Style: event.Printed}))
	assert.Equal(t, whole, keys(verbose, event.Result{}))
	assert.Equal(t, whole, keys(other, event.Result{Looped: true}))
}
