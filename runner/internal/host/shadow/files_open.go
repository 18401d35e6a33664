package shadow

import (
	"errors"
	"io/fs"
	"slices"
	"syscall"

	"hoist/runner/internal/host"
)

var (
	// harmlessDevices give and take nothing.
	harmlessDevices = []string{"/dev/null", "/dev/zero"}
	// drainedFiles look regular, but lose what is read from them.
	drainedFiles = []string{"/proc/kmsg", "/sys/kernel/tracing/trace_pipe", "/sys/kernel/debug/tracing/trace_pipe"}
)

func (f *files) OpenFile(path string, flag int, perm fs.FileMode) (host.File, error) {
	defer f.lock()()
	file, err := f.open(path, flag, uint32(perm.Perm()))
	if err != nil {
		return nil, pathError("open", path, err)
	}
	return file, nil
}

func (f *files) open(path string, flag int, perm uint32) (*openFile, error) {
	creates := flag&syscall.O_CREAT != 0
	exclusive := creates && flag&syscall.O_EXCL != 0
	last := followLink
	switch noFollow := flag&syscall.O_NOFOLLOW != 0; {
	case exclusive || creates && noFollow:
		last = keepName
	case creates:
		last = followToCreate
	case noFollow:
		last = keepLink
	}
	at, err := f.walk(path, last)
	if err != nil {
		return nil, err
	}
	access := flag & syscall.O_ACCMODE
	file := &openFile{
		files: f, at: at.place, name: path, reads: access != syscall.O_WRONLY, writes: access != syscall.O_RDONLY, appends: flag&syscall.O_APPEND != 0,
	}
	switch {
	case creates && at.slash && at.named():
		return nil, syscall.EISDIR
	case creates && !at.exists():
		return file, f.create(file, perm)
	case !at.exists():
		return nil, syscall.ENOENT
	case exclusive:
		return nil, syscall.EEXIST
	case (at.slash || flag&syscall.O_DIRECTORY != 0) && !at.isDir():
		return nil, syscall.ENOTDIR
	case at.isDir() && (creates || file.writes || flag&syscall.O_TRUNC != 0):
		return nil, syscall.EISDIR
	case creates && at.isFile() && f.isProtected(at.place, "regular"):
		return nil, syscall.EACCES
	case at.isLink():
		return nil, syscall.ELOOP
	}
	return file, f.openExisting(file, flag&syscall.O_TRUNC != 0)
}

func (f *files) create(file *openFile, perm uint32) error {
	at := file.at
	if err := f.mayChange(at); err != nil {
		return err
	}
	if err := f.may(at.parent, mayWrite|maySearch); err != nil {
		return err
	}
	n := f.newNode(at, syscall.S_IFREG, perm)
	if err := f.add(at, n); err != nil {
		return err
	}
	file.content = &content{version: n.Version}
	f.tree.setContent(n.id(), file.content)
	return nil
}

func (f *files) openExisting(file *openFile, truncates bool) error {
	at := file.at
	changes := file.writes || truncates
	toKernel := changes && f.mountOf(at.path).isKernel()
	if changes && at.isFile() && f.mountOf(at.path).readOnly {
		return syscall.EROFS
	}
	var rights uint32
	if file.reads {
		rights |= mayRead
	}
	if changes {
		rights |= mayWrite
	}
	if err := f.may(at, rights); err != nil {
		return err
	}
	switch {
	case at.isDir():
		return nil
	case at.kind() == syscall.S_IFSOCK:
		return syscall.ENXIO
	case !at.isFile() && !slices.Contains(harmlessDevices, at.real), slices.Contains(drainedFiles, at.real):
		return f.giveUp("opens " + at.path + ", which is a device or a pipe")
	case !at.isFile() || toKernel:
		file.discards = true
	case changes:
		if err := f.prepareWriting(file, truncates); err != nil {
			return err
		}
	}
	file.content = f.tree.contents[at.id()]
	if !file.reads || at.written() {
		return nil
	}
	real, err := f.openOnDisk(at, 0)
	file.real = real
	return f.diskError(at, err)
}

func (f *files) prepareWriting(file *openFile, truncates bool) error {
	at := file.at
	if err := f.mayChange(at); err != nil {
		return err
	}
	if f.lockingFlags(at)&flagAppend != 0 && (!file.appends || truncates) {
		return syscall.EPERM
	}
	if !at.isMade() && at.perm()&0o111 != 0 {
		f.assume("writes " + at.path + " in place, which fails while that program runs")
	}
	if truncates {
		return file.resize(0)
	}
	return nil
}

// openOnDisk opens a place's real file for reading, and leaves its time of access alone if this user may.
func (f *files) openOnDisk(at *place, flag int) (host.File, error) {
	flag |= syscall.O_RDONLY | syscall.O_NONBLOCK
	if f.who.uid == 0 || f.who.uid == at.Stat.Uid || f.foreign {
		file, err := f.disk.OpenFile(at.real, flag|keepAccessTime, 0)
		if !errors.Is(err, syscall.EPERM) {
			return file, err
		}
	}
	return f.disk.OpenFile(at.real, flag, 0)
}
