//go:build !linux

package host

import (
	"errors"

	"golang.org/x/sys/unix"
)

var errNoFlags = errors.New("file flags are supported on Linux only")

func (realFiles) RenameNew(from, to string) error       { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
func (realFiles) FileSystemType(string) uint32          { return 0 }
func (realFiles) Flags(string) (uint32, *uint32, error) { return 0, nil, errNoFlags }
func (realFiles) SetFlags(string, uint32) error         { return errNoFlags }
