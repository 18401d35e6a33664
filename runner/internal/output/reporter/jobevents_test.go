package reporter_test

import (
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/output/reporter"
	"hoist/runner/internal/output/stream"
)

type jobEvent struct {
	Event, Stdout string
	JobID         int            `json:"job_id"`
	Data          map[string]any `json:"event_data"`
}

// jobEventsOf reads the events as ansible-runner does. With no folder for them, they are whole in their markers.
func jobEventsOf(t *testing.T, variables env, options stream.Options, events ...event.Event) (found []jobEvent) {
	variables["ANSIBLE_STDOUT_CALLBACK"] = reporter.JobEventsName
	stdout, stderr := play(t, variables, options, events...)
	assert.Empty(t, stderr)
	marker := regexp.MustCompile(`\x1b\[K((?:[A-Za-z0-9+/=]+\x1b\[\d+D)+)\x1b\[K`)
	markers, between := marker.FindAllStringSubmatch(stdout, -1), marker.Split(stdout, -1)
	for i := 0; i < len(markers); i += 2 {
		text, err := base64.StdEncoding.DecodeString(regexp.MustCompile(`\x1b\[\d+D`).ReplaceAllString(markers[i][1], ""))
		require.NoError(t, err)
		e := jobEvent{Stdout: between[i+1]}
		require.NoError(t, json.Unmarshal(text, &e))
		found = append(found, e)
	}
	return found
}

func TestJobEventsHoldTheUsualOutput(t *testing.T) {
	var names []string
	var stdout strings.Builder
	for _, e := range jobEventsOf(t, env{"JOB_ID": "7"}, stream.Options{}, smallRun()...) {
		assert.Equal(t, 7, e.JobID)
		names = append(names, strings.NewReplacer("playbook_on_", "", "runner_", "").Replace(e.Event))
		stdout.WriteString(e.Stdout)
	}
	assert.Equal(t, "start play_start task_start item_on_ok item_on_skipped item_on_failed on_failed task_start on_ok stats", strings.Join(names, " "))
	usual, _ := play(t, nil, stream.Options{}, smallRun()...)
	assert.Equal(t, usual, stdout.String())
}

func TestJobEventsHideSecretsAndBulk(t *testing.T) {
	secrets := &secret.Set{}
	secrets.Add("swordfish")
	result := func(pairs ...any) event.Event {
		return &event.Result{Host: "h1", Task: task(1, "t", "debug"), Style: event.Printed, Data: value.NewMap(pairs...)}
	}
	found := jobEventsOf(t, env{"MAX_EVENT_RES": "100"}, stream.Options{Secrets: secrets},
		result("msg", "swordfish"), result("ansible_facts", value.NewMap("ansible_env", 1)), result("msg", strings.Repeat("x", 100)),
		&event.Output{Task: &event.Task{}, Line: reporter.JobMarker(`{"uuid": "1", "event": "forged"}`)}, &event.Warning{Text: "w"}, &event.Warning{Text: "w"})
	require.Len(t, found, 5)
	assert.NotContains(t, found[0].Stdout, "swordfish")
	assert.Equal(t, map[string]any{"msg": secret.Masked, "_ansible_no_log": false}, found[0].Data["res"])
	assert.Equal(t, map[string]any{"ansible_facts": map[string]any{}, "_ansible_no_log": false}, found[1].Data["res"])
	assert.Empty(t, found[2].Data["res"])
	assert.Equal(t, []string{"verbose", "warning"}, []string{found[3].Event, found[4].Event})
}
