package fsutil

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"syscall"
)

// Stage writes content to a private file beside path, has dress give it its attributes, and returns its name.
// It is for files that take nothing from the ones they replace, as an archive's do. A failure leaves no file.
func Stage(path string, content io.Reader, dress func(temp string) error) (temp string, err error) {
	temp = TempName(path)
	file, err := Open(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = Copy(file, content)
		if err = cmp.Or(err, file.Close()); err == nil {
			err = dress(temp)
		}
	}
	if err != nil {
		_ = os.Remove(temp)
		return "", fmt.Errorf("cannot write %s: %w", path, Cause(err))
	}
	return temp, nil
}

// Replace is Stage, and then the rename that puts the file in place.
func Replace(path string, content io.Reader, dress func(temp string) error) error {
	temp, err := Stage(path, content, dress)
	if err != nil {
		return err
	}
	if err := syscall.Rename(temp, path); err != nil {
		_ = os.Remove(temp)
		return fmt.Errorf("cannot replace %s: %w", path, err)
	}
	return nil
}
