package system

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
)

// Real mounts are tested end to end. These tests are for the devices and servers that a fleet lacks.

func mounted(t *testing.T, fstab, live string) *machinetest.System {
	return machinetest.New(t, machinetest.Files{
		"etc/fstab": fstab + "\n", "srv/": "", "run/": "", "proc/self/mountinfo": "1 0 8:1 / / rw - ext4 /dev/root rw\n2 1 8:2 / /srv " + live + "\n",
		"bin/blkid": `test "$4 $5" = "LABEL /dev/b" && echo data`, "bin/mount.efs": "", "bin/mount": "exit 32", "bin/umount": "exit 32",
	})
}

func TestWhatIsMountedAlreadyIsLeftAlone(t *testing.T) {
	for _, e := range []struct{ source, kind, options, live string }{
		{"LABEL=data", "ext3", "defaults", "rw,relatime - ext4 /dev/b rw"},
		{"LABEL=data", "auto", "user,exec,noatime", "rw,nosuid,nodev,noatime - vfat /dev/b rw"},
		{"LABEL=data", "btrfs", "subvol=@home,compress=zstd", "rw,relatime - btrfs /dev/b rw,compress=zstd:3,subvol=/@home"},
		{"/dev/sr0", "iso9660", "defaults", "ro,relatime - iso9660 /dev/sr0 ro"},
		{"nas:/export/", "nfs", "rsize=9999999,_netdev", "rw,relatime - nfs4 nas:/export rw,rsize=1048576"},
		{"fs-1:/", "efs", "tls", "rw,relatime - nfs4 127.0.0.1:/ rw"},
		{"bucket", "fuse.s3fs", "allow_other", "rw,nosuid,nodev,relatime - fuse.s3fs s3fs rw"},
		{"tmpfs", "tmpfs", "defaults", "rw,nosuid,nodev,noexec,noatime - tmpfs tmpfs rw"},
		{"/dev/b", "ext4", "defaults", "rw - ext4 /dev/b ro"},
		{"/dev/sr0", "iso9660", "rw", "ro,relatime - iso9660 /dev/sr0 ro"},
		{"bucket", "fuse.s3fs", "noatime,suid", "rw,nosuid,nodev,relatime - fuse.s3fs s3fs rw"},
		{"none", "proc", "hidepid=2", "rw,relatime - proc proc rw,hidepid=invisible"},
	} {
		s := mounted(t, e.source+" /srv "+e.kind+" "+e.options+" 0 0", e.live)
		s.OK("mount", args{"path": "/srv", "src": e.source, "fstype": e.kind, "opts": e.options, "state": "mounted"})
	}
}

func TestWhatIsMountedCountsThoughFstabIsRight(t *testing.T) {
	for _, e := range []struct{ source, kind, options, live, failure string }{
		{"LABEL=other", "ext4", "defaults", "rw - ext4 /dev/b rw", "replacing"},
		{"/dev/b", "xfs", "defaults", "rw - ext4 /dev/b rw", "replacing"},
		{"/dev/b", "btrfs", "subvol=@new", "rw - btrfs /dev/b rw,subvol=/@old", "replacing"},
		{"new:/export", "nfs", "defaults", "rw - nfs4 old:/export rw", "unmounting"},
		{"/dev/b", "ext4", "rw", "rw,nodev,noatime - ext4 /dev/b ro", "remount,nodev,noatime,rw"},
		{"/dev/b", "ext4", "errors=panic", "rw - ext4 /dev/b rw,errors=remount-ro", "errors=panic"},
	} {
		s := mounted(t, e.source+" /srv "+e.kind+" "+e.options+" 0 0", e.live)
		s.Fails("mount", args{"path": "/srv", "src": e.source, "fstype": e.kind, "opts": e.options, "state": "mounted"}, e.failure)
	}
}

func TestADeviceThatRefusesNewOptionsIsMountedAsBefore(t *testing.T) {
	const entry = "/dev/b /srv ext4 defaults 0 0"
	s := mounted(t, entry, "rw,relatime - ext4 /dev/b rw")
	s.Program("bin/umount", "")
	s.Program("bin/mount", "! grep -q sesame etc/fstab")
	task := args{"path": "/srv", "src": "/dev/b", "fstype": "ext4", "opts": "password=sesame", "opts_no_log": true, "state": "mounted"}
	assert.NotContains(t, value.Repr(s.Fails("mount", task, "Error mounting")), "sesame")
	assert.Equal(t, []string{"mount -o remount,relatime /srv", "umount /srv", "mount /srv", "mount /srv"}, s.Calls())
	assert.Equal(t, entry+"\n", s.Read("etc/fstab"))
}

func TestAPasswordStaysOffTheCommandLine(t *testing.T) {
	for _, state := range []string{"ephemeral", "remounted"} {
		s := mounted(t, "", "rw,relatime - cifs //nas/a rw")
		s.Write("run/other", "")
		s.Program("bin/mount", `stat -c %a "$2" >seen; cat "$2" >>seen`)
		task := args{"path": "/srv", "src": "//nas/a", "fstype": "cifs", "opts": "password=open sesame", "state": state}
		s.Changes("mount", task)
		assert.NotContains(t, s.Calls()[0], "sesame")
		assert.Regexp(t, `^600\n//nas/a /srv cifs .*password=open\\040sesame 0 0\n$`, s.Read("seen"))
		assert.Len(t, moduletest.Snapshot(t, s.Root+"/run"), 1)

		require.NoError(t, os.Rename(s.Root+"/bin/mount", s.Root+"/bin/busybox"))
		require.NoError(t, os.Symlink("busybox", s.Root+"/bin/mount"))
		s.Fails("mount", task, "BusyBox")
	}
}

func TestNofailAllowsAMissingDevice(t *testing.T) {
	s := mounted(t, "", "rw - ext4 /dev/b rw")
	s.Program("bin/mount", "")
	s.Changes("mount", args{"path": "/usb", "src": "LABEL=usb", "fstype": "ext4", "opts": "nofail", "state": "mounted"})
	assert.Contains(t, s.Read("etc/fstab"), "LABEL=usb")
}

func TestTheRootIsNotReplaced(t *testing.T) {
	s := mounted(t, "", "rw - ext4 /dev/b rw")
	s.Fails("mount", args{"path": "/", "src": "/dev/root", "fstype": "xfs", "state": "mounted"}, "cannot be replaced")
	assert.Empty(t, s.Calls())
}

func TestSwapIsKnownByItsSource(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"etc/fstab": "/dev/a  none  swap  sw\n"})
	s.OK("mount", args{"path": "none", "src": "/dev/a", "fstype": "swap", "opts": "sw", "state": "present"})
	s.OK("mount", args{"path": "none", "src": "/dev/b", "state": "absent"})
	s.Converges("mount", args{"path": "none", "src": "/dev/a", "state": "absent"})
}
