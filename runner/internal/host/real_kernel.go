package host

import (
	"os"

	"golang.org/x/sys/unix"
)

type realKernel struct{}

func (realKernel) PageSize() int { return os.Getpagesize() }

func (realKernel) Uname() Uname {
	var u unix.Utsname
	_ = unix.Uname(&u) // it fails only for a bad pointer
	text := unix.ByteSliceToString
	return Uname{System: text(u.Sysname[:]), Release: text(u.Release[:]), Version: text(u.Version[:]), Machine: text(u.Machine[:]), Node: text(u.Nodename[:])}
}
