package wire

import "hoist/runner/internal/base/event"

// VerdictKey is the key under which a result carries its packed Verdict. ReadReply takes it out.
const VerdictKey = "_hoist_verdict"

// Obscure is the request that makes what is at the paths in its argument "paths" unknown to the rest of a preview.
const Obscure = "obscure"

// Preview has a request run on the host's shadow. The module is not in check mode unless the real run's would be.
type Preview struct {
	// Step is event.Foresight.Step.
	Step int
	// Guessed says that the real run's arguments may differ, so that whatever the request changes is unknown from then on.
	Guessed bool
	// As names a user who exists only in the shadow. The request is run as if by that user, in an agent of root's.
	As string
	// PlainSudo says that As would be become by sudo, with its usual flags.
	PlainSudo bool
	// Alongside lets a request that only reads run while another has the machine's turn, as the two ends of a transfer must.
	Alongside bool
	// Memory bounds the shadow, in bytes.
	Memory int64
	// Entries are those that other agents of the machine have made since this one last heard.
	Entries []Entry
}

// Entry is one piece of a shadow. The controller keeps the latest of each key for the machine's other agents, and never looks into it.
type Entry struct {
	Key string
	// Data is for every agent. Empty, it says that the key is gone.
	Data string
	// Content is for the administrator, the user whose agent made the entry, and Readers. For anyone else it is Withheld.
	Content string
	// Readers names users, or is Everyone.
	Readers  []string
	Withheld bool
}

// Everyone among an entry's Readers stands for all users.
const Everyone = "*"

// Verdict is what a shadow says of a request.
type Verdict struct {
	// Certainty is that of the result, apart from any doubt that earlier steps have cast.
	// Anything but Certain casts doubt on all later results.
	Certainty event.Certainty
	// Reason is event.Cause.Reason. Blamed is the earlier step that it is about, or 0 for this one.
	Reason string
	Blamed int
	// Varying lists the parts of the result that will differ in the real run, as keys joined by dots. A list's items have no key.
	// The empty text stands for the whole result.
	Varying []string
	Changes []Change
	// AskedServer says that the result rests on a server's answer, and the server has not seen what any shadow holds.
	AskedServer bool
	// Looked and Wrote name what the request has read and changed: absolute paths with no link in them, a folder's path and a slash
	// for its list of names, and the keys of anything else. LookedWidely stands in for a long list of either.
	Looked, Wrote []string
	LookedWidely  bool
	// Machine is set by the controller. It is one name for all the hosts that lead to a machine, and is empty for the controller itself.
	Machine string
	// Entries are those that the agent has made since its last reply.
	Entries []Entry
}

// Change is a change, with what a later preview compares to tell that it is still the same.
type Change struct {
	event.Change
	// Before and After stand for the thing's states, less its times. They may be plain digests of secrets, and are never shown or stored.
	Before, After string
	// Incidental marks a thing that has another name in each run, as a backup or a temporary file does.
	Incidental bool
}
