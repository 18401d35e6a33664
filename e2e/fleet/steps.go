//go:build linux

package fleet

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// steps builds a machine. After a step fails the rest do nothing, so a recipe checks err once, at its end.
type steps struct{ err error }

func (s *steps) do(what string, step func() error) {
	if s.err == nil {
		if err := step(); err != nil {
			s.err = fmt.Errorf("%s: %w", what, err)
		}
	}
}

func (s *steps) mkdir(path string) {
	s.do("make a folder", func() error { return os.MkdirAll(path, 0o755) })
}

// remove deletes whatever matches the patterns.
func (s *steps) remove(patterns ...string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		for _, path := range matches {
			s.do("clear", func() error { return os.RemoveAll(path) })
		}
	}
}

// write replaces path, even if that is a link, which might lead out of the view.
func (s *steps) write(path string, mode fs.FileMode, lines ...string) {
	s.mkdir(filepath.Dir(path))
	s.remove(path)
	s.do("write", func() error { return os.WriteFile(path, []byte(strings.Join(append(lines, ""), "\n")), mode) })
}

func (s *steps) read(path string) (text string) {
	s.do("read", func() error {
		data, err := os.ReadFile(path)
		text = strings.TrimSuffix(string(data), "\n")
		return err
	})
	return text
}

// run returns what a program prints.
func (s *steps) run(program string, args ...string) (output string) {
	s.do(program, func() error {
		cmd := exec.Command(program, args...)
		cmd.Stderr = os.Stderr
		data, err := cmd.Output()
		output = strings.TrimSpace(string(data))
		return err
	})
	return output
}

func (s *steps) mount(kind, target string, flags uintptr, options string) {
	s.mkdir(target)
	s.do("mount "+kind+" on "+target, func() error { return unix.Mount(kind, target, kind, flags, options) })
}

func (s *steps) bind(source, target string) {
	s.do("bind "+target, func() error { return unix.Mount(source, target, "", unix.MS_BIND|unix.MS_REC, "") })
}

func (s *steps) bindReadOnly(source, target string) {
	s.bind(source, target)
	s.do("protect "+target, func() error { return unix.Mount("", target, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY, "") })
}

func layerDir(name, part string) string { return filepath.Join(stateDir, "layers", name, part) }

// emptyTmp makes /tmp start empty in the overlay called name, which is not mounted yet.
func (s *steps) emptyTmp(name string) {
	dir := filepath.Join(layerDir(name, "upper"), "tmp")
	s.mkdir(dir)
	s.do("open "+dir+" to all", func() error { return unix.Chmod(dir, 0o1777) })
	s.do("hide what lies under "+dir, func() error { return unix.Setxattr(dir, "trusted.overlay.opaque", []byte("y"), 0) })
}

// overlay mounts a writable view of lower at target. It returns the folder that gets what is written.
func (s *steps) overlay(name, lower, target string) string {
	upper, work := layerDir(name, "upper"), layerDir(name, "work")
	s.mkdir(upper)
	s.mkdir(work)
	s.mount("overlay", target, 0, "lowerdir="+lower+",upperdir="+upper+",workdir="+work)
	return upper
}

// enter makes root the root of this mount namespace, with a /proc, /sys and /dev of its own. Its /run must be mounted.
func (s *steps) enter(root, hostname string) {
	s.do("set the host name", func() error { return unix.Sethostname([]byte(hostname)) })
	s.mount("proc", root+"/proc", 0, "")
	s.bindReadOnly(root+"/proc/sys", root+"/proc/sys")
	if _, err := os.Stat(root + "/proc/sysrq-trigger"); err == nil {
		s.bindReadOnly("/dev/null", root+"/proc/sysrq-trigger")
	}
	s.mount("sysfs", root+"/sys", unix.MS_RDONLY, "")
	s.devices(root + "/dev")
	s.mkdir(root + "/run/sshd")
	s.sharedFolder(root + "/run/lock")
	const old = "/run/old"
	s.mkdir(root + old)
	s.do("change the root", func() error { return unix.PivotRoot(root, root+old) })
	s.do("leave the old root", func() error { return os.Chdir("/") })
	s.do("drop the old root", func() error { return unix.Unmount(old, unix.MNT_DETACH) })
	s.do("remove "+old, func() error { return os.Remove(old) })
}

func (s *steps) sharedFolder(path string) {
	s.mkdir(path)
	s.do("share", func() error { return os.Chmod(path, 0o777|fs.ModeSticky) })
}

func (s *steps) devices(dev string) {
	s.mount("tmpfs", dev, 0, "mode=755")
	for name, number := range map[string][2]uint32{
		"null": {1, 3}, "zero": {1, 5}, "full": {1, 7}, "random": {1, 8}, "urandom": {1, 9}, "tty": {5, 0},
	} {
		path := filepath.Join(dev, name)
		s.do("make "+path, func() error { return unix.Mknod(path, unix.S_IFCHR, int(unix.Mkdev(number[0], number[1]))) })
		s.do("open up", func() error { return os.Chmod(path, 0o666) })
	}
	s.sharedFolder(dev + "/shm")
	s.mount("devpts", dev+"/pts", 0, "newinstance,ptmxmode=666,mode=620,gid=5")
	for name, target := range map[string]string{
		"ptmx": "pts/ptmx", "fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2",
	} {
		s.do("link", func() error { return os.Symlink(target, filepath.Join(dev, name)) })
	}
}
