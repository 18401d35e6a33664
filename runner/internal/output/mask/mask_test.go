package mask

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

func without(e event.Event, texts ...string) event.Event {
	secrets := &secret.Set{}
	for _, text := range texts {
		secrets.Add(text)
	}
	return Event(e, secrets, secret.Strict)
}

func TestANewKindOfEventIsMasked(t *testing.T) {
	type detail struct{ Text string }
	type novel struct {
		event.Event
		Text    string
		Lines   []string
		ByName  map[string][]detail
		Any     any
		Bytes   []byte
		Err     error
		Data    *value.Map
		Subject string `mask:"never"`
	}
	const hush = "hush"
	original := &novel{
		Text: hush, Lines: []string{"", hush}, ByName: map[string][]detail{hush: {{hush}}}, Any: detail{hush}, Bytes: []byte(hush),
		Err: errors.New(hush), Data: value.NewMap("key", hush), Subject: hush,
	}
	masked := without(original, hush).(*novel)
	assert.NotContains(t, fmt.Sprint(masked.Text, masked.Lines, masked.ByName, masked.Any, string(masked.Bytes), masked.Err, value.Str(masked.Data)), hush)
	assert.Equal(t, hush, masked.Subject)
	assert.Equal(t, []string{"", hush}, original.Lines, "an event is never changed")
}

func TestMaskingKeepsAResultsStructure(t *testing.T) {
	data := value.NewMap("rc", 1234, "stdout", "host", "msg", 1234, "mtime", 1712345678, "cmd", value.NewList("echo", "two", "words"),
		"ansible_facts", value.NewMap("ansible_hostname", "h1", "hush", 1, "host", 2))
	masked := without(&event.Result{Host: "host", Data: data}, "1234", "stdout", "host", "hush", "two words").(*event.Result)
	assert.Equal(t, "host", masked.Host)
	assert.Equal(t, "{'rc': 1234, 'stdout': '********', 'msg': '********', 'mtime': 1712345678, 'cmd': ['echo', '********'], "+
		"'ansible_facts': {'ansible_hostname': 'h1', '********': 1, '******** #3': 2}}", value.Repr(masked.Data))
}

func TestAModulesOwnKeysStayWhole(t *testing.T) {
	result := without(&event.Result{Data: value.NewMap("owner", "owner")}, "owner").(*event.Result)
	assert.Equal(t, "{'owner': '********'}", value.Repr(result.Data))
	printed := without(&event.Result{Style: event.Printed, Data: value.NewMap("owner", 1)}, "owner").(*event.Result)
	assert.Equal(t, "{'********': 1}", value.Repr(printed.Data))
}
