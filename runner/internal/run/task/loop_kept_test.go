package task

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

type skimmingSink struct{ event.Sink }

func (skimmingSink) SkimsLoops() bool { return true }

func TestALoopKeepsItsItemsFactsOnlyForAReader(t *testing.T) {
	const all = "[{'list': [1]}, {'list': [1, 2]}, {'list': [1, 2, 3]}]"
	for name, c := range map[string]struct {
		keywords          string
		pastRescue, skims bool
		want              string
	}{
		"nobody":     {pastRescue: true, skims: true, want: "[None, None, None]"},
		"register":   {keywords: ", register: r", pastRescue: true, skims: true, want: all},
		"a rescue":   {skims: true, want: all},
		"a callback": {pastRescue: true, want: all},
	} {
		f := newFixture(t, `{set_fact: {list: "{{ list | default([]) + [item] }}"}, loop: [1, 2, 3]`+c.keywords+"}")
		f.job.PastRescue = c.pastRescue
		if c.skims {
			f.runner.Events = skimmingSink{f.runner.Events}
		}
		kept := value.Convert(f.run().Data.At("results"), func(item any) any { return item.(*value.Map).At("ansible_facts") })
		assert.Equal(t, c.want, value.Repr(kept), name)
		assert.Equal(t, "{'list': [1, 2]}", value.Repr(eventsOf[*event.Result](f)[1].Data.At("ansible_facts")), name)
	}
}
