package event

// ResourceStatus is what became of a resource.
type ResourceStatus string

// The statuses of the resources that are reported. Those that were in order are not.
const (
	ResourceChanged ResourceStatus = "changed"
	// ResourcePending would have changed, but for a dry run or noop.
	ResourcePending ResourceStatus = "pending"
	ResourceFailed  ResourceStatus = "failed"
	// ResourceSkipped depends on one that failed.
	ResourceSkipped ResourceStatus = "skipped"
)

// Resource is one of the many things that a single task managed, as a Puppet run does.
type Resource struct {
	// Name is its type and title: File[/etc/ntp.conf].
	Name   string
	Status ResourceStatus `mask:"never"`
	// File and Line say where it is declared. File starts at the environment's folder, if it is inside it.
	File    string
	Line    int
	Changes []PropertyChange
	// Cause is why it failed.
	Cause string
	// Diff is a unified diff of a file's content, in diff mode.
	Diff string
}

// PropertyChange is one property of a resource that changed, would have, or could not.
type PropertyChange struct {
	Property, Old, New string
	// Message is the change in the tool's own words.
	Message string
}
