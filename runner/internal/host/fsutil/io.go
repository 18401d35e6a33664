package fsutil

import (
	"errors"
	"io"
	"io/fs"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
)

// copyFile reports, also with an error, whether it came to open the target.
func copyFile(fsys host.FS, from, to string, flag int, perm fs.FileMode) (opened bool, err error) {
	source, err := fsys.Open(from)
	if err != nil {
		return false, err
	}
	defer func() { _ = source.Close() }()
	target, err := fsys.OpenFile(to, syscall.O_WRONLY|syscall.O_CREAT|flag, perm)
	if err != nil {
		return false, err
	}
	_, err = Copy(target, source)
	return true, errors.Join(err, target.Close())
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// Copy is io.Copy with a shared buffer, which matters over thousands of small files.
func Copy(to io.Writer, from io.Reader) (int64, error) {
	buffer, _ := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	// Hiding ReadFrom and WriteTo keeps os.File from making a buffer of its own.
	return io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{from}, buffer[:])
}

// TempDir returns the first folder that this user can write in, of the task's TMPDIR and the usual ones, else ".".
func TempDir(c *host.Call, usual ...string) string {
	for _, folder := range append([]string{c.Getenv("TMPDIR"), c.Getenv("TEMP"), c.Getenv("TMP")}, usual...) {
		if folder != "" && c.FS.Access(folder+"/.", unix.W_OK) == nil {
			return folder
		}
	}
	return "."
}
