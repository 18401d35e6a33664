package host

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"strconv"
	"strings"
	"syscall"
)

// CreateTemp makes a private file in folder, or in TempDir for "". A number takes the place of the pattern's last *, or follows it.
func (f FS) CreateTemp(folder, pattern string) (file File, err error) {
	err = f.underNewName("createtemp", folder, pattern, func(path string) (err error) {
		file, err = f.OpenFile(path, syscall.O_RDWR|syscall.O_CREAT|syscall.O_EXCL, 0o600)
		return err
	})
	return file, err
}

// MkdirTemp is CreateTemp for a folder.
func (f FS) MkdirTemp(folder, pattern string) (made string, err error) {
	err = f.underNewName("mkdirtemp", folder, pattern, func(path string) error {
		made = path
		return f.Mkdir(path, 0o700)
	})
	if err == nil {
		return made, nil
	}
	if _, missing := f.Stat(cmp.Or(folder, f.TempDir())); errors.Is(missing, fs.ErrNotExist) {
		return "", missing
	}
	return "", err
}

func (f FS) underNewName(operation, folder, pattern string, create func(path string) error) (err error) {
	const maxAttempts = 10000
	if strings.Contains(pattern, "/") {
		return pathError(operation, pattern, errors.New("pattern contains path separator"))
	}
	prefix, suffix := pattern, ""
	if star := strings.LastIndexByte(pattern, '*'); star >= 0 {
		prefix, suffix = pattern[:star], pattern[star+1:]
	}
	prefix = strings.TrimSuffix(cmp.Or(folder, f.TempDir()), "/") + "/" + prefix
	for range maxAttempts {
		err = create(prefix + strconv.FormatUint(uint64(rand.Uint32()), 10) + suffix)
		if !errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}
