package proctree

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// markPrefix starts the name of a mark. Each command has a name of its own, so a run within a run keeps both.
	markPrefix = "HOIST_LOOKUP_"
	// A process has this long to tidy up, and as long again to die of SIGKILL.
	grace        = time.Second
	pollInterval = 20 * time.Millisecond
)

// identity tells a process from a later one that has its pid.
type identity struct {
	pid   int
	start int64
}

// process is one that is alive.
type process struct {
	identity
	parent int
	marks  []string
	// pipes lists those that the process can write to.
	pipes func() []uint64
}

func marksIn(environment []byte) (marks []string) {
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		if strings.HasPrefix(string(entry), markPrefix) {
			marks = append(marks, string(entry))
		}
	}
	return marks
}

var listing struct {
	sync.Mutex
	began     time.Time
	processes []process
}

// currentProcesses shares one listing among the callers that waited for it: an interrupt ends many commands at once.
func currentProcesses() []process {
	asked := time.Now()
	listing.Lock()
	defer listing.Unlock()
	if !listing.began.After(asked) {
		listing.began = time.Now()
		listing.processes = listProcesses()
	}
	return listing.processes
}

// tree is the processes of one command.
type tree struct {
	root int
	mark string
	// outputPipe is the command's output, or 0, and began is its start.
	outputPipe uint64
	began      int64
	// known are the members that were seen, and which stay members when their parents have gone.
	known map[identity]bool
}

func newTree(root int, mark string) *tree {
	return &tree{root: root, mark: mark, known: map[identity]bool{}}
}

func (t *tree) members() (members []process) {
	children := map[int][]process{}
	for _, p := range currentProcesses() {
		isRoot := p.pid == t.root && p.parent == os.Getpid()
		if isRoot || t.known[p.identity] || slices.Contains(p.marks, t.mark) || t.holdsOutput(p) {
			members = append(members, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].pid]...)
	}
	return members
}

// holdsOutput spares a process that is older than the command, and so was handed the pipe, as the master of an SSH connection is.
func (t *tree) holdsOutput(p process) bool {
	return t.outputPipe != 0 && p.start >= t.began && p.pid != os.Getpid() && slices.Contains(p.pipes(), t.outputPipe)
}

// end asks each member to exit, and kills those that stay. It gives up on one that it may not signal.
func (t *tree) end() {
	asked := map[identity]bool{}
	for began := time.Now(); ; time.Sleep(pollInterval) {
		waited := time.Since(began)
		members := t.members()
		for _, p := range members {
			if waited > grace {
				_ = syscall.Kill(p.pid, syscall.SIGKILL)
			} else if !asked[p.identity] {
				_ = syscall.Kill(p.pid, syscall.SIGTERM)
			}
			t.known[p.identity], asked[p.identity] = true, true
		}
		if len(members) == 0 || waited > 2*grace {
			return
		}
	}
}

// Descendants notes what a process has started, in whatever session. end ends those, even if the process has gone by then.
func Descendants(pid int) (end func()) {
	t := newTree(0, "")
	for _, p := range currentProcesses() {
		if p.parent == pid {
			t.known[p.identity] = true
		}
	}
	for _, p := range t.members() {
		t.known[p.identity] = true
	}
	return t.end
}
