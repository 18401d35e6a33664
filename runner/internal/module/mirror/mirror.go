// Package mirror does rsync's job without rsync. It is three internal modules, which the synchronize action runs on
// whichever machines hold the source and the destination: one lists the source, one sends content, one receives.
// Three more run the real rsync, for what those cannot do.
package mirror

import (
	"errors"
	"io"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/wire"
)

// The internal modules. Each takes a Job as its payload.
const (
	// Scan writes the packed Manifest of Job.Source to the controller.
	Scan = "synchronize.scan"
	// Send writes the content of Job.Paths to the controller.
	Send = "synchronize.send"
	// Receive brings Job.Dest into line with Job.Manifest, or with Job.Source on the same machine.
	Receive = "synchronize.receive"
)

// Job is the work of one end.
type Job struct {
	Options
	Source, Dest string
	// Glob expands wildcards in Source, as the shell at rsync's far end does.
	Glob bool
	// Pushed marks transfers with '<' in place of '>', as rsync does when it is the sender.
	Pushed   bool
	Manifest *Manifest
	Paths    []string
}

// Options are rsync's, under the same names.
type Options struct {
	Recursive, Dirs, Relative, OneFileSystem, PruneEmptyDirs, Mkpath         bool
	Links, CopyLinks, CopyUnsafeLinks, CopyDirLinks, SafeLinks, KeepDirLinks bool
	Perms, Executability, Owner, Group, NumericIDs                           bool
	Times, OmitDirTimes, OmitLinkTimes, Devices, Specials, HardLinks         bool
	Checksum, SizeOnly, IgnoreTimes, Update, Existing, IgnoreExisting        bool
	Delete, DeleteAfter, DeleteExcluded, Force, IgnoreMissingArgs            bool
	DelayUpdates, Compress, Backup, DryRun                                   bool

	ModifyWindow, MinSize, BytesPerSecond int64
	MaxSize                               *int64
	// ModeChanges are the clauses of --chmod; User and UserGroup the halves of --chown.
	ModeChanges       []ModeChange
	User, UserGroup   string
	Suffix, BackupDir string
	LinkDest          []string
	// FilesFrom is nil without --files-from.
	FilesFrom *[]string
	Rules     []Rule
}

// Manifest lists a source.
type Manifest struct {
	Items []Item
	// Users and Groups name the items' owners, so that the receiver can use its own numbers.
	Users, Groups map[int]string
}

// Item is an entry with what else rsync can keep.
type Item struct {
	_     struct{} `cbor:",toarray"`
	Entry tree.Entry
	// Path is where the sender finds a file's content. The receiver is not told.
	Path string
	// Shallow marks a folder whose content is not listed, so nothing in it is deleted.
	Shallow bool
	// Top marks a source itself, whose file system --one-file-system keeps to.
	Top    bool
	Device uint64
	// Twin names an earlier file that is a hard link to this one.
	Twin string
}

// Entries returns the items' entries, and the paths of their content.
func (m *Manifest) Entries() (entries []tree.Entry, paths []string) {
	entries, paths = make([]tree.Entry, len(m.Items)), make([]string, len(m.Items))
	for i, item := range m.Items {
		entries[i], paths[i] = item.Entry, item.Path
	}
	return entries, paths
}

func init() {
	define(Scan, func(c *host.Call, job *Job) (any, error) {
		manifest, err := scan(c, job)
		if err != nil {
			return nil, err
		}
		return nil, upload(c, func(to io.Writer) error {
			packed, err := wire.Pack(manifest)
			if err == nil {
				_, err = to.Write(packed)
			}
			return err
		})
	})
	define(Send, func(c *host.Call, job *Job) (any, error) {
		return nil, upload(c, func(to io.Writer) error { return job.send(c.FS, to) })
	})
	define(Receive, receive)
}

func define(name string, run func(*host.Call, *Job) (any, error)) {
	module.DefineInternal(name, func(c *host.Call) (any, error) {
		job := &Job{}
		if err := wire.Unpack(c.Payload, job); err != nil {
			return nil, err
		}
		job.Source, job.Dest = c.ExpandPath(job.Source), c.ExpandPath(job.Dest)
		return run(c, job)
	})
}

func upload(c *host.Call, produce func(io.Writer) error) error {
	stream, err := c.Peer.Create("")
	if err != nil {
		return err
	}
	return errors.Join(produce(stream), stream.Close())
}

func (job *Job) send(fsys host.FS, to io.Writer) error {
	all := make([]int, len(job.Paths))
	for i := range all {
		all[i] = i
	}
	open := func(index int) (io.ReadCloser, error) { return fsys.Open(job.Paths[index]) }
	if !job.Compress {
		return tree.Send(to, all, open)
	}
	return compress(to, func(to io.Writer) error { return tree.Send(to, all, open) })
}

// incoming returns how the receiver gets content, and lists the source first if that is on this machine.
func (job *Job) incoming(c *host.Call) (open func(string) (io.ReadCloser, error), err error) {
	if job.Manifest == nil {
		job.Manifest, err = scan(c, job)
		if err != nil {
			return nil, err
		}
		entries, paths := job.Manifest.Entries()
		return tree.Serve(entries, func(index int) (io.ReadCloser, error) { return c.FS.Open(paths[index]) }), nil
	}
	return func(selection string) (io.ReadCloser, error) {
		stream, err := c.Peer.Open(selection)
		if err != nil {
			return nil, err
		}
		var content io.Reader = stream
		if !c.Previewing() {
			content = throttle(stream, job.BytesPerSecond)
		}
		if job.Compress {
			content = &blockReader{from: content}
		}
		return struct {
			io.Reader
			io.Closer
		}{content, stream}, nil
	}, nil
}
