package shadow

import (
	"context"
	"io/fs"
	"os"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// files is the file system as one request sees it: the tree over the real one, which it only reads.
// Its exported methods take the shadow's lock, and the others need it.
type files struct {
	view *view
	tree *tree
	disk host.Files
	who  identity
	// foreign says that who is not the real process.
	foreign bool

	journal journal
	// quiet counts the calls of Quietly that are under way.
	quiet int
	// past has every look see the tree as it was before the request.
	past bool
	// readVarying says that the request has read content which will differ in the real run. So may its result, and what it writes.
	readVarying bool

	// What the request has learnt of the real machine.
	folders map[string]*node
	mounts  []mount
	labels  map[string]bool
}

func newFiles(v *view) *files {
	return &files{
		view: v, tree: v.tree, disk: v.real.FS.Files, who: identityOf(v.real.Process),
		journal: newJournal(), folders: map[string]*node{}, labels: map[string]bool{},
	}
}

// actAs has permissions checked for the ids of a process from here on.
func (f *files) actAs(process host.Process) {
	who := identityOf(process)
	f.foreign = !who.equal(f.who)
	f.who = who
}

func (f *files) lock() (unlock func()) {
	f.view.mu.Lock()
	return f.view.mu.Unlock
}

func (f *files) assume(reason string) { f.view.doubt(event.Assumed, 0, reason) }

func (f *files) giveUp(reason string) error { return f.blame(f.view.preview.Step, reason) }

// blame makes the result unknown because of what a step does.
func (f *files) blame(step int, reason string) error {
	f.view.doubt(event.Unknown, f.earlier(step), reason)
	return &host.UnforeseenError{Reason: reason}
}

// earlier is a step as wire.Verdict.Blamed has it.
func (f *files) earlier(step int) int {
	if step == f.view.preview.Step {
		return 0
	}
	return step
}

// Quietly does work whose changes to files are not listed, because the caller lists what they stand for.
func (f *files) Quietly(work func() error) error {
	f.addQuiet(1)
	defer f.addQuiet(-1)
	return work()
}

func (f *files) addQuiet(count int) {
	defer f.lock()()
	f.quiet += count
}

// finish lists what the request has changed. It needs the shadow's lock.
func (f *files) finish() (changes []wire.Change) {
	if len(f.journal.nodes) > 0 {
		f.settle()
		changes = f.changes()
		f.checkSpace()
		f.publish()
	}
	if f.readVarying {
		f.view.verdict.Varying = []string{""}
	}
	if full := f.tree.full; full != nil {
		// This reason comes before any other, since it is the one that the user can do something about.
		f.view.verdict.Certainty = event.Certain
		_ = f.blame(full.Step, full.reason())
	}
	return changes
}

func (f *files) TempDir() string {
	if folder, _ := f.view.process.LookupEnv("TMPDIR"); folder != "" {
		return folder
	}
	return f.disk.TempDir()
}

// freeLock is every lock of a preview, which changes nothing that others must be kept from.
type freeLock struct{ file host.File }

func (freeLock) Try() (bool, error)          { return true, nil }
func (freeLock) TryShared() bool             { return true }
func (freeLock) Holders() []lock.Holder      { return nil }
func (freeLock) Encloses([]lock.Holder) bool { return false }
func (freeLock) Wanted() bool                { return false }

func (l freeLock) Close() {
	if l.file != nil {
		_ = l.file.Close()
	}
}

func (*files) Flock(file host.File) host.Flock  { return freeLock{file} }
func (*files) Claim(string) (host.Claim, error) { return freeLock{}, nil }
func (*files) HasRecordLock(string) bool        { return false }

func (*files) LockDestination(context.Context, string) (*lock.Lock, error) { return nil, nil }

// pathError is nil if err is.
func pathError(operation, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: operation, Path: path, Err: err}
}

func linkError(operation, target, path string, err error) error {
	if err == nil {
		return nil
	}
	return &os.LinkError{Op: operation, Old: target, New: path, Err: err}
}

// bare strips the operation and the path from an error of the real file system.
func bare(err error) error {
	if failure, ok := err.(*fs.PathError); ok { //nolint:errorlint // the primitives wrap once
		return failure.Err
	}
	return err
}

func joinPath(folder, name string) string {
	if folder == "/" {
		return "/" + name
	}
	return folder + "/" + name
}

// atOrBelow reports whether a path is top, or in it.
func atOrBelow(path, top string) bool {
	rest, found := strings.CutPrefix(path, top)
	return found && (rest == "" || rest[0] == '/' || top == "/")
}
