package machine

import (
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/host/fsutil"
)

// File is a file of the system, within an edit.
type File struct {
	*fsutil.File
	host *Host
}

// Edit is fsutil.Edit: change is called again if the file changes before it is written.
func (h *Host) Edit(path string, change func(*File) error) error {
	return fsutil.Edit(h.Call, path, func(f *fsutil.File) error { return change(&File{f, h}) })
}

// Rewrite gives a file the text that change makes of its own, unless that is the same.
func (h *Host) Rewrite(path string, change func(text string) (string, error)) error {
	return h.Edit(path, func(f *File) error {
		text, err := change(f.Text)
		if err != nil || text == f.Text {
			return err
		}
		return f.Save(text)
	})
}

// Save replaces the file, and makes its folder, unless in check mode. A new file has mode 644.
func (f *File) Save(text string) error {
	_, err := f.SaveWithBackup(text, false)
	return err
}

// SaveWithBackup is Save, which keeps a dated copy if it is asked to, and returns its name.
func (f *File) SaveWithBackup(text string, backup bool) (string, error) {
	if f.host.Check {
		return "", nil
	}
	if err := f.host.FS.MkdirAll(pypath.Dir(f.Real), 0o755); err != nil {
		return "", err
	}
	return f.Write(text, fsutil.WriteOptions{NewMode: 0o644, Backup: backup, InPlaceIfMounted: true})
}

// Ensure is Host.Update within an edit.
func (f *File) Ensure(text string, attrs *fsutil.Attrs) (fsutil.Updated, error) {
	if _, err := fsutil.MakeDirs(f.host.Call, pypath.Dir(f.Real), nil); err != nil {
		return fsutil.Updated{}, err
	}
	return f.Update(text, fsutil.WriteOptions{Attrs: attrs, NewMode: 0o644})
}

// InTurn makes the tasks of a module take turns at a subject that it first looks at and then has a program change.
func InTurn[P, R any](subject string, run func(*Host, *P) (R, error)) func(*Host, *P) (R, error) {
	return func(h *Host, p *P) (none R, err error) {
		release, err := fsutil.TakeTurnAt(h.Call, subject)
		if err != nil {
			return none, err
		}
		defer release()
		return run(h, p)
	}
}
