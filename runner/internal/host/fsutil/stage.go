package fsutil

import (
	"cmp"
	"fmt"
	"io"
	"syscall"

	"hoist/runner/internal/host"
)

// Stage writes content to a private file beside path, has setAttrs give it its attributes, and returns its name.
// It is for files that take nothing from the ones they replace, as an archive's do. A failure leaves no file.
func Stage(fsys host.FS, path string, content io.Reader, setAttrs func(temp string) error) (temp string, err error) {
	temp = TempName(path)
	file, err := fsys.OpenFile(temp, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o600)
	if err == nil {
		_, err = Copy(file, content)
		if err = cmp.Or(err, file.Close()); err == nil {
			err = setAttrs(temp)
		}
	}
	if err != nil {
		_ = fsys.Remove(temp)
		return "", fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return temp, nil
}

// Replace is Stage, and then the rename that puts the file in place.
func Replace(fsys host.FS, path string, content io.Reader, setAttrs func(temp string) error) error {
	temp, err := Stage(fsys, path, content, setAttrs)
	if err != nil {
		return err
	}
	if err := fsys.RenameOver(temp, path); err != nil {
		_ = fsys.Remove(temp)
		return fmt.Errorf("cannot replace %s: %w", path, err)
	}
	return nil
}
