package system

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// likeness says whether what is mounted is the task's source. The kernel does not always tell.
type likeness int

const (
	unsure likeness = iota
	alike
	unlike
)

func likenessOf(same bool) likeness {
	if same {
		return alike
	}
	return unlike
}

func (m *mountPoint) compareSource(table mountTable, live *liveMount) likeness {
	options, family := splitOptions(m.Options), kindFamily(live.kind)
	tag, _ := cutTag(m.Source)
	switch {
	case live.kind == "autofs":
		return alike // it mounts what fstab says, on the first use
	case options.isBind():
		return m.compareBind(live)
	case m.mayComeFromHelper(live):
		return unsure
	case !m.mayBeOfKind(live.kind) || choosesOtherFiles(options, live):
		return unlike
	case shareName(live.source) == shareName(m.Source):
		return alike
	case live.isInMemory():
		return likenessOf(m.State != "ephemeral" && m.outweighsItsName(live))
	case family == "nfs" && table.isMountedTwice(live):
		return unsure // both mounts show the name that the first one gave
	case slices.Contains([]string{"nfs", "cifs", "zfs", "9p", "virtiofs", "vboxsf"}, family):
		return unlike
	case live.isServed() && live.kind != "fuseblk":
		return unsure // its program names it as it likes
	case tag == "" && !strings.ContainsAny(m.Source, "/:"):
		return alike // proc and its like take any word for a source
	}
	return m.compareDevice(live)
}

// mayComeFromHelper allows for a program such as mount.efs or mount.glusterfs, which mounts under another type and name.
func (m *mountPoint) mayComeFromHelper(live *liveMount) bool {
	family := kindFamily(m.Type)
	return live.isServed() && live.kind != "fuseblk" && family != "nfs" && family != "cifs" && m.host.Has("mount."+m.Type)
}

func (m *mountPoint) compareBind(live *liveMount) likeness {
	// A source inside the mount point is hidden by its own mount.
	if inside, isInside := strings.CutPrefix(m.host.FS.RealPath(m.Source), live.path+"/"); isInside && strings.HasSuffix(live.root, "/"+inside) {
		return alike
	}
	from, fromErr := m.host.FS.Stat(m.Source)
	here, hereErr := m.host.FS.Stat(m.Path)
	if fsutil.Missing(fromErr) {
		return unlike
	}
	if fromErr != nil || hereErr != nil {
		return unsure
	}
	return likenessOf(host.SameFile(from, here))
}

func (m *mountPoint) mayBeOfKind(kind string) bool {
	isOpen := m.Type == "auto" || strings.Contains(m.Type, ",") || kind == "fuseblk"
	return isOpen || kindFamily(m.Type) == kindFamily(kind)
}

// choosesOtherFiles looks at the options that say what to mount, which a remount cannot change.
func choosesOtherFiles(options mountOptions, live *liveMount) bool {
	for _, name := range []string{"subvol", "subvolid", "lowerdir", "upperdir"} {
		wanted, isGiven := options.value(name)
		current, isShown := live.shared.value(name)
		if isGiven && isShown && filepath.Clean("/"+wanted) != filepath.Clean("/"+current) {
			return true
		}
	}
	// A folder of such a file system shows there by a bind mount.
	return live.root != "/" && live.path != "/" && (live.isInMemory() || live.kind == "xfs" || kindFamily(live.kind) == "ext")
}

// outweighsItsName reports whether a tmpfs stays although its source differs. That is only a label, for which files must not be
// thrown away; nor is one of the labels that systems give worth an unmount.
func (m *mountPoint) outweighsItsName(live *liveMount) bool {
	conventional := []string{live.kind, "none", "nodev", "shm", "udev", filepath.Base(live.path)}
	content, err := m.host.FS.ReadDir(m.Path)
	return len(content) > 0 || err != nil || slices.Contains(conventional, live.source) || slices.Contains(conventional, m.Source)
}

func shareName(source string) string {
	return strings.TrimRight(strings.ReplaceAll(source, `\`, "/"), "/")
}

// compareDevice judges a source that is a device, a link to one, a tag or an image file.
func (m *mountPoint) compareDevice(live *liveMount) likeness {
	device := m.Source
	if tag, name := cutTag(m.Source); tag != "" {
		// Several devices can carry one tag, as the members of a btrfs do.
		if current := m.tagOf(live.source, tag); current != "" {
			return likenessOf(current == name)
		}
		device = m.findDevice(tag, name)
	}
	found, err := m.host.FS.Stat(device)
	if !filepath.IsAbs(device) || err != nil {
		return unsure
	}
	info := fsutil.Sys(found)
	switch info.Mode & unix.S_IFMT {
	case unix.S_IFBLK:
		number := uint64(info.Rdev) //nolint:unconvert // its type differs between systems
		if fmt.Sprintf("%d:%d", unix.Major(number), unix.Minor(number)) == live.device || m.host.FS.RealPath(device) == m.host.FS.RealPath(live.source) {
			return alike
		}
		if live.kind != "btrfs" {
			return unlike
		}
		if uuid := m.tagOf(device, "UUID"); uuid != "" {
			return likenessOf(uuid == m.tagOf(live.source, "UUID"))
		}
	case unix.S_IFREG:
		image, err := m.host.Read("/sys/class/block/" + filepath.Base(live.source) + "/loop/backing_file")
		if err == nil && image != "" {
			return likenessOf(strings.TrimSuffix(image, "\n") == m.host.FS.RealPath(device))
		}
	}
	return unsure
}

// tagOf returns "" if the device has no such tag, or blkid cannot tell.
func (m *mountPoint) tagOf(device, tag string) string {
	if !filepath.IsAbs(device) {
		return ""
	}
	out, _ := m.askDevices("blkid", "-o", "value", "-s", tag, device)
	return strings.TrimSuffix(out.Stdout, "\n")
}

func (m *mountPoint) findDevice(tag, name string) string {
	if out, err := m.askDevices("findfs", tag+"="+name); err == nil {
		return strings.TrimSuffix(out.Stdout, "\n")
	}
	return "/dev/disk/by-" + strings.ToLower(tag) + "/" + name
}

// askDevices runs a program that probes devices. In a preview it keeps no cache of what it finds.
func (m *mountPoint) askDevices(argv ...string) (host.Output, error) {
	command := host.Command{Argv: argv}.Asking()
	if m.host.Previewing() {
		command.Env = []string{"BLKID_FILE=/dev/null"}
	}
	return m.host.Must(command)
}
