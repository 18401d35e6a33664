package packages

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
)

const (
	mainSourcesFile = "/etc/apt/sources.list"
	sourcesFolder   = "/etc/apt/sources.list.d"
)

// sourceFiles is where apt's configuration puts its one-line sources.
type sourceFiles struct{ main, folder string }

func askSourceFiles(h *machine.Host) (files sourceFiles, err error) {
	if !h.Has("apt-config") {
		return sourceFiles{mainSourcesFile, sourcesFolder}, nil
	}
	files.main, err = askAptPath(h, "Dir::Etc::SourceList/f")
	if err != nil {
		return files, err
	}
	files.folder, err = askAptPath(h, "Dir::Etc::SourceParts/d")
	return files, err
}

func (f sourceFiles) list(h *machine.Host) []string {
	return slices.DeleteFunc(append([]string{f.main}, h.Glob(f.folder+"/*.list")...), func(path string) bool {
		return h.FS.IsDir(path) || strings.HasPrefix(filepath.Base(path), ".")
	})
}

// isRead reports whether apt looks at a .list file. It passes over odd names in silence.
func (f sourceFiles) isRead(path string) bool {
	return path == f.main || filepath.Dir(path) == f.folder && isPlainPartName(filepath.Base(path))
}

// isPlainPartName reports whether apt accepts the characters in the name of a file in one of its .d folders.
func isPlainPartName(name string) bool {
	isOdd := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("_-:.", r) }
	return name[0] != '.' && !strings.ContainsFunc(name, isOdd)
}

// sourceEdit is a change to one file.
type sourceEdit struct {
	path, before, after string
	existed             bool
	attrs               *fsutil.Attrs
}

// apply leaves an emptied file in place, so that undo finds its owner and mode.
func (e *sourceEdit) apply(h *machine.Host, source sourceLine, present bool) error {
	return h.Edit(e.path, func(f *machine.File) error {
		e.before, e.after, e.existed = f.Text, source.edit(f.Text, present), f.Exists
		_, err := f.Ensure(e.after, e.attrs)
		return err
	})
}

func (e *sourceEdit) undo(h *machine.Host, source sourceLine, present bool) error {
	err := h.Rewrite(e.path, func(text string) (string, error) {
		if text == e.after {
			return e.before, nil
		}
		return source.edit(text, !present), nil // keeps what others have written since
	})
	if e.existed {
		return err
	}
	return errors.Join(err, e.removeIfEmpty(h))
}

func (e *sourceEdit) removeIfEmpty(h *machine.Host) error {
	return h.Edit(e.path, func(f *machine.File) error {
		if f.Text != "" {
			return nil
		}
		return f.Remove()
	})
}
