package mirror

import (
	"cmp"
	"fmt"
	"io"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
)

// stagedFile is complete, under a temporary name beside its own.
type stagedFile struct{ temp, name string }

// transfer writes the wanted files. Each replaces its old version by a rename; with --delay-updates, none does
// until all have arrived.
func (r *receiver) transfer(open func(string) (io.ReadCloser, error)) error {
	defer func() {
		for _, file := range r.staged {
			_ = r.call.FS.Remove(file.temp)
		}
	}()
	err := tree.Receive(open, r.wanted, func(index int, content io.Reader) error {
		item := &r.Manifest.Items[index]
		if err := r.stage(item, content); err != nil || r.DelayUpdates {
			return err
		}
		return r.commit()
	})
	if err == nil {
		err = r.commit()
	}
	for i := 0; err == nil && i < len(r.twins); i++ {
		name := r.twins[i].Entry.Name
		r.touch(name)
		if err = r.vacate(name); err == nil {
			err = fsutil.HardLink(r.call.FS, r.pathOf(r.twins[i].Twin), r.pathOf(name))
		}
	}
	return err
}

func (r *receiver) stage(item *Item, content io.Reader) error {
	temp, err := fsutil.Stage(r.call.FS, r.pathOf(item.Entry.Name), content, func(temp string) error { return r.setAttrs(item, temp) })
	if err == nil {
		r.staged = append(r.staged, stagedFile{temp, item.Entry.Name})
	}
	return cmp.Or(err, r.call.Ctx.Err())
}

func (r *receiver) commit() error {
	for ; len(r.staged) > 0; r.staged = r.staged[1:] {
		file := r.staged[0]
		if err := r.vacate(file.name); err != nil {
			return err
		}
		if err := r.call.FS.RenameOver(file.temp, r.pathOf(file.name)); err != nil {
			return fmt.Errorf("cannot replace %s: %w", r.pathOf(file.name), err)
		}
	}
	return nil
}
