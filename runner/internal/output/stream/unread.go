package stream

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// SkimsLoops implements event.Skimmer.
func (s *Stream) SkimsLoops() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.showsItemsAlone && (s.plugins == nil || !s.plugins.Running())
}

// withoutUnread takes from a result that went well the data that no sink looks at, so that it need not be masked.
func (s *Stream) withoutUnread(e event.Event) event.Event {
	r, ok := e.(*event.Result)
	if !ok || r.Status != event.OK {
		return e
	}
	showsData := r.Style == event.Verbose || r.Style == event.Printed
	unread := r.Looped && s.SkimsLoops() && r.Foresight == nil || !showsData && !s.showsAll()
	if !unread {
		return e
	}
	brief := *r
	brief.Data = value.NewMap()
	for _, key := range []string{"warnings", "deprecations"} {
		if v, has := r.Data.Get(key); has {
			brief.Data.Set(key, v)
		}
	}
	return &brief
}
