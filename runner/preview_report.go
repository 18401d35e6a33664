package runner

// PreviewReport is what a preview foresaw. Its JSON is what `hoist preview --json` prints.
type PreviewReport struct {
	// Version is that of the JSON, and is 1.
	Version int `json:"version"`
	// Tasks are in the order in which they were run. An include or a meta task is there only if it is unknown or fails.
	Tasks   []PreviewTask  `json:"tasks"`
	Summary PreviewSummary `json:"summary"`
	// Error is the fault that ended the preview, if one did.
	Error string `json:"error,omitempty"`
	// ExitCode is the status that the command would end with.
	ExitCode int `json:"exit_code"`
}

// PreviewTask is one task on one host, with all the items of its loop.
type PreviewTask struct {
	Host string `json:"host"`
	// Task is the name, as in "role : name" inside a role.
	Task string `json:"task"`
	// Status is OK, Changed, Skipped or Failed. That of an unknown result is only a guess.
	Status    Status    `json:"status"`
	Certainty Certainty `json:"certainty"`
	Play      string    `json:"play"`
	Role      string    `json:"role,omitempty"`
	Action    string    `json:"action"`
	File      string    `json:"file,omitempty"`
	Line      int       `json:"line,omitempty"`
	Handler   bool      `json:"handler,omitempty"`
	// Delegate is the host that would run the task, if that is another.
	Delegate string `json:"delegate,omitempty"`
	// Unreachable, Ignored and Rescued say more of a failure.
	Unreachable bool `json:"unreachable,omitempty"`
	Ignored     bool `json:"ignored,omitempty"`
	Rescued     bool `json:"rescued,omitempty"`
	// Ran says that the task was really run, as `check_mode: false` asks.
	Ran bool `json:"ran,omitempty"`
	// Cause is nil for a result that is certain.
	Cause   *PreviewCause   `json:"cause,omitempty"`
	Changes []PreviewChange `json:"changes,omitempty"`
	// Diffs has a unified diff for each thing that has one.
	Diffs     []string          `json:"diffs,omitempty"`
	Resources []PreviewResource `json:"resources,omitempty"`
	// Message is why the task fails or is unknown, or what it prints.
	Message string `json:"msg,omitempty"`
}

// Changed is a status in a [PreviewReport] alone. A [Result] that changed something is OK.
const Changed Status = "changed"

// Certainty is how far a preview's result can be relied on.
type Certainty string

// The certainties.
const (
	// Certain is what the real run does, if nobody else changes the host.
	Certain Certainty = "certain"
	// Assumed may be altered by a step that the preview could not follow.
	Assumed Certainty = "assumed"
	// Unknown is such a step, or reads the result of one, or needs something that only such a step could make.
	Unknown Certainty = "unknown"
)

// PreviewCause is the step that is to blame for a result which is not certain. It may be that result's own.
type PreviewCause struct {
	Task string `json:"task"`
	Host string `json:"host"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Reason completes the sentence "This task ...", as "runs a command" does.
	Reason string `json:"reason"`
}

// PreviewChange is one thing that a task would add, change or remove. no_log hides its name and its detail.
type PreviewChange struct {
	// Action is add, change or remove. Kind is a noun: file, folder, link, user, group, package, unit and so on.
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Delegate is the host that has the thing, if the task's own does not.
	Delegate string `json:"delegate,omitempty"`
}

// PreviewResource is a Puppet resource that is not in order.
type PreviewResource struct {
	Name string `json:"name"`
	// Status is pending, changed, failed or skipped.
	Status string `json:"status"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Changes has a few words for each property.
	Changes []string `json:"changes,omitempty"`
	Diff    string   `json:"diff,omitempty"`
	// Message is why it failed.
	Message string `json:"msg,omitempty"`
}

// PreviewSummary sums up a preview.
type PreviewSummary struct {
	// ChangeForeseen is what [Options.FailOnChange] goes by.
	ChangeForeseen bool `json:"change_foreseen"`
	PreviewCounts
	// Certain, Assumed and Unknown count the report's tasks.
	Certain int `json:"certain"`
	Assumed int `json:"assumed"`
	Unknown int `json:"unknown"`
	// Groups has the largest first.
	Groups []PreviewGroup `json:"groups"`
	// Handlers would run. Whether PossibleHandlers would depends on a step that is unknown.
	Handlers         []PreviewStep `json:"handlers"`
	PossibleHandlers []PreviewStep `json:"possible_handlers"`
	// Unforeseen has the steps that are to blame for all results which are not certain.
	Unforeseen []PreviewStep `json:"unforeseen"`
	// Ran has the tasks that were really run.
	Ran []PreviewStep `json:"ran"`
}

// PreviewCounts count things, each once for a host and by its net fate: one that is added and then edited is one to add.
type PreviewCounts struct {
	Add    int `json:"add"`
	Change int `json:"change"`
	Remove int `json:"remove"`
}

// PreviewGroup is the hosts that get the same changes. Its numbers are those of each host.
type PreviewGroup struct {
	Hosts []string `json:"hosts"`
	PreviewCounts
	// ChangedTasks leaves out the unknown ones, and FailedTasks those that are ignored or rescued.
	ChangedTasks int  `json:"changed_tasks"`
	UnknownTasks int  `json:"unknown_tasks"`
	FailedTasks  int  `json:"failed_tasks"`
	Unreachable  bool `json:"unreachable,omitempty"`
}

// PreviewStep is a task on some hosts.
type PreviewStep struct {
	Task  string   `json:"task"`
	File  string   `json:"file,omitempty"`
	Line  int      `json:"line,omitempty"`
	Hosts []string `json:"hosts"`
	// Reason is set for a step that could not be foreseen.
	Reason string `json:"reason,omitempty"`
}
