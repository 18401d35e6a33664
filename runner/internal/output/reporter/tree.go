package reporter

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/config"
)

// tree keeps each host's last result in a file named after the host. Programs read it as data, so it is not masked.
type tree struct {
	*Printer
	dir *os.Root
	err error
}

func newTree(p *Printer) (event.Sink, error) {
	path := config.ExpandPath(cmp.Or(p.TreeDir, p.cfg.TreeDir), "")
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the folder for --tree: %w", err)
	}
	// A root keeps a host that is named like a path inside the folder.
	dir, err := os.OpenRoot(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the folder for --tree: %w", err)
	}
	return &tree{Printer: p, dir: dir}, nil
}

func (t *tree) Emit(e event.Event) {
	if r, ok := finalResult(e); ok && r.Status != event.Skipped {
		text := format{indent: 4}.dump(t.abridged(r.Data), showsData(r) || t.Verbosity > 2)
		if err := t.write(r.Host, text); err != nil && t.err == nil {
			t.err = fmt.Errorf("cannot write the result of %s in %s: %w", r.Host, t.dir.Name(), err)
		}
	}
}

// write makes a new private file, since one that is there may be open to others.
func (t *tree) write(name, text string) error {
	if err := t.dir.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := t.dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func (t *tree) Close() error { return cmp.Or(t.err, t.dir.Close()) }
