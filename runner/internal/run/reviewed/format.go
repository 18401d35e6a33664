// Package reviewed ties a real run to a preview that was saved for review.
//
// A Recorder keeps what a preview would send and change, as keyed digests. An Expectation compares a saved preview with a
// second one, and refuses the hosts that differ. A Gate then checks each request of the real run just before it is sent.
package reviewed

import "hoist/runner/internal/base/event"

// Preview is what is kept of a preview. docs/expect.md describes its JSON.
type Preview struct {
	// Playbooks are paths within their project.
	Playbooks []string         `json:"playbooks"`
	Hosts     map[string]*host `json:"hosts"`
	// Commits has those that each source stood for.
	Commits map[digest][]digest `json:"commits,omitempty"`
}

// host is what was foreseen for one host.
type host struct {
	// Items are in the order of the run.
	Items []*item `json:"items,omitempty"`
	// Reserve holds the tasks of rescues and handlers, which may run though the preview did not come to them.
	Reserve []*item `json:"reserve,omitempty"`

	// stopped is why the preview did not get the host to its end, or nil. lost says that it could not be reached.
	stopped error
	lost    bool
}

// kind is what an item stands for.
type kind string

const (
	// sendsRequest is a task, or an item of its loop, that may change something.
	sendsRequest kind = ""
	// runsLookups is a task whose templates hold a lookup that acts.
	runsLookups kind = "lookups"
	// steers is a task that changes nothing itself, and decides what later ones do in a way that they cannot be held to.
	steers kind = "steers"
	// looksUp is what lookups have given a task that counts by its source.
	looksUp kind = "looked_up"
	// unreached is a task of which only the source was read.
	unreached kind = "unreached"
)

// item is one thing that a host was foreseen to do.
type item struct {
	// Task is the title as it is written, and Place its file and line. They serve messages, and are not compared.
	Task  string `json:"task"`
	Place string `json:"place"`
	Kind  kind   `json:"kind,omitempty"`
	// Source stands for the task's text.
	Source digest `json:"source"`
	// Parts are what a request must have to be this one.
	Parts parts `json:"parts"`
	// Once marks a task that runs for a group of hosts. If another of them takes it, ForOthers may do in place of Parts.
	Once      bool  `json:"once,omitempty"`
	ForOthers parts `json:"for_others,omitempty"`
	// Repeats says that it is not known how often the item runs.
	Repeats bool `json:"repeats,omitempty"`
	// Guessed says that the real run may send something else, so that only the states before the changes count.
	Guessed bool `json:"guessed,omitempty"`

	// Machine is where the work is done, if that is known. Delegated says that this is at another host's.
	Machine   digest `json:"machine,omitempty"`
	Delegated bool   `json:"delegated,omitempty"`
	// Acts says that the item changes something, or may.
	Acts    bool     `json:"acts,omitempty"`
	Changes []change `json:"changes,omitempty"`

	// described is nil for an item that was read from a file.
	described *description
}

// change is one thing that an item would add, change or remove.
type change struct {
	Action event.ChangeAction `json:"action"`
	Kind   string             `json:"kind"`
	// Name serves messages, and is masked in a file. Thing stands for the machine and the name.
	Name   string `json:"name"`
	Thing  digest `json:"thing"`
	Before digest `json:"before"`
	After  digest `json:"after,omitempty"`
}

// parts has a digest under each of the keys below.
type parts map[string]digest

// The keys of parts. Those that end in a colon are followed by the digest of a name.
const (
	// argumentsPart stands for the module, its arguments and its modes.
	argumentsPart   = "arguments"
	environmentPart = "environment"
	userPart        = "user"
	// outcomePart stands for the keywords that say what comes of the result.
	outcomePart = "outcome"
	// addressPart stands for the delegate too.
	addressPart = "address"
	// codePart is that of a module which is not native.
	codePart = "code"
	// contentPart is what an action says that it sends.
	contentPart = "content:"
	// filePart is the file or folder that the task names, and folderPart all that it may name, where the name is not known.
	filePart   = "file"
	folderPart = "folder"
	sourcePart = "source"
	// lookedUpPart is what lookups have given.
	lookedUpPart = "looked_up"
	// lookupPart is a file that a lookup reads.
	lookupPart = "lookup:"
	// definitionPart is what the project gives a variable, and valuePart what a task has set it to.
	definitionPart = "definition:"
	valuePart      = "value:"
)
