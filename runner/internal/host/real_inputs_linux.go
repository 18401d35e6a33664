package host

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// fileInMemory returns a file that no folder has.
func fileInMemory(content io.Reader) (*os.File, error) {
	descriptor, err := unix.MemfdCreate("hoist", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(descriptor), "memory")
	_, err = io.Copy(file, content)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}
