package stream

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/base/value"
)

func maskerOf(secrets ...string) masker {
	m := masker{secrets: &secret.Set{}}
	for _, text := range secrets {
		m.secrets.Add(text)
	}
	return m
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
	masked := maskerOf(hush).event(original).(*novel)
	assert.NotContains(t, fmt.Sprint(masked.Text, masked.Lines, masked.ByName, masked.Any, string(masked.Bytes), masked.Err, value.Str(masked.Data)), hush)
	assert.Equal(t, hush, masked.Subject)
	assert.Equal(t, []string{"", hush}, original.Lines, "an event is never changed")
}

func TestMaskingKeepsAResultsStructure(t *testing.T) {
	data := value.NewMap("rc", 1234, "stdout", "host", "msg", 1234, "mtime", 1712345678, "cmd", value.NewList("echo", "two", "words"),
		"ansible_facts", value.NewMap("ansible_hostname", "h1", "hush", 1, "host", 2))
	masked := maskerOf("1234", "stdout", "host", "hush", "two words").event(&event.Result{Host: "host", Data: data}).(*event.Result)
	assert.Equal(t, "host", masked.Host)
	assert.Equal(t, "{'rc': 1234, 'stdout': '********', 'msg': '********', 'mtime': 1712345678, 'cmd': ['echo', '********'], "+
		"'ansible_facts': {'ansible_hostname': 'h1', '********': 1, '******** #3': 2}}", value.Repr(masked.Data))
}

func TestAModulesOwnKeysStayWhole(t *testing.T) {
	m := maskerOf("owner")
	result := m.event(&event.Result{Data: value.NewMap("owner", "owner")}).(*event.Result)
	assert.Equal(t, "{'owner': '********'}", value.Repr(result.Data))
	printed := m.event(&event.Result{Style: event.Printed, Data: value.NewMap("owner", 1)}).(*event.Result)
	assert.Equal(t, "{'********': 1}", value.Repr(printed.Data))
}

func TestVaultsAreOpenedOnlyForTextThatShows(t *testing.T) {
	terse, verbose := &stream{terse: true}, &stream{}
	assert.False(t, terse.showsHostText(&event.Result{Changed: true}))
	assert.True(t, terse.showsHostText(&event.Result{Status: event.Failed}))
	assert.True(t, terse.showsHostText(&event.Result{Diffs: []*value.Map{value.NewMap()}}))
	assert.True(t, verbose.showsHostText(&event.Result{}))
	assert.False(t, verbose.showsHostText(&event.HostStart{}))
}
