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

// ReadExactly is io.LimitReader for content that must all be there. short gives the error for an end after got bytes.
func ReadExactly(in io.Reader, size int64, short func(got int64) error) io.Reader {
	return &exactReader{rest: io.LimitedReader{R: in, N: size}, size: size, short: short}
}

type exactReader struct {
	rest  io.LimitedReader
	size  int64
	short func(got int64) error
}

func (r *exactReader) Read(buffer []byte) (int, error) {
	n, err := r.rest.Read(buffer)
	if errors.Is(err, io.EOF) && r.rest.N > 0 {
		err = r.short(r.size - r.rest.N)
	}
	return n, err
}
