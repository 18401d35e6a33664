package wire

import (
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
)

// The keys under which a result carries what is for the controller alone. ReadReply takes them out.
const (
	// PythonKey answers Request.Pythons.
	PythonKey = "_hoist_interpreter"
	// OnlyReadKey answers Request.Watched.
	OnlyReadKey = "_hoist_only_read"
	// OutdatedKey says that the agent would decline the next request.
	OutdatedKey = "_hoist_outdated"
	// NoLogKey lists the no_log values of a Python module.
	NoLogKey = "_hoist_no_log"
)

// Reply is a module's result. Decisions are made from its typed fields. The zero Reply is that of a module that gave none.
type Reply struct {
	Status  event.Status
	Changed bool
	// StatusIfExcused is what is left of Status once failed_when has set a failure aside.
	StatusIfExcused event.Status
	// Data is what `register` keeps and events show.
	Data *value.Map

	// Job is the id of the background job that the reply is about, if any.
	Job      string
	JobEnded bool
	// Python answers Request.Pythons, and is "" if the host has none of them.
	Python string
	// OnlyRead answers Request.Watched.
	OnlyRead bool
	// Outdated says that the request has put its agent out of date.
	Outdated bool
	// NoLog holds the values that a Python module wants masked.
	NoLog []any
	// Verdict answers Request.Preview.
	Verdict *Verdict

	// saysFailed tells a module's own word from a failure that only its exit code shows.
	saysFailed bool
}

// ReadReply makes a reply of the result that a module sent, and takes the controller's keys out of it.
func ReadReply(data *value.Map) Reply {
	python, _ := data.Delete(PythonKey)
	noLog, _ := data.Delete(NoLogKey)
	verdict, _ := data.Delete(VerdictKey)
	onlyRead, _ := data.Delete(OnlyReadKey)
	outdated, _ := data.Delete(OutdatedKey)
	reply := NewReply(data)
	reply.OnlyRead, reply.Outdated = onlyRead == true, outdated == true
	if packed, ok := verdict.(value.Bytes); ok {
		reply.Verdict = &Verdict{}
		if err := Unpack([]byte(packed), reply.Verdict); err != nil {
			reply.Verdict = &Verdict{Certainty: event.Unknown, Reason: "has a verdict that cannot be read: " + err.Error()}
		}
	}
	reply.Python, _ = python.(string)
	reply.NoLog = value.Listify(noLog)
	return reply
}

// NewReply decides the status of a result, and leaves the data as it is.
func NewReply(data *value.Map) Reply {
	reply := Reply{Data: data, Changed: value.Truthy(data.At("changed"))}
	switch {
	case value.Truthy(data.At("unreachable")):
		reply.StatusIfExcused = event.Unreachable
	case value.Truthy(data.At("skipped")):
		reply.StatusIfExcused = event.Skipped
	}
	failed, said := data.Get("failed")
	reply.saysFailed = value.Truthy(failed)
	reply.Status = reply.StatusIfExcused
	if reply.saysFailed || !said && exitedBadly(data) {
		reply.Status = event.Failed
	}
	if id, ok := data.Get("ansible_job_id"); ok {
		reply.Job = value.Str(id)
		reply.JobEnded = value.Truthy(data.At("finished"))
	}
	return reply
}

func exitedBadly(data *value.Map) bool {
	rc, ok := data.Get("rc")
	return ok && rc != 0 && rc != "0"
}

// ChangedNothing reports whether a watched module is known to have left its host as it was.
func (r Reply) ChangedNothing() bool { return r.OnlyRead && r.Status == event.OK && !r.Changed }

// ModuleError is the failure of a module that ran, where any other error is the connection's.
type ModuleError struct{ Msg string }

func (e *ModuleError) Error() string { return e.Msg }

// Err returns a *ModuleError if the module said that it failed. An exit code alone gives none, since the caller may have a use for it.
func (r Reply) Err() error {
	if !r.saysFailed {
		return nil
	}
	return &ModuleError{Msg: value.Str(r.Data.At("msg"))}
}
