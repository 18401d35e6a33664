package reporter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/output/stream"
)

func TestTheRecapGroupsResourcesOnStderr(t *testing.T) {
	var events []event.Event
	for n := range 12 {
		host := fmt.Sprintf("web%02d", n)
		cause := "lock held on " + host
		if n == 11 {
			cause = "disk full\nok: [web00]"
		}
		resources := []event.Resource{{Name: "Package[ntp]", Status: event.ResourceFailed, Cause: cause}}
		for i := range 30 {
			resources = append(resources, event.Resource{Name: fmt.Sprintf("File[%02d]", i), Status: event.ResourcePending})
		}
		resources[1].Status = event.ResourceChanged
		events = append(events, &event.Result{Host: host, Task: task(1, "apply", "puppet"), Resources: resources})
	}
	stdout, stderr := play(t, nil, stream.Options{}, append(events, &event.Stats{})...)
	_, recap, _ := strings.Cut(stdout, "PLAY RECAP")
	assert.NotContains(t, recap, "File")
	for _, line := range []string{
		"web09 and 1 more): lock held on <host>", "[hoist] Package[ntp] failed on 1 host (web11): disk full (and 1 more line)",
		"[hoist] File[00] changed on 12 hosts", "[hoist] File[17] would change on 12 hosts\n[hoist] and 12 more resources: 12 would change",
	} {
		assert.Contains(t, stderr, line+"\n")
	}

	_, stderr = play(t, nil, stream.Options{}, &event.Result{Host: "web", Task: task(1, "ping", "ping")}, &event.Stats{})
	assert.Empty(t, stderr)
}
