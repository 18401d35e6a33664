package wire

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

func TestTheStatusOfAReply(t *testing.T) {
	for _, c := range []struct {
		data            *value.Map
		status, excused event.Status
		isError         bool
	}{
		{nil, event.OK, event.OK, false},
		{value.NewMap("rc", 0), event.OK, event.OK, false},
		{value.NewMap("rc", "0"), event.OK, event.OK, false},
		{value.NewMap("rc", 2), event.Failed, event.OK, false},
		{value.NewMap("rc", value.NewList()), event.Failed, event.OK, false},
		{value.NewMap("rc", 2, "failed", false), event.OK, event.OK, false},
		{value.NewMap("rc", 0, "failed", "yes"), event.Failed, event.OK, true},
		{value.NewMap("skipped", true), event.Skipped, event.Skipped, false},
		{value.NewMap("skipped", true, "unreachable", true), event.Unreachable, event.Unreachable, false},
		{value.NewMap("unreachable", true, "failed", true), event.Failed, event.Unreachable, true},
	} {
		reply, name := ReadReply(c.data), value.Repr(c.data.Clone())
		assert.Equal(t, c.status, reply.Status, name)
		assert.Equal(t, c.excused, reply.StatusIfExcused, name)
		assert.Equal(t, c.isError, reply.Err() != nil, name)
	}
}

func TestTheControllersKeysLeaveTheData(t *testing.T) {
	reply := ReadReply(value.NewMap(
		"changed", 1, PythonKey, "/usr/bin/python3", "ansible_job_id", "j1", NoLogKey, value.NewList("hush"), "finished", 1,
	))
	assert.Equal(t, []string{"changed", "ansible_job_id", "finished"}, reply.Data.Keys())
	assert.Equal(t, Reply{Data: reply.Data, Changed: true, Job: "j1", JobEnded: true, Python: "/usr/bin/python3", NoLog: []any{"hush"}}, reply)
}

func TestDataFromTheControllerKeepsEveryKey(t *testing.T) {
	reply := NewReply(value.NewMap(PythonKey, "printed by debug"))
	assert.True(t, reply.Data.Has(PythonKey))
	assert.Empty(t, reply.Python)
}
