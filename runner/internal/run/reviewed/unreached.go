package reviewed

import (
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
)

// Reader keeps the source of the tasks that a preview has not come to, and that the real run may. It serves one batch.
type Reader struct {
	recorder *Recorder
	loader   *playbook.Loader
	loaded   map[inclusionKey]*playbook.Inclusion
}

type inclusionKey struct {
	include *playbook.Task
	args    string
}

// NewReader returns a Reader, which belongs to the goroutine that uses the loader.
func (r *Recorder) NewReader(loader *playbook.Loader) *Reader {
	return &Reader{recorder: r, loader: loader, loaded: map[inclusionKey]*playbook.Inclusion{}}
}

// Read keeps a task, or all that it includes by a name that is known. The request needs no Scope.
func (r *Reader) Read(request Request) { r.read(request, nil) }

// read takes the names of the files and roles that have led here, so that one which includes itself is read once.
func (r *Reader) read(request Request, within []string) {
	task := request.Task
	scope, err := request.Play.TaskScope(request.Vars.Host(request.Host), task)
	if err != nil {
		return
	}
	request.Scope, request.Module = scope, task.Module
	d := r.recorder.key.describe(request)
	if d.actingLookup || Steers(task) || !ChangesNothing(task, task.Module.Spec) {
		r.recorder.add(d.sourceItem(unreached))
	}
	if !task.Includes() {
		return
	}
	inclusion := r.load(d)
	if inclusion == nil || slices.Contains(within, inclusion.Name) {
		return
	}
	visit := func(included *playbook.Task) {
		request.Task = included
		r.read(request, append(slices.Clip(within), inclusion.Name))
	}
	inclusion.Block.Walk(visit)
	for _, handler := range slices.Concat(inclusion.Handlers...) {
		visit(handler)
	}
}

// load returns nil if it is not known what the include brings. The real run then refuses any of that which it would send.
func (r *Reader) load(d *description) *playbook.Inclusion {
	templar, doubts := d.newTemplar()
	rendered, err := templar.Resolve(d.Task.Args)
	args, isMap := rendered.(*value.Map)
	if err != nil || !isMap || doubts.Worst.AtLeast(value.Missing) {
		return nil
	}
	key := inclusionKey{d.Task, spell(args)}
	inclusion, tried := r.loaded[key]
	if !tried {
		inclusion, err = r.loader.Expand(d.Play.Play, d.Task, playbook.Target{Args: args}, d.Play.Render)
		if err != nil {
			inclusion = nil
		}
		r.loaded[key] = inclusion
	}
	return inclusion
}
