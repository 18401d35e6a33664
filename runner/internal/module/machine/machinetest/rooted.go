package machinetest

import (
	"context"
	"io/fs"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/host"
)

// rooted is the files and programs of a host whose root is a folder. It embeds no interface, so that a new primitive
// cannot reach the machine that runs the tests by default.
type rooted struct {
	root     string
	files    host.Files
	programs host.Programs
}

func rootedAt(root string) host.Host {
	machine := host.Real()
	r := rooted{root: root, files: machine.FS.Files, programs: machine.Programs}
	return host.Host{
		FS:       host.FS{Files: r},
		Programs: r,
		Process:  binOnly{machine.Process},
		Network:  machine.Network,
		Kernel:   machine.Kernel,
		Packages: machine.Packages,
		Accounts: machine.Accounts,
		Units:    machine.Units,
	}
}

// binOnly has modules look for programs in /bin. The scripts there keep the real PATH.
type binOnly struct{ host.Process }

func (p binOnly) LookupEnv(name string) (string, bool) {
	if name == "PATH" {
		return "/bin", true
	}
	return p.Process.LookupEnv(name)
}

// TempDir holds the test's temporary folders, the root among them. Modules and scripts know what is there by one name.
func (r rooted) TempDir() string { return filepath.Dir(r.root) }

func (r rooted) locate(path string) string {
	if strings.HasPrefix(path+"/", r.TempDir()+"/") {
		return path
	}
	return r.root + "/" + strings.TrimPrefix(path, "/")
}

func (r rooted) Exec(ctx context.Context, program host.Program) (host.Output, error) {
	program.Path = r.locate(program.Path)
	return r.programs.Exec(ctx, program)
}

func (r rooted) StartOnTerminal(program host.Program, echo bool) (host.Terminal, error) {
	program.Path = r.locate(program.Path)
	return r.programs.StartOnTerminal(program, echo)
}

func (r rooted) ExecWarm(context.Context, host.PythonTask) (host.Output, error) {
	return host.Output{}, host.ErrNotWarm
}

func (r rooted) Flock(file host.File) host.Flock { return r.files.Flock(file) }

func (r rooted) Claim(name string) (host.Claim, error) { return r.files.Claim(name + r.root) }

func (r rooted) LockDestination(ctx context.Context, path string) (*lock.Lock, error) {
	return r.files.LockDestination(ctx, r.locate(path))
}

func (r rooted) Stat(path string) (fs.FileInfo, error) { return r.files.Stat(r.locate(path)) }

func (r rooted) Lstat(path string) (fs.FileInfo, error) { return r.files.Lstat(r.locate(path)) }

func (r rooted) ReadDir(path string) ([]fs.DirEntry, error) { return r.files.ReadDir(r.locate(path)) }

func (r rooted) Readlink(path string) (string, error) { return r.files.Readlink(r.locate(path)) }

func (r rooted) Access(path string, mode uint32) error { return r.files.Access(r.locate(path), mode) }

func (r rooted) Statfs(path string) (host.FileSystem, error) { return r.files.Statfs(r.locate(path)) }

func (r rooted) OpenFile(path string, flag int, perm fs.FileMode) (host.File, error) {
	return r.files.OpenFile(r.locate(path), flag, perm)
}

func (r rooted) Mkdir(path string, perm fs.FileMode) error {
	return r.files.Mkdir(r.locate(path), perm)
}

func (r rooted) Symlink(target, path string) error { return r.files.Symlink(target, r.locate(path)) }

func (r rooted) Link(from, to string) error { return r.files.Link(r.locate(from), r.locate(to)) }

func (r rooted) Mknod(path string, mode uint32, device uint64) error {
	return r.files.Mknod(r.locate(path), mode, device)
}

func (r rooted) RenameOver(from, to string) error {
	return r.files.RenameOver(r.locate(from), r.locate(to))
}

func (r rooted) RenameNew(from, to string) error {
	return r.files.RenameNew(r.locate(from), r.locate(to))
}

func (r rooted) Remove(path string) error { return r.files.Remove(r.locate(path)) }

func (r rooted) Rmdir(path string) error { return r.files.Rmdir(r.locate(path)) }

func (r rooted) RemoveAll(path string) error { return r.files.RemoveAll(r.locate(path)) }

func (r rooted) Chmod(path string, perm uint32) error { return r.files.Chmod(r.locate(path), perm) }

func (r rooted) Lchown(path string, uid, gid int) error {
	return r.files.Lchown(r.locate(path), uid, gid)
}

func (r rooted) SetTimes(path string, times *host.Times, followLink bool) error {
	return r.files.SetTimes(r.locate(path), times, followLink)
}

func (r rooted) XattrNames(path string) ([]string, error) { return r.files.XattrNames(r.locate(path)) }

func (r rooted) Xattr(path, name string) ([]byte, error) { return r.files.Xattr(r.locate(path), name) }

func (r rooted) SetXattr(path, name string, data []byte) error {
	return r.files.SetXattr(r.locate(path), name, data)
}

func (r rooted) RemoveXattr(path, name string) error {
	return r.files.RemoveXattr(r.locate(path), name)
}

func (r rooted) Flags(path string) (uint32, *uint32, error) { return r.files.Flags(r.locate(path)) }

func (r rooted) SetFlags(path string, flags uint32) error {
	return r.files.SetFlags(r.locate(path), flags)
}

func (r rooted) HasRecordLock(path string) bool { return r.files.HasRecordLock(r.locate(path)) }
