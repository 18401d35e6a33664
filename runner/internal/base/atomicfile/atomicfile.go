// Package atomicfile writes the controller's own files so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Write replaces the file at path, or makes it, with the given mode. A file that existed keeps its owner where that is allowed.
func Write(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, (*os.File).Sync)
}

// WriteUnsynced is Write for a cache. It does not wait for the disk, so a loss of power may leave the file damaged.
func WriteUnsynced(path string, data []byte, mode fs.FileMode) error {
	return write(path, data, mode, func(*os.File) error { return nil })
}

func write(path string, data []byte, mode fs.FileMode, settle func(*os.File) error) error {
	temporary, err := createBeside(path)
	if err != nil {
		return err
	}
	if old, err := os.Stat(path); err == nil {
		if owner, ok := old.Sys().(*syscall.Stat_t); ok {
			_ = temporary.Chown(int(owner.Uid), int(owner.Gid))
		}
	}
	_, err = temporary.Write(data)
	if err = errors.Join(err, temporary.Chmod(mode), settle(temporary), temporary.Close()); err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temporary.Name())
	}
	return err
}

// Try returns the error that keeps Write from making a file beside path, or nil. It leaves nothing behind.
func Try(path string) error {
	trial, err := createBeside(path)
	if err != nil {
		return err
	}
	return errors.Join(trial.Close(), os.Remove(trial.Name()))
}

func createBeside(path string) (*os.File, error) {
	return os.CreateTemp(filepath.Dir(path), ".hoist-*")
}
