package reporter_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/stream"
)

func applied(host string, resources ...event.Resource) *event.Result {
	return &event.Result{Host: host, Task: task(1, "apply", "puppet"), Changed: true, Data: value.NewMap("resources", "bulk"), Resources: resources}
}

func TestResourcesHaveLinesOfTheirOwn(t *testing.T) {
	result := applied("h1",
		event.Resource{Name: "Exec[x]", Status: event.ResourceFailed, Cause: "returned 1\nok: [h2]"},
		event.Resource{
			Name: "File[a\nb\x1b]", Status: event.ResourcePending, File: "site.pp", Line: 3, Diff: "-old\r\n+new\n",
			Changes: []event.PropertyChange{{Property: "mode", Old: "0644", New: "0600"}, {Property: "password", Message: "changed password"}},
		},
		event.Resource{Name: "File[c]", Status: event.ResourceSkipped}, event.Resource{Name: "File[d]", Status: event.ResourceSkipped},
	)
	want := `[hoist] h1: would change File[a\nb\u001b] at site.pp:3: mode 0644 -> 0600; password (changed password)
[hoist] h1:     -old
[hoist] h1:     +new
[hoist] h1: failed Exec[x]: returned 1
[hoist] h1:     ok: [h2]
[hoist] h1: skipped File[c] and 1 more, because a dependency failed
`
	stdout, stderr := play(t, nil, stream.Options{}, result)
	assert.Equal(t, banner("TASK [apply]")+"changed: [h1]\n", stdout)
	assert.Equal(t, want, stderr)

	stdout, stderr = play(t, nil, stream.Options{Callback: "json"}, &event.PlayStart{}, &event.TaskStart{Task: result.Task}, result, &event.Stats{})
	assert.True(t, json.Valid([]byte(stdout)))
	assert.Equal(t, want, stderr)

	stdout, _ = play(t, nil, stream.Options{Verbosity: 1}, result)
	assert.NotContains(t, stdout, "bulk")

	result.NoLog, result.Warnings = true, []string{"old"}
	_, stderr = play(t, nil, stream.Options{}, result)
	assert.Empty(t, stderr)
}

func TestWhatIsCutOfResourcesIsCounted(t *testing.T) {
	result := applied("h1")
	for range 300 {
		result.Resources = append(result.Resources, event.Resource{Name: "File[a]", Status: event.ResourceChanged})
	}
	result.Resources[0].Diff = strings.Repeat("+x\n", 510)
	result.Resources[299] = event.Resource{Name: "Exec[last]", Status: event.ResourceFailed, Cause: strings.Repeat("é", 2000)}
	_, stderr := play(t, nil, stream.Options{}, result)
	for _, want := range []string{"... 10 more lines of diff", "... 100 more resources that changed", "failed Exec[last]", "é... (1019 more characters)"} {
		assert.Contains(t, stderr, want)
	}
	_, stderr = play(t, nil, stream.Options{Verbosity: 1}, result)
	assert.Equal(t, 810, strings.Count(stderr, "\n"))
}

func TestAWarningOfManyHostsTakesTwoLines(t *testing.T) {
	var events []event.Event
	for i := range 12 {
		result := applied(fmt.Sprintf("h%02d", i))
		result.Warnings = []string{"old"}
		events = append(events, result)
	}
	_, stderr := play(t, nil, stream.Options{}, append(events, &event.Stats{})...)
	assert.Equal(t, "[hoist] h00: warning: old\n[hoist] warning on 12 hosts (h00, h01, h02, h03, h04, h05, h06, h07, h08, h09 and 2 more): old\n", stderr)
}

func TestSecretsInResourcesAreMasked(t *testing.T) {
	var secrets secret.Set
	for _, text := range []string{"it's-hush-hush", "hush$\x1b\"hush", "hush#{x}hush", "hush\nhush 2\nhush 3"} {
		secrets.Add(text)
	}
	result := applied("h1", event.Resource{
		Name: "Exec[it's-hush-hush]", Status: event.ResourceFailed, Cause: `Invalid value "hush\#{x}hush"`, Diff: "+hush\n+hush 2\n+hush 3\n",
		Changes: []event.PropertyChange{{Property: "a", Old: `it\'s-hush-hush`, New: `hush\$\u{1B}\"hush`}, {Property: "b", Message: `"hush\nhush 2\nhush 3"`}},
	})
	result.Warnings = []string{"it's-hush-hush"}
	_, stderr := play(t, nil, stream.Options{Secrets: &secrets}, result)
	assert.NotContains(t, stderr, "hush")
	assert.Equal(t, 7, strings.Count(stderr, secret.Masked))
}
