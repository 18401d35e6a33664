//go:build linux

package fleet

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// becomeHost turns this process into a host's init. It returns only if that fails.
func (p *plan) becomeHost() error {
	name, listen := hostName(p.Host), address(directNetwork, p.Host)
	if p.SharedRoot {
		listen = "0.0.0.0"
	}
	root := filepath.Join(rootsDir, name)
	s := &steps{}
	s.write(root+"/etc/hostname", 0o644, name)
	s.write(root+"/etc/ssh/sshd_config", 0o644, s.read(root+"/etc/ssh/sshd_config"), "ListenAddress "+listen+":"+p.sshdPort())
	if p.NoPython {
		s.remove(root+"/usr/bin/python*", root+"/usr/local/bin/python*")
	}
	if p.Systemd {
		s.joinCgroup(filepath.Join(p.Cgroup, name))
	}
	s.mount("tmpfs", root+"/run", 0, "mode=755")
	s.enter(root, name)

	// While it waits, the shell reaps orphans.
	argv, env := confined("/bin/bash", "-c", "env -i /usr/sbin/sshd -E /run/sshd.log; sleep infinity & wait"), []string{"PATH=/usr/bin:/bin"}
	if p.Systemd {
		s.prepareSystemd()
		argv, env = confined("/lib/systemd/systemd", "--unit=fleet.target", "--log-target=null"), []string{"container=fleet"}
	}
	s.do("start init", func() error { return unix.Exec(argv[0], argv, env) })
	return s.err
}

// prepareSystemd cuts the boot down to sshd.
func (s *steps) prepareSystemd() {
	const units = "/etc/systemd/system/"
	s.mount("cgroup2", "/sys/fs/cgroup", 0, "")
	s.remove("/usr/sbin/policy-rc.d")
	for _, target := range []string{"sysinit", "sockets", "timers", "basic"} {
		s.remove(units+target+".target.wants", "/lib/systemd/system/"+target+".target.wants")
	}
	s.write(units+"sysinit.target", 0o644, "[Unit]")
	s.write(units+"fleet.target", 0o644, "[Unit]", "Wants=fleet-sshd.service")
	s.write(units+"fleet-sshd.service", 0o644, "[Unit]", "DefaultDependencies=no", "[Service]", "ExecStart=/usr/sbin/sshd -D")
}

// joinCgroup gives systemd a tree of control groups that it can take for the whole machine's.
func (s *steps) joinCgroup(dir string) {
	s.mkdir(dir)
	s.do("join a cgroup", func() error { return os.WriteFile(dir+"/cgroup.procs", []byte("0"), 0) })
	s.do("hide the other cgroups", func() error { return unix.Unshare(unix.CLONE_NEWCGROUP) })
}

func makeCgroup() (string, error) {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(mounts)) {
		if fields := strings.Fields(line); len(fields) > 2 && fields[2] == "cgroup2" {
			dir := filepath.Join(fields[1], fmt.Sprint("fleet-", os.Getpid()))
			return dir, os.Mkdir(dir, 0o755)
		}
	}
	return "", errors.New("--systemd needs a mounted cgroup2")
}

// removeCgroup removes folders only: the files in a cgroup go with it.
func removeCgroup(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.IsDir() {
			removeCgroup(filepath.Join(dir, entry.Name()))
		}
	}
	_ = os.Remove(dir)
}
