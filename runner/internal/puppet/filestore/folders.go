package filestore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Mkdir makes a folder of a snapshot. It must not exist.
func Mkdir(dir string) error {
	if err := os.Mkdir(dir, Executable); err != nil {
		return err
	}
	return os.Chmod(dir, Executable)
}

// MkdirAll makes the folders of a clean path below root. It goes through no link, so what is written there stays below root.
func MkdirAll(root, name string) error {
	reached := ""
	for part := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, part)
		info, err := os.Lstat(filepath.Join(root, reached))
		switch {
		case errors.Is(err, fs.ErrNotExist):
			err = Mkdir(filepath.Join(root, reached))
		case err == nil && info.Mode()&fs.ModeSymlink != 0:
			err = fmt.Errorf("%s is a link, so the files could land outside their folder", reached)
		case err == nil && !info.IsDir():
			err = fmt.Errorf("%s is a file, and not a folder", reached)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
