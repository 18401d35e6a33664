package shadow

import (
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// files is the file system as one request sees it.
type files struct {
	host.Files
	view *view
}

func newFiles(v *view) *files { return &files{view: v} }

// ChangedUnder returns a path that the shadow has changed or obscured at, below or on the way to any of the paths, or "".
func (f *files) ChangedUnder(...string) string { return "" }

// Obscure is host.Call.Obscure.
func (f *files) Obscure(string) {}

// Quietly does work whose changes to files are not listed, because the caller lists what they stand for.
func (f *files) Quietly(work func() error) error { return work() }

// finish lists what the request has changed. It needs the shadow's lock.
func (f *files) finish() []wire.Change { return nil }
