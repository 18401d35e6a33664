// Package record keeps a file of JSON lines for each run, and reads them back. docs/runs.md gives the format.
package record

import (
	"slices"
	"time"
)

// Version is that of the format. Within a version, types of line and fields are only ever added.
const Version = 1

// Revision counts the releases that added to the version. Records of revision 0 have no begin lines, nor the fields cut_off and all_hosts.
const Revision = 1

// The types of line.
const (
	TypeRun           = "run"
	TypeScope         = "scope"
	TypePlaybook      = "playbook"
	TypePlay          = "play"
	TypeLockWait      = "lock_wait"
	TypeLockTaken     = "lock_taken"
	TypePrePhaseStart = "prephase_start"
	TypePrePhaseEnd   = "prephase_end"
	TypeTask          = "task"
	TypeBegin         = "begin"
	TypeResource      = "resource"
	TypeItem          = "item"
	TypeResult        = "result"
	TypeNotified      = "notified"
	TypeHandled       = "handled"
	TypeDone          = "done"
	TypeStopped       = "stopped"
	TypeAlive         = "alive"
	TypeInterrupted   = "interrupted"
	TypeWarning       = "warning"
	TypeError         = "error"
	TypeRecap         = "recap"
	TypeEnd           = "end"
)

// The statuses of a result or an item.
const (
	StatusOK          = "ok"
	StatusFailed      = "failed"
	StatusSkipped     = "skipped"
	StatusUnreachable = "unreachable"
)

// Line is one line of a record. Its type decides which fields it has.
type Line struct {
	Type string `json:"type"`
	// At is in seconds from the start of the run.
	At float64 `json:"at"`
	// Time is At on the calendar. Read works it out.
	Time time.Time `json:"-"`
	*Header
	*Debt
	*Output

	Host  string   `json:"host,omitempty"`
	Hosts []string `json:"hosts,omitempty"`
	// AllHosts are those of all a play's batches. Only the first of several batches has them.
	AllHosts []string `json:"all_hosts,omitempty"`
	Task     int      `json:"task,omitempty"`

	Status   string  `json:"status,omitempty"`
	Took     float64 `json:"took,omitempty"`
	Changed  bool    `json:"changed,omitempty"`
	Ignored  bool    `json:"ignored,omitempty"`
	Rescued  bool    `json:"rescued,omitempty"`
	CutOff   bool    `json:"cut_off,omitempty"`
	Once     bool    `json:"once,omitempty"`
	Looped   bool    `json:"looped,omitempty"`
	Delegate string  `json:"delegate,omitempty"`
	Address  string  `json:"address,omitempty"`
	Diff     string  `json:"diff,omitempty"`
	// Warnings are those that belong to this host alone, as Puppet's do. WarningsCut counts any more.
	Warnings    []string `json:"warnings,omitempty"`
	WarningsCut int      `json:"warnings_cut,omitempty"`
	// Resources are the numbers of earlier resource lines. ResourcesCut counts those that the record had no room for.
	Resources    []int `json:"resources,omitempty"`
	ResourcesCut int   `json:"resources_cut,omitempty"`

	// Within has the labels of the looped includes' items that led to a failure.
	Within []string `json:"within,omitempty"`
	// Written is a task's name before it was rendered for Host, where other hosts may render another.
	Written string `json:"written,omitempty"`

	Name     string `json:"name,omitempty"`
	Action   string `json:"action,omitempty"`
	Strategy string `json:"strategy,omitempty"`
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitempty"`
	Number   int    `json:"number,omitempty"`
	Plays    int    `json:"plays,omitempty"`
	Text     string `json:"text,omitempty"`

	Resource *Resource `json:"resource,omitempty"`
	Scope    *Scope    `json:"scope,omitempty"`
	Outcome  *Outcome  `json:"outcome,omitempty"`
}

// Header is the first line of a record.
type Header struct {
	Version  int       `json:"version"`
	Revision int       `json:"revision,omitempty"`
	ID       string    `json:"id"`
	Started  time.Time `json:"started"`
	// Title says what was run, for people.
	Title string `json:"title"`
	// Playbooks and Inventory hold absolute paths.
	Playbooks []string `json:"playbooks,omitempty"`
	Inventory []string `json:"inventory,omitempty"`
	Limit     string   `json:"limit,omitempty"`
	Check     bool     `json:"check,omitempty"`
	RetryOf   string   `json:"retry_of,omitempty"`
	User      string   `json:"user,omitempty"`
	Machine   string   `json:"machine,omitempty"`
}

// Debt is a handler that was notified, and the play that has it.
type Debt struct {
	Play    string `json:"play"`
	Handler string `json:"handler"`
}

// Output is what a failure said.
type Output struct {
	Message string `json:"msg,omitempty"`
	RC      *int   `json:"rc,omitempty"`
	Stdout  string `json:"stdout,omitempty"`
	Stderr  string `json:"stderr,omitempty"`
	// Details are the result's other fields that tell why, as lines of "name: value".
	Details string `json:"details,omitempty"`
}

// Scope is what a run sets out with.
type Scope struct {
	// Hosts are the inventory's, within the limit. With Open, so are the hosts that it does not list.
	Hosts []string `json:"hosts,omitempty"`
	Open  bool     `json:"open,omitempty"`
	// Left are hosts that a retry is for, but that the inventory or the limit leaves out.
	Left []string          `json:"left,omitempty"`
	Owed map[string][]Debt `json:"owed,omitempty"`
}

// Outcome sums up a run.
type Outcome struct {
	Exit int `json:"exit"`
	// These five count hosts.
	Hosts       int `json:"hosts"`
	Changed     int `json:"changed"`
	Failed      int `json:"failed"`
	Unreachable int `json:"unreachable"`
	CutOff      int `json:"cut_off,omitempty"`
	// ChangedDelegates are the machines, other than the run's hosts, that run_once tasks changed.
	ChangedDelegates []string `json:"changed_delegates,omitempty"`
	// Unfinished are the hosts of plays that did not come through. Reserve are the scope's other hosts, if a play that never began might have them.
	// A retry is for both and, with Open, for those that the inventory does not list.
	Unfinished []string          `json:"unfinished,omitempty"`
	Reserve    []string          `json:"reserve,omitempty"`
	Open       bool              `json:"open,omitempty"`
	Owed       map[string][]Debt `json:"owed,omitempty"`
}

// ForRetry lists the hosts that a retry takes, sorted.
func (o *Outcome) ForRetry() []string {
	return slices.Sorted(slices.Values(slices.Concat(o.Unfinished, o.Reserve)))
}
