package system

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/mountinfo"
	"hoist/runner/internal/module/machine"
)

// liveMount is a line of the kernel's mountinfo.
type liveMount struct {
	id, parent string
	// device is major:minor, and root the folder of the file system that shows at path.
	device, root, path string
	kind, source       string
	// flags are the mount's own options. Those in shared belong to the file system, wherever it is mounted.
	flags, shared mountOptions
}

type mountTable []*liveMount

func readMountTable(h *machine.Host) (table mountTable, err error) {
	text, err := h.Read(mountinfo.File)
	for _, m := range mountinfo.Parse(text) {
		table = append(table, &liveMount{
			id: m.ID, parent: m.Parent, device: m.Device, root: m.Root, path: m.Path, flags: splitOptions(m.Options),
			kind: m.Kind, source: m.Source, shared: splitOptions(m.Shared),
		})
	}
	return table, err
}

// leadingTo returns the mounts that a walk to a path crosses. One that a later mount hides is not among them.
func (t mountTable) leadingTo(path string) (crossed []*liveMount) {
	listed := map[string]bool{}
	var above []*liveMount
	for _, mount := range t {
		listed[mount.id] = true
		if mount.path == "/" || strings.HasPrefix(path+"/", mount.path+"/") {
			above = append(above, mount)
		}
	}
	// Of two mounts on one parent, the one that is nearer to the root hides the other.
	slices.SortStableFunc(above, func(a, b *liveMount) int { return len(a.path) - len(b.path) })
	isNext := func(mount *liveMount) bool { return !listed[mount.parent] || mount.parent == mount.id }
	for at := slices.IndexFunc(above, isNext); at >= 0; at = slices.IndexFunc(above, isNext) {
		current := above[at]
		crossed = append(crossed, current)
		isNext = func(mount *liveMount) bool { return mount.parent == current.id && mount != current }
	}
	return crossed
}

// at returns the mounts on a path, the topmost last.
func (t mountTable) at(fsys host.FS, path string) []*liveMount {
	// The folder itself is not looked at unless it must be, as a dead server would hang that.
	for _, resolve := range []func(string) string{filepath.Clean, fsys.RealPath} {
		resolved := resolve(path)
		stack := slices.DeleteFunc(t.leadingTo(resolved), func(mount *liveMount) bool { return mount.path != resolved })
		if len(stack) > 0 {
			return stack
		}
	}
	return nil
}

// holding returns the mount that a path is in, or nil.
func (t mountTable) holding(fsys host.FS, path string) *liveMount {
	return topmost(t.leadingTo(fsys.RealPath(path)))
}

func (t mountTable) isMountedTwice(live *liveMount) bool {
	return slices.ContainsFunc(t, func(other *liveMount) bool { return other != live && other.device == live.device })
}

func topmost(stack []*liveMount) *liveMount {
	if len(stack) == 0 {
		return nil
	}
	return stack[len(stack)-1]
}

func (l *liveMount) isInMemory() bool {
	return slices.Contains([]string{"tmpfs", "ramfs", "devtmpfs", "hugetlbfs"}, l.kind)
}

// isServed reports whether a server or a program provides the files.
func (l *liveMount) isServed() bool {
	return slices.Contains([]string{"nfs", "cifs", "fuse", "ceph", "9p"}, kindFamily(l.kind))
}

// kindFamily gives one name to the types that the kernel may show in place of each other.
func kindFamily(kind string) string {
	for _, prefix := range []string{"ext", "nfs", "ntfs", "fuse"} {
		if strings.HasPrefix(kind, prefix) {
			return prefix
		}
	}
	switch kind {
	case "smb3", "smbfs":
		return "cifs"
	case "msdos", "fat":
		return "vfat"
	}
	return kind
}
