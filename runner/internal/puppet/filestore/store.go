// Package filestore lets snapshots share the files that are the same, as hard links.
//
// A file is kept under git's name for its content. Where a link cannot be made, the snapshot keeps its own copy.
package filestore

import (
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// The modes of all that a snapshot holds, whatever the umask.
const (
	Plain      fs.FileMode = 0o644
	Executable fs.FileMode = 0o755
)

// ModeOf keeps of a mode what git keeps.
func ModeOf(mode fs.FileMode) fs.FileMode {
	if mode&0o100 != 0 {
		return Executable
	}
	return Plain
}

// Store is a folder of shared files. Goroutines may use it at once, except to prune.
type Store struct{ Dir string }

func (s Store) path(id string, mode fs.FileMode) string {
	return filepath.Join(s.Dir, fmt.Sprintf("%s.%o", id, mode))
}

// Link makes path from the store, and reports whether it could. It reads the file first, since an edit to any snapshot reaches it.
func (s Store) Link(id string, mode fs.FileMode, path string) bool {
	return s.holds(id, mode) && os.Link(s.path(id, mode), path) == nil
}

func (s Store) holds(id string, mode fs.FileMode) bool {
	found, foundMode, err := identify(s.path(id, mode))
	return err == nil && found == id && foundMode == mode
}

// Write makes a new file of size bytes, shares it, and returns the id of its content.
func (s Store) Write(path string, mode fs.FileMode, size int64, content io.Reader) (string, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", err
	}
	digest := newDigest(size)
	err = copyAll(io.MultiWriter(file, digest), content)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err != nil {
		return "", err
	}
	id := hex.EncodeToString(digest.Sum(nil))
	return id, s.share(id, mode, path)
}

// share puts a file in the store, or replaces it with the same one from there.
func (s Store) share(id string, mode fs.FileMode, path string) error {
	stored := s.path(id, mode)
	if !errors.Is(os.Link(path, stored), fs.ErrExist) {
		return nil
	}
	spare := filepath.Join(filepath.Dir(path), ".shared-"+id)
	if s.Link(id, mode, spare) {
		return os.Rename(spare, path)
	}
	// The stored file is damaged, or has all the links that it can have.
	_ = os.Remove(stored)
	_ = os.Link(path, stored)
	return nil
}

// Adopt shares the files that another program wrote under dir, and gives them the usual modes.
func (s Store) Adopt(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Chmod(path, Executable)
		case !entry.Type().IsRegular():
			return nil
		}
		id, mode, err := identify(path)
		if err != nil {
			return err
		}
		if err := os.Chmod(path, ModeOf(mode)); err != nil {
			return err
		}
		return s.share(id, ModeOf(mode), path)
	})
}

// Prune removes the files that no snapshot links to.
func (s Store) Prune() error {
	entries, err := os.ReadDir(s.Dir)
	for _, entry := range entries {
		info, statErr := entry.Info()
		if statErr == nil && info.Sys().(*syscall.Stat_t).Nlink == 1 {
			err = errors.Join(err, os.Remove(filepath.Join(s.Dir, entry.Name())))
		}
	}
	return err
}

func identify(path string) (string, fs.FileMode, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	digest := newDigest(info.Size())
	err = copyAll(digest, file)
	return hex.EncodeToString(digest.Sum(nil)), info.Mode(), err
}

func newDigest(size int64) hash.Hash {
	digest := sha1.New()
	fmt.Fprintf(digest, "blob %d\x00", size)
	return digest
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// copyAll is io.Copy without a new buffer for each of thousands of small files.
func copyAll(to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, buffer[:])
	return err
}
