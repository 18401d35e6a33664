package shadow

import (
	"io/fs"
	"maps"
	"math/rand/v2"
	"syscall"
	"time"

	"hoist/runner/internal/host"
)

// nodeID tells files apart, as a device and an inode number do. A file that only the shadow has gets a number by chance.
type nodeID struct{ Dev, Ino uint64 }

// node is a file of any kind, apart from its names. Its exported fields go to the machine's other agents.
type node struct {
	Stat syscall.Stat_t
	// Origin is the path of the real file that has all which the node does not. It is empty for a file that the shadow made.
	Origin string
	// Path is the name under which the node was last changed.
	Path string
	// ChangedBy is the step that did so.
	ChangedBy int
	// Target is that of a link which the shadow made.
	Target string
	// Xattrs and Flags are those that differ from the origin's.
	Xattrs map[string]xattr
	Flags  *uint32
	// Version names the content of a regular file. It is 0 while that is the origin's.
	Version uint64
	// Guessed says that the step GuessedBy wrote content which may differ in the real run.
	Guessed   bool
	GuessedBy int
	// Altered says that more has changed than a folder's names.
	Altered bool
	Varying host.Variance
}

// xattr is an extended attribute, or the lack of one that the origin has.
type xattr struct {
	Value   string
	Removed bool
	// Guessed marks an SELinux label that was taken from the folder, where the policy may have another.
	Guessed bool
}

func nodeOf(info fs.FileInfo, origin string) *node {
	n := &node{Origin: origin}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		n.Stat = *stat
	}
	return n
}

// newNumber is above the inode numbers in use, and still exact as a float.
func newNumber() uint64 { return 1<<52 | rand.Uint64N(1<<52) }

func (n *node) clone() *node {
	twin := *n
	twin.Xattrs = maps.Clone(n.Xattrs)
	return &twin
}

func (n *node) id() nodeID    { return nodeID{uint64(n.Stat.Dev), n.Stat.Ino} } //nolint:unconvert // 32 bits on macOS
func (n *node) mode() uint32  { return uint32(n.Stat.Mode) }                    //nolint:unconvert // 16 bits on macOS
func (n *node) kind() uint32  { return n.mode() & syscall.S_IFMT }
func (n *node) perm() uint32  { return n.mode() & 0o7777 }
func (n *node) isDir() bool   { return n.kind() == syscall.S_IFDIR }
func (n *node) isLink() bool  { return n.kind() == syscall.S_IFLNK }
func (n *node) isFile() bool  { return n.kind() == syscall.S_IFREG }
func (n *node) isMade() bool  { return n.Origin == "" }
func (n *node) isGone() bool  { return n.Stat.Nlink == 0 }
func (n *node) written() bool { return n.Version != 0 }

func (n *node) setPerm(perm uint32) { assign(&n.Stat.Mode, uint64(n.kind()|perm&0o7777)) }

// assign sets a field of syscall.Stat_t, whose type depends on the platform.
func assign[T ~uint16 | ~uint32 | ~uint64 | ~int32 | ~int64](field *T, number uint64) {
	*field = T(number)
}

// stamp sets the times that are named to the present.
func (n *node) stamp(which host.Variance) {
	now := syscall.NsecToTimespec(time.Now().UnixNano())
	accessed, modified, changed := timesOf(&n.Stat)
	if which&host.VariesAccessed != 0 {
		*accessed = now
	}
	if which&host.VariesModified != 0 {
		*modified = now
	}
	if which&host.VariesChanged != 0 {
		*changed = now
	}
	n.Varying |= which
}

// setTime sets one of the node's times, unless moment is zero. A recent one is taken to come from the clock, as by way of another new file.
func (n *node) setTime(field *syscall.Timespec, moment time.Time, which host.Variance) {
	if moment.IsZero() {
		return
	}
	*field = syscall.Timespec{Sec: moment.Unix(), Nsec: int64(moment.Nanosecond())}
	n.Varying &^= which
	if time.Since(moment).Abs() < 24*time.Hour {
		n.Varying |= which
	}
}

func (n *node) setXattr(name string, attribute xattr) {
	if n.Xattrs == nil {
		n.Xattrs = map[string]xattr{}
	}
	n.Xattrs[name] = attribute
}

// fileInfo is a node as it was at one moment, under one name.
type fileInfo struct {
	name    string
	stat    syscall.Stat_t
	varying host.Variance
}

func (n *node) info(name string) *fileInfo {
	return &fileInfo{name: name, stat: n.Stat, varying: n.Varying}
}

func (i *fileInfo) Name() string           { return i.name }
func (i *fileInfo) Size() int64            { return i.stat.Size }
func (i *fileInfo) IsDir() bool            { return i.Mode().IsDir() }
func (i *fileInfo) Sys() any               { return &i.stat }
func (i *fileInfo) Varying() host.Variance { return i.varying }

func (i *fileInfo) ModTime() time.Time {
	_, modified, _ := timesOf(&i.stat)
	return time.Unix(modified.Unix())
}

func (i *fileInfo) Mode() fs.FileMode {
	mode := fs.FileMode(i.stat.Mode & 0o777)
	switch i.stat.Mode & syscall.S_IFMT {
	case syscall.S_IFDIR:
		mode |= fs.ModeDir
	case syscall.S_IFLNK:
		mode |= fs.ModeSymlink
	case syscall.S_IFIFO:
		mode |= fs.ModeNamedPipe
	case syscall.S_IFSOCK:
		mode |= fs.ModeSocket
	case syscall.S_IFBLK:
		mode |= fs.ModeDevice
	case syscall.S_IFCHR:
		mode |= fs.ModeDevice | fs.ModeCharDevice
	}
	if i.stat.Mode&syscall.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if i.stat.Mode&syscall.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if i.stat.Mode&syscall.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return mode
}
