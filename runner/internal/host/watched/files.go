package watched

import (
	"context"
	"io/fs"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
)

// files embeds nothing, so that a new primitive does not compile until it has been judged here.
type files struct {
	real  host.Files
	watch *Watch
}

func (f files) change(do func() error) error {
	if err := f.watch.acts(); err != nil {
		return err
	}
	return do()
}

func (f files) Mkdir(path string, perm fs.FileMode) error {
	return f.change(func() error { return f.real.Mkdir(path, perm) })
}

func (f files) Symlink(target, path string) error {
	return f.change(func() error { return f.real.Symlink(target, path) })
}

func (f files) Link(target, path string) error {
	return f.change(func() error { return f.real.Link(target, path) })
}

func (f files) Mknod(path string, mode uint32, device uint64) error {
	return f.change(func() error { return f.real.Mknod(path, mode, device) })
}

func (f files) RenameOver(from, to string) error {
	return f.change(func() error { return f.real.RenameOver(from, to) })
}

func (f files) RenameNew(from, to string) error {
	return f.change(func() error { return f.real.RenameNew(from, to) })
}

func (f files) Remove(path string) error {
	return f.change(func() error { return f.real.Remove(path) })
}

func (f files) Rmdir(path string) error {
	return f.change(func() error { return f.real.Rmdir(path) })
}

func (f files) RemoveAll(path string) error {
	return f.change(func() error { return f.real.RemoveAll(path) })
}

func (f files) Chmod(path string, perm uint32) error {
	return f.change(func() error { return f.real.Chmod(path, perm) })
}

func (f files) Lchown(path string, uid, gid int) error {
	return f.change(func() error { return f.real.Lchown(path, uid, gid) })
}

func (f files) SetTimes(path string, times *host.Times, followLink bool) error {
	return f.change(func() error { return f.real.SetTimes(path, times, followLink) })
}

func (f files) SetXattr(path, name string, data []byte) error {
	return f.change(func() error { return f.real.SetXattr(path, name, data) })
}

func (f files) RemoveXattr(path, name string) error {
	return f.change(func() error { return f.real.RemoveXattr(path, name) })
}

func (f files) SetFlags(path string, flags uint32) error {
	return f.change(func() error { return f.real.SetFlags(path, flags) })
}

func (f files) Readlink(path string) (string, error)        { return f.real.Readlink(path) }
func (f files) Access(path string, mode uint32) error       { return f.real.Access(path, mode) }
func (f files) Statfs(path string) (host.FileSystem, error) { return f.real.Statfs(path) }
func (f files) TempDir() string                             { return f.real.TempDir() }
func (f files) XattrNames(path string) ([]string, error)    { return f.real.XattrNames(path) }
func (f files) Xattr(path, name string) ([]byte, error)     { return f.real.Xattr(path, name) }
func (f files) Flags(path string) (uint32, *uint32, error)  { return f.real.Flags(path) }
func (f files) HasRecordLock(path string) bool              { return f.real.HasRecordLock(path) }

// Claim is denied to a probe, which then reads as a task does that came just before the holder.
func (f files) Claim(name string) (host.Claim, error) {
	if f.watch.probes != nil {
		return nil, errRefused
	}
	return f.real.Claim(name)
}

func (f files) Flock(file host.File) host.Flock {
	if f.watch.needsItsTurn() != nil {
		return refusedFlock{file}
	}
	return f.real.Flock(file)
}

func (f files) LockDestination(ctx context.Context, path string) (*lock.Lock, error) {
	if err := f.watch.acts(); err != nil {
		return nil, err
	}
	return f.real.LockDestination(ctx, path)
}

type refusedFlock struct{ file host.File }

func (refusedFlock) Try() (bool, error)          { return false, errRefused }
func (refusedFlock) TryShared() bool             { return false }
func (refusedFlock) Holders() []lock.Holder      { return nil }
func (refusedFlock) Encloses([]lock.Holder) bool { return false }
func (f refusedFlock) Close()                    { _ = f.file.Close() }
