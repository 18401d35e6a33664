package shadow

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
)

func isMissing(err error) bool { return errors.Is(err, syscall.ENOENT) }

func (f *files) Stat(path string) (fs.FileInfo, error)  { return f.stat("stat", path, followLink) }
func (f *files) Lstat(path string) (fs.FileInfo, error) { return f.stat("lstat", path, keepLink) }

func (f *files) stat(operation, path string, last lastLink) (fs.FileInfo, error) {
	defer f.lock()()
	at, err := f.find(path, last)
	if err != nil {
		return nil, pathError(operation, path, err)
	}
	return f.infoOf(at, path), nil
}

func (f *files) infoOf(at *place, path string) fs.FileInfo {
	info := at.info(filepath.Base(path))
	if c := f.tree.contents[at.id()]; c != nil && c.missing != "" {
		info.varying |= host.VariesContent
	}
	if at.incidental() {
		info.varying |= host.VariesName
	}
	// An overlay keeps a changed file on another file system than the one that the shadow can ask.
	if (at.isMade() || at.ChangedBy != 0) && f.mountOf(at.path).kind == "overlay" {
		info.varying |= host.VariesFlags
	}
	info.varying |= liveVariance(at)
	return info
}

func (f *files) Readlink(path string) (string, error) {
	defer f.lock()()
	at, err := f.find(path, keepLink)
	if err != nil {
		return "", pathError("readlink", path, err)
	}
	if !at.isLink() {
		return "", pathError("readlink", path, syscall.EINVAL)
	}
	target, err := f.target(at)
	return target, pathError("readlink", path, err)
}

func (f *files) Access(path string, mode uint32) error {
	defer f.lock()()
	at, err := f.find(path, followLink)
	switch {
	case err != nil || mode == 0:
		return err
	case !f.foreign && !at.isMade() && !at.Altered && !at.shadowed:
		return f.disk.Access(at.real, mode)
	case mode&maySearch != 0 && at.isFile() && f.mountOf(at.path).noExec:
		return syscall.EACCES
	case mode&mayWrite != 0 && (at.isFile() || at.isDir()) && f.mountOf(at.path).readOnly:
		return syscall.EROFS
	}
	return f.may(at, mode)
}

func (f *files) Statfs(path string) (host.FileSystem, error) {
	// A dead network mount must hang this call alone, and so not under the lock.
	direct, directErr := f.disk.Statfs(path)
	unlock := f.lock()
	at, err := f.find(path, followLink)
	unlock()
	if err != nil {
		return host.FileSystem{}, err
	}
	if real := nearestOnDisk(at); real != path {
		return f.disk.Statfs(real)
	}
	return direct, directErr
}

func (f *files) ReadDir(path string) ([]fs.DirEntry, error) {
	defer f.lock()()
	at, err := f.find(path, followLink)
	if err == nil && !at.isDir() {
		err = syscall.ENOTDIR
	}
	if err == nil {
		err = f.may(at, mayRead)
	}
	if err != nil {
		return nil, pathError("open", path, err)
	}
	kinds := map[string]fs.FileMode{}
	if !at.isMade() {
		real, err := f.disk.ReadDir(at.real)
		if err != nil {
			return nil, pathError("open", path, f.diskError(at, err))
		}
		for _, entry := range real {
			kinds[entry.Name()] = entry.Type()
		}
	}
	f.noteListed(at)
	entries := []fs.DirEntry{}
	for _, name := range f.overlaid(at, sortedKeys(kinds)) {
		if to := f.bindingOf(at.id(), name); to != nil && f.stored(to.Node) != nil {
			kinds[name] = f.stored(to.Node).info(name).Mode().Type()
		}
		entries = append(entries, dirEntry{files: f, folder: path, name: name, kind: kinds[name]})
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

// namesIn lists a folder: the real names in the disk's order, and then the shadow's. Its error is the disk's.
func (f *files) namesIn(folder *place) ([]string, error) {
	if folder.isMade() {
		return f.overlaid(folder, nil), nil
	}
	file, err := f.openOnDisk(folder, syscall.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	real, err := file.Readdirnames(-1)
	return f.overlaid(folder, real), err
}

// overlaid returns a folder's names, given the real ones.
func (f *files) overlaid(folder *place, real []string) []string {
	id := folder.id()
	names := slices.DeleteFunc(real, func(name string) bool { return f.bindingOf(id, name) != nil })
	bound := slices.Concat(sortedKeys(f.tree.names[id]), sortedKeys(f.journal.names[id]))
	slices.Sort(bound)
	for _, name := range slices.Compact(bound) {
		if to := f.bindingOf(id, name); to != nil && (to.Node != nodeID{} || to.Listed) {
			names = append(names, name)
		}
	}
	return names
}

// noteListed records that the result depends on a folder's names.
func (f *files) noteListed(folder *place) {
	f.view.noteLooked(joinPath(folder.path, ""))
	names := f.tree.names[folder.id()]
	for _, name := range sortedKeys(names) {
		if to := names[name]; to.Obscured {
			f.view.doubt(event.Assumed, f.earlier(to.ObscuredBy), obscuredReason(joinPath(folder.path, name)))
		}
	}
}

type dirEntry struct {
	files        *files
	folder, name string
	kind         fs.FileMode
}

func (e dirEntry) Name() string               { return e.name }
func (e dirEntry) IsDir() bool                { return e.kind.IsDir() }
func (e dirEntry) Type() fs.FileMode          { return e.kind }
func (e dirEntry) Info() (fs.FileInfo, error) { return e.files.Lstat(e.folder + "/" + e.name) }
