package engine

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
)

// play runs one play on the hosts a, b and c, one at a time unless r says otherwise, on a fake clock.
func (r *rig) play(t *testing.T, body string) (code int) {
	r.hosts = []string{"a", "b", "c"}
	dir := writeFiles(t, map[string]string{"play.yml": "- hosts: all\n  gather_facts: false" + strings.ReplaceAll(body, "\n", "\n  ")})
	synctest.Test(t, func(t *testing.T) {
		var err error
		code, err = r.run(t, dir)
		require.NoError(t, err)
	})
	return code
}

func TestAPanicFailsOneTask(t *testing.T) {
	r := &rig{}
	assert.Equal(t, ExitFailed, r.play(t, "\ntasks: [command: panic-on-b, command: next]"))
	assert.Equal(t, []string{"a: next", "c: next"}, r.order[3:])
	assert.Equal(t, []string{"b"}, r.recap().Unfinished)
}

func TestHostTimeoutEndsOnlyTheSlowHost(t *testing.T) {
	for _, strategy := range []string{"free", "linear"} {
		r := &rig{Options: Options{Forks: 3, HostTimeout: time.Minute}, delay: func(host, _ string) time.Duration {
			return map[string]time.Duration{"b": time.Hour, "c": 40 * time.Second}[host]
		}}
		tasks := "\ntasks: [{block: [command: one], rescue: [command: rescue]}, command: two, command: three]"
		assert.Equal(t, ExitFailed, r.play(t, "\nstrategy: "+strategy+tasks))
		assert.Equal(t, map[string][]string{"a": {"one", "two", "three"}, "b": {"one"}, "c": {"one", "two"}}, r.ran, strategy)
	}
}

func TestHostsThatAreStoppedAreAccountedFor(t *testing.T) {
	for _, keyword := range []string{"any_errors_fatal: true", "max_fail_percentage: 10", "serial: 1"} {
		r := &rig{}
		assert.Equal(t, ExitFailed, r.play(t, "\n"+keyword+"\ntasks: [command: fail-on-a, command: never]"))
		assert.NotContains(t, strings.Join(r.order, " "), "never", keyword)
		var stopped []string
		for _, e := range r.events {
			if e, ok := e.(*event.HostStopped); ok {
				stopped = append(stopped, e.Host)
			}
		}
		assert.Equal(t, []string{"b", "c"}, stopped, keyword)
		assert.Equal(t, []string{"a", "b", "c"}, r.recap().Unfinished, keyword)
	}
}

func TestHostPinnedFinishesOneHostFirst(t *testing.T) {
	r := &rig{}
	r.play(t, "\nstrategy: host_pinned\ntasks: [command: one, command: two]")
	assert.Equal(t, []string{"a: one", "a: two", "b: one", "b: two", "c: one", "c: two"}, r.order)
}

func TestAPlayAnnouncesItsPace(t *testing.T) {
	for strategy, ownPace := range map[string]bool{linear: false, free: true, hostPinned: true} {
		r := &rig{}
		r.play(t, "\nstrategy: "+strategy+"\ntasks: [command: one]")
		var announced []bool
		for _, e := range r.events {
			if start, ok := e.(*event.PlayStart); ok {
				announced = append(announced, start.OwnPace)
			}
		}
		assert.Equal(t, []bool{ownPace}, announced, strategy)
	}
}

func TestThrottle(t *testing.T) {
	for _, strategy := range []string{linear, free} {
		r := &rig{Options: Options{Forks: 3}, delay: func(string, string) time.Duration { return time.Second }}
		r.play(t, "\nstrategy: "+strategy+"\ntasks: [{command: one, throttle: 2}]")
		assert.Equal(t, 2, r.busiest, strategy)
	}
}

func TestAFailedSetupTaskChangesNoHost(t *testing.T) {
	r := &rig{}
	code := r.play(t, "\nstrategy: free\ntasks: [command: work, {command: git clone fail-on-localhost, run_once: true, delegate_to: localhost}]")
	assert.Equal(t, ExitFailed, code)
	assert.Equal(t, []string{"localhost: git clone fail-on-localhost"}, r.order)
	assert.Equal(t, []string{"a", "b", "c"}, r.recap().Unfinished)
}
