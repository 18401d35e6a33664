package files

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// transfer is one run of synchronize. The near end is where Ansible would start rsync, and the far end is the host.
type transfer struct {
	context   *action.Context
	params    *syncParams
	near, far end
	// host is the session of the task's host, with the task's own become.
	host conn.Session
	pull bool
	// within says that both ends are one machine, so nothing passes through the controller.
	within bool
	// flags are rsync's options.
	flags []string
	// beyondNative names the first thing that only rsync can do. With rsyncIsCloser, the native code can stand in where there is none.
	beyondNative  error
	rsyncIsCloser bool
	// unfitForRsync is a reason not to run rsync, even where there is one.
	unfitForRsync error
	// ownConnection says that rsync is to make a connection itself.
	ownConnection bool
	// nearProgram and farProgram are rsync in each end's session. Without farProgram, the host's login runs loginLine.
	nearProgram, farProgram, loginLine string
	// prelude is the command that rsync_path puts before rsync.
	prelude  string
	job      mirror.Job
	warnings []any
}

func (t *transfer) farPath() string {
	if t.pull {
		return t.job.Source
	}
	return t.job.Dest
}

func (t *transfer) needRsync(reason error) { t.beyondNative = cmp.Or(t.beyondNative, reason) }

// readFlags gives the native code its options, or notes that it lacks one.
func (t *transfer) readFlags() {
	parser := &rsyncParser{readFile: t.near.readFile}
	t.needRsync(parser.parse(t.flags))
	if parser.markedFile != "" {
		t.unfitForRsync = fmt.Errorf("rsync would take the byte order mark in %s for a part of the first line", parser.markedFile)
	}
	t.job.Options = parser.Options
	t.job.HardLinks = t.job.HardLinks || len(t.params.LinkDest) > 0
	t.rsyncIsCloser = t.rsyncIsCloser || parser.inexact
	// Ansible expands variables where it starts rsync, even in the host's path.
	hasVariable := strings.Contains(strings.Join(t.params.Options, "")+t.farPath(), "$")
	// Even with -x, rsync empties a mount point that is in a file's way.
	guardsMounts := parser.OneFileSystem && (parser.Delete || parser.Force)
	t.rsyncIsCloser = hasVariable || t.rsyncIsCloser && !guardsMounts
}

func (t *transfer) runNative() (report, error) {
	reply, err := t.exchange()
	output, _ := reply.Data.At("output").(string)
	done := report{changed: reply.Changed, output: output}
	if err != nil {
		done.rc = rcPartial
	}
	if value.Truthy(reply.Data.At("refused")) {
		err = refusal{err}
	}
	return done, err
}

func (t *transfer) exchange() (wire.Reply, error) {
	from, to := t.near, t.far
	if t.pull {
		from, to = to, from
	}
	if t.within {
		return t.ask(t.far, mirror.Receive, t.job, wire.Peer{})
	}
	manifest, err := t.scan(from)
	if err != nil {
		return wire.Reply{}, err
	}
	entries, paths := manifest.Entries()
	for i := range manifest.Items {
		manifest.Items[i].Path = ""
	}
	job := t.job
	job.Manifest = manifest
	var lost struct {
		sync.Mutex
		err error
	}
	reply, err := t.ask(to, mirror.Receive, job, wire.Peer{Open: func(selection string) (io.ReadCloser, error) {
		indexes, err := tree.ParseSelection(selection, entries)
		if err != nil {
			return nil, err
		}
		wanted := mirror.Job{Options: mirror.Options{Compress: job.Compress}}
		for _, index := range indexes {
			wanted.Paths = append(wanted.Paths, paths[index])
		}
		return tree.Pipe(func(out io.Writer) error {
			_, err := from.ask(mirror.Send, wanted, wire.Peer{Create: into(out)})
			lost.Lock()
			defer lost.Unlock()
			lost.err = err
			return err
		}), nil
	}})
	lost.Lock()
	defer lost.Unlock()
	if err != nil && action.IsUnreachable(lost.err) {
		err = lost.err
	}
	return reply, err
}

// ask is end.ask, and keeps the reply's warnings.
func (t *transfer) ask(at end, module string, job mirror.Job, peer wire.Peer) (wire.Reply, error) {
	reply, err := at.ask(module, job, peer)
	t.warnings = append(t.warnings, value.Listify(reply.Data.At("warnings"))...)
	return reply, err
}

func (t *transfer) scan(from end) (*mirror.Manifest, error) {
	packed, manifest := &boundedBuffer{}, &mirror.Manifest{}
	if _, err := t.ask(from, mirror.Scan, t.job, wire.Peer{Create: into(packed)}); err != nil {
		return nil, err
	}
	if err := wire.Unpack(packed.data.Bytes(), manifest); err != nil {
		return nil, fmt.Errorf("the list of the source's files is damaged: %w", err)
	}
	if from.session == nil {
		return manifest, nil
	}
	return manifest, t.checkAsked(manifest)
}

// checkAsked refuses a host's list if it has names beside the one that the task asked for.
func (t *transfer) checkAsked(manifest *mirror.Manifest) error {
	_, asked := mirror.SourceName(t.job.Source, t.job.Relative)
	asked, _, _ = strings.Cut(asked, "/")
	if asked == "." || t.job.FilesFrom != nil || strings.HasPrefix(asked, "~") || strings.Contains(asked, "$") {
		return nil // only the host knows which names those stand for
	}
	for _, item := range manifest.Items {
		if name := item.Entry.Name; path.Dir(name) == "." && name != asked && (!t.job.Glob || name == "." || !pyre.Fnmatch(asked, name)) {
			return refusal{fmt.Errorf("the source offers %q, which the task did not ask for", name)}
		}
	}
	return nil
}

// refusal is a failure after which the real rsync is not to try.
type refusal struct{ error }

// into returns a wire.Peer's Create that hands one stream to out.
func into(out io.Writer) func(string) (io.WriteCloser, error) {
	var first sync.Once
	return func(string) (stream io.WriteCloser, err error) {
		err = errors.New("the task takes one stream only")
		first.Do(func() { stream, err = unclosed{out}, nil })
		return stream, err
	}
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// boundedBuffer holds no more than a reply may.
type boundedBuffer struct{ data bytes.Buffer }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.data.Len()+len(p) > wire.MaxMessage {
		return 0, fmt.Errorf("the list of the source's files is larger than %d MB", wire.MaxMessage>>20)
	}
	return b.data.Write(p)
}
