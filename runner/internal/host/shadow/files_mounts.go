package shadow

import (
	"slices"
	"strings"
	"syscall"

	"hoist/runner/internal/host/mountinfo"
)

// mount is one line of /proc/self/mountinfo.
type mount struct {
	id, parent       string
	point, kind      string
	readOnly, noExec bool
}

var (
	// plainKinds are the file systems that do to files just what Linux's rules say.
	plainKinds = []string{"ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "devtmpfs", "rootfs", "overlay"}
	// kernelKinds are those whose files are the kernel's settings.
	kernelKinds = []string{
		"proc", "sysfs", "cgroup", "cgroup2", "devpts", "securityfs", "debugfs", "tracefs", "configfs", "selinuxfs", "efivarfs",
		"bpf", "pstore", "binfmt_misc", "mqueue", "fusectl",
	}
)

func (m *mount) isKernel() bool { return slices.Contains(kernelKinds, m.kind) }
func (m *mount) isExt() bool    { return strings.HasPrefix(m.kind, "ext") }

// countsFolders reports whether a folder's number of links is known to follow the folders in it.
func (m *mount) countsFolders() bool { return m.isExt() || m.kind == "xfs" || m.kind == "tmpfs" }

// mountTable starts with a root of no known kind, on which are the mounts whose parents this process does not see.
func (f *files) mountTable() []mount {
	if f.mounts != nil {
		return f.mounts
	}
	text, _ := f.view.real.FS.ReadFile(mountinfo.File)
	f.mounts = []mount{{point: "/"}}
	for _, m := range mountinfo.Parse(string(text)) {
		options := strings.Split(m.Options+","+m.Shared, ",")
		f.mounts = append(f.mounts, mount{
			id: m.ID, parent: m.Parent, point: m.Path, kind: m.Kind, readOnly: slices.Contains(options, "ro"), noExec: slices.Contains(options, "noexec"),
		})
	}
	listed := map[string]bool{}
	for _, m := range f.mounts {
		listed[m.id] = true
	}
	for i, m := range f.mounts {
		if !listed[m.parent] || m.parent == m.id {
			f.mounts[i].parent = ""
		}
	}
	return f.mounts
}

// mountOf goes by a path in the shadow, since nothing there moves from one mount to another.
func (f *files) mountOf(path string) *mount {
	table := f.mountTable()
	found := &table[0]
	for {
		// Of the mounts on the one found, the first that the path meets hides the others.
		var next *mount
		for i := range table[1:] {
			m := &table[i+1]
			if m.parent == found.id && atOrBelow(path, m.point) && (next == nil || len(m.point) <= len(next.point)) {
				next = m
			}
		}
		if next == nil {
			return found
		}
		found = next
	}
}

func (f *files) isMountPoint(at *place) bool { return f.mountOf(at.path).point == at.path }

func (f *files) hasMountBelow(at *place) bool {
	return slices.ContainsFunc(f.mountTable(), func(m mount) bool { return atOrBelow(m.point, at.path) })
}

// mayChange returns the error of a file system that takes no change at a place, and doubts one whose rules are not known.
func (f *files) mayChange(at *place) error {
	switch m := f.mountOf(at.path); {
	case m.readOnly:
		return syscall.EROFS
	case m.isKernel():
		return f.giveUp("changes " + at.path + ", which belongs to the kernel")
	case !slices.Contains(plainKinds, m.kind):
		f.assume("changes " + at.path + " on a file system that may refuse it" + strings.TrimSuffix(" ("+m.kind+")", " ()"))
	}
	return nil
}

// nearestOnDisk returns a real file on the same file system as a place.
func nearestOnDisk(at *place) string {
	for at.real == "" {
		at = at.parent
	}
	return at.real
}

// checkSpace doubts a request that writes to a file system on which the shadow's files may not fit.
func (f *files) checkSpace() {
	grown := map[uint64]string{}
	for id, before := range f.journal.nodes {
		if n := f.tree.nodes[id]; n != nil && (n.isMade() && before == nil || f.tree.contents[id] != f.journal.contents[id]) {
			grown[id.Dev] = max(grown[id.Dev], n.Path)
		}
	}
	for device, path := range grown {
		bytes, inodes := uint64(f.tree.totals.room[device].bytes), uint64(f.tree.totals.room[device].inodes)
		system, err := f.disk.Statfs(f.mountOf(path).point)
		// A file and the one that replaces it are both there for a moment.
		if err == nil && (system.Blocks > 0 && system.AvailableBlocks*system.BlockUnit < 2*bytes || system.Inodes > 0 && system.FreeInodes <= inodes) {
			f.assume("writes " + path + " on a file system that may have no room for it")
		}
	}
}
