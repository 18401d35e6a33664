package host

import (
	"context"
	"os"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/base/lock"
)

type realFlock struct{ lock.Flock }

func (f realFlock) TryShared() bool {
	return unix.Flock(int(f.File.Fd()), unix.LOCK_SH|unix.LOCK_NB) == nil
}

func (realFiles) Flock(file File) Flock {
	opened, _ := file.(*os.File) // with any other, Try fails
	return realFlock{lock.Flock{File: opened}}
}

func (realFiles) Claim(name string) (Claim, error) {
	claim, err := lock.NewClaim(name)
	if err != nil {
		return nil, err
	}
	return claim, nil
}

func (realFiles) HasRecordLock(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	probe := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_GETLK, &probe) == nil && probe.Type != unix.F_UNLCK
}

func (realFiles) LockDestination(ctx context.Context, path string) (*lock.Lock, error) {
	return lock.Destination(ctx, path, lock.Options{})
}
